import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A histogram without buckets. As with real producers, a series appears when it first counts something. */
final class Durations {
  private static final class Total {
    long count;
    long nanos;
  }

  private final String name;
  private final Map<List<Object>, Total> series = new LinkedHashMap<>();

  Durations(String name) {
    this.name = name;
  }

  /** Counts something that began at that System.nanoTime and ends now. */
  synchronized void count(long began, Object... labels) {
    Total total = series.computeIfAbsent(Arrays.asList(labels), first -> new Total());
    total.count++;
    total.nanos += System.nanoTime() - began;
  }

  synchronized void writeTo(Otlp otlp) {
    series.forEach((labels, total) -> otlp.durations(name, total.count, total.nanos / 1e9, labels.toArray()));
  }
}

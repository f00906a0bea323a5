import java.util.concurrent.atomic.AtomicLong;

/** Counts the requests that were answered and refused. */
final class Requests {
  private final Durations answered = new Durations("http.server.request.duration");
  private final AtomicLong refused = new AtomicLong();

  /** Counts a request that arrived at that System.nanoTime, so that its queueing is included. */
  void countAnswered(long arrived, int status) {
    answered.count(arrived, "http.response.status_code", status);
  }

  void countRefused() {
    refused.incrementAndGet();
  }

  long refused() {
    return refused.get();
  }

  void writeTo(Otlp otlp) {
    answered.writeTo(otlp);
  }
}

/** Counts the requests that were served and refused. */
final class Requests {
  private long served;
  private long servedNanos;
  private long refused;

  /** Counts a request that took so long, queueing included. */
  synchronized void countServed(long nanos) {
    served++;
    servedNanos += nanos;
  }

  synchronized void countRefused() {
    refused++;
  }

  synchronized long refused() {
    return refused;
  }

  synchronized void writeTo(Otlp otlp) {
    otlp.durations("http.server.request.duration", served, servedNanos / 1e9);
  }
}

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A pool of connections to a database. A query only takes time. */
final class Connections {
  private static final long QUERY_MILLIS = 10;
  private static final long TIMEOUT_SECONDS = 2;

  private final int size;
  private final Semaphore idle;
  private final Semaphore leaksDue = new Semaphore(0);

  /** A size of 0 stands for a service without a database. */
  Connections(int size) {
    this.size = size;
    idle = new Semaphore(size, true);
  }

  boolean exist() {
    return size > 0;
  }

  /** Makes the next query keep its connection. */
  void leakOne() {
    leaksDue.release();
  }

  void query() throws InterruptedException, TimeoutException {
    if (!exist()) {
      return;
    }
    if (!idle.tryAcquire(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      throw new TimeoutException("no connection is free");
    }
    Thread.sleep(QUERY_MILLIS);
    if (!leaksDue.tryAcquire()) {
      idle.release();
    }
  }

  /** Reports the pool as the OpenTelemetry Java agent does. */
  void writeTo(Otlp otlp) {
    if (!exist()) {
      return;
    }
    int free = idle.availablePermits();
    otlp.level("db.client.connections.usage", "{connections}", size - free, "pool.name", "shop", "state", "used");
    otlp.level("db.client.connections.usage", "{connections}", free, "pool.name", "shop", "state", "idle");
    otlp.level("db.client.connections.max", "{connections}", size, "pool.name", "shop");
    otlp.level("db.client.connections.pending_requests", "{requests}", idle.getQueueLength(), "pool.name", "shop");
  }
}

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The work: a pool behind a queue looks a product up, ranks its offers and caches the page. */
final class Shop {
  static final int PRODUCTS = 2200;
  private static final int CACHED_PAGES = 2000;
  private static final int PAGE_BYTES = 2048;
  private static final int OFFERS = 3000;
  private static final int QUEUE_LENGTH = 200;
  private static final int WORKERS = Integer.getInteger("workers", 8);
  private static final int MAX_WORKERS = Math.max(WORKERS, Integer.getInteger("workers.max", 0));
  private static final boolean HANG_ON_MONITOR = Boolean.getBoolean("poolhang.monitor");

  /** How many times a request does its work. */
  volatile double effort = 1;

  final Connections connections;
  final Dependency dependency;

  private final ThreadPoolExecutor workers;
  private final Map<Integer, byte[]> pages =
      Collections.synchronizedMap(
          new LinkedHashMap<Integer, byte[]>(CACHED_PAGES, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) {
              return size() > CACHED_PAGES;
            }
          });
  private final Semaphore hangsDue = new Semaphore(0);
  private final Semaphore neverReleased = new Semaphore(0);
  private final Sessions sessions;
  private final Requests requests;

  Shop(Sessions sessions, Connections connections, Dependency dependency, Requests requests) {
    this.sessions = sessions;
    this.connections = connections;
    this.dependency = dependency;
    this.requests = requests;
    // A full queue sheds requests, so overload does not look like a leak.
    workers =
        new ThreadPoolExecutor(
            WORKERS, MAX_WORKERS, 0, TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(QUEUE_LENGTH), (request, pool) -> requests.countRefused());
    workers.prestartAllCoreThreads();
    // A cache that starts full keeps a healthy heap level from the first second.
    for (int product = 0; product < CACHED_PAGES; product++) {
      pages.put(product, new byte[PAGE_BYTES]);
    }
  }

  /** Queues one request. */
  void request(int product) {
    long arrived = System.nanoTime();
    // Like a servlet container's, the pool grows before it queues.
    int size = workers.getCorePoolSize();
    if (size < MAX_WORKERS && workers.getActiveCount() == size) {
      workers.setCorePoolSize(size + 1);
    }
    workers.execute(() -> requests.countAnswered(arrived, serve(product)));
  }

  /** Makes the worker that takes the next request wait for ever. */
  void hangOneWorker() {
    hangsDue.release();
  }

  void writeTo(Otlp otlp) {
    requests.writeTo(otlp);
    connections.writeTo(otlp);
    dependency.writeTo(otlp);
    // OpenTelemetry has no names for an executor, so these are Micrometer's.
    otlp.gauge("executor.active", "threads", workers.getActiveCount(), "name", "workers");
    otlp.gauge("executor.pool.max", "threads", MAX_WORKERS, "name", "workers");
    otlp.gauge("executor.queued", "tasks", workers.getQueue().size(), "name", "workers");
  }

  /** Returns the HTTP status. */
  private int serve(int product) {
    if (hangsDue.tryAcquire()) {
      // If they share a monitor, the first to come waits with it held and the others block behind it.
      synchronized (HANG_ON_MONITOR ? neverReleased : new Object()) {
        neverReleased.acquireUninterruptibly();
      }
    }
    try {
      connections.query();
      dependency.call();
    } catch (IOException | InterruptedException | TimeoutException e) {
      return 500;
    }
    sessions.openOne();
    Random random = new Random(product);
    byte[] page = pages.computeIfAbsent(product, missing -> new byte[PAGE_BYTES]);
    for (double left = effort; left > 0; left--) {
      byte[] best = bestOffer(random, 1 + (int) (OFFERS * Math.min(left, 1))).getBytes();
      System.arraycopy(best, 0, page, 0, best.length);
    }
    return 200;
  }

  private static String bestOffer(Random random, int count) {
    List<String> offers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      offers.add(Integer.toString(random.nextInt(1_000_000)));
    }
    Collections.sort(offers);
    return offers.get(0);
  }
}

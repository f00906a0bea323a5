import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleConsumer;

/** The ways to fail, and three harmless events that look like them. */
final class Faults implements Runnable {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int MB = 1 << 20;
  private static final int CHUNK_BYTES = 8 << 10;
  private static final double CHUNK_MB = (double) CHUNK_BYTES / MB;
  private static final int DEADLOCKED_BYTES = 256 << 10;
  private static final double CORES_PER_SPINNER = 0.1;
  private static final int MAX_SPINNERS = 256;

  private static final List<Object> LEAKED = Collections.synchronizedList(new ArrayList<>());

  /** Something that progresses at a rate per second, once it is switched on. */
  static final class Fault {
    final double defaultRate;
    private final DoubleConsumer reach;
    private volatile double rate;
    private double progress;

    private Fault(double defaultRate, DoubleConsumer reach) {
      this.defaultRate = defaultRate;
      this.reach = reach;
    }

    /** Sets the pace. At 0 the fault stays as bad as it is. */
    void switchOn(double rate) {
      this.rate = rate;
    }

    private void advance(double seconds) {
      if (rate > 0) {
        progress += rate * seconds;
        reach.accept(progress);
      }
    }

    private void rearm() {
      rate = 0;
      progress = 0;
    }
  }

  private final Map<String, Fault> faults = new LinkedHashMap<>();
  private final List<byte[]> warmCache = new ArrayList<>();
  private int spinners;
  private volatile double dutyCycle;

  /** Starts with the faults that any JVM can have. */
  Faults() {
    add("leak", 0.5, every(CHUNK_MB, () -> LEAKED.add(new byte[CHUNK_BYTES])));
    add("loop", 0.005, this::burn);
    add("deadlock", 0.2, every(1, Faults::deadlockTwoThreads));
    add("classleak", 50, every(1, () -> LEAKED.add(instanceOfNewClass())));
    add("loaderleak", 50, every(1, () -> LEAKED.add(RuleLoader.newRule())));
    add("directleak", 0.5, every(CHUNK_MB, () -> LEAKED.add(ByteBuffer.allocateDirect(CHUNK_BYTES))));
    add("warmcache", 0.2, every(CHUNK_MB, this::warmCache));
    add("fullgc", 1, progress -> collectOnce());
  }

  /** Adds the faults that act on requests. */
  void addThoseOf(Shop shop, Load load) {
    add("poolhang", 0.05, every(1, shop::hangOneWorker));
    add("slowdown", 0.05, extra -> shop.effort = 1 + extra);
    add("surge", 1.0 / 60, progress -> surge(load, progress));
    if (shop.connections.exist()) {
      add("connleak", 0.05, every(1, shop.connections::leakOne));
    }
    if (shop.dependency.exists()) {
      add("slowcall", 1, extra -> shop.dependency.extraMillis = extra);
    }
  }

  /** Returns the fault of that name, or null. */
  Fault named(String name) {
    return faults.get(name);
  }

  Set<String> names() {
    return faults.keySet();
  }

  static void releaseLeaks() {
    LEAKED.clear();
  }

  @Override
  public void run() {
    long last = System.nanoTime();
    while (true) {
      LockSupport.parkNanos(TICK_NANOS);
      long now = System.nanoTime();
      for (Fault fault : faults.values()) {
        fault.advance((now - last) / 1e9);
      }
      last = now;
    }
  }

  private void add(String name, double defaultRate, DoubleConsumer reach) {
    faults.put(name, new Fault(defaultRate, reach));
  }

  /** Takes one step as each stretch of progress begins. */
  private static DoubleConsumer every(double stretch, Runnable step) {
    return new DoubleConsumer() {
      private long steps;

      @Override
      public void accept(double progress) {
        for (; steps * stretch < progress; steps++) {
          step.run();
        }
      }
    };
  }

  private void burn(double cores) {
    for (; spinners * CORES_PER_SPINNER < cores && spinners < MAX_SPINNERS; spinners++) {
      new Thread(this::spin, "spinner-" + spinners).start();
    }
    dutyCycle = Math.min(1, cores / spinners);
  }

  private void spin() {
    // Counting processor time keeps the burn true when the thread has to wait its turn.
    ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    long owed = clock.getCurrentThreadCpuTime();
    for (long due = System.nanoTime() + TICK_NANOS; ; due += TICK_NANOS) {
      owed += (long) (dutyCycle * TICK_NANOS);
      while (clock.getCurrentThreadCpuTime() < owed) {
        // Asking the time is the work.
      }
      LockSupport.parkNanos(due - System.nanoTime());
    }
  }

  private static void deadlockTwoThreads() {
    // The locks are the memory, which so stays reachable for as long as the threads wait.
    byte[] left = new byte[DEADLOCKED_BYTES];
    byte[] right = new byte[DEADLOCKED_BYTES];
    Phaser bothHoldOne = new Phaser(2);
    new Thread(() -> lockBoth(left, right, bothHoldOne), "transfer-out").start();
    new Thread(() -> lockBoth(right, left, bothHoldOne), "transfer-in").start();
  }

  private static void lockBoth(byte[] first, byte[] second, Phaser bothHoldOne) {
    synchronized (first) {
      bothHoldOne.arriveAndAwaitAdvance();
      synchronized (second) {
        second[0] = first[0];
      }
    }
  }

  private static Object instanceOfNewClass() {
    ClassLoader loader = new ClassLoader() {};
    return Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, args) -> null);
  }

  private void surge(Load load, double progress) {
    load.surging = progress < 1;
    if (progress >= 1) {
      named("surge").rearm();
    }
  }

  private void warmCache() {
    if ((long) warmCache.size() * CHUNK_BYTES < Runtime.getRuntime().maxMemory() / 20) {
      warmCache.add(new byte[CHUNK_BYTES]);
    }
  }

  private void collectOnce() {
    named("fullgc").rearm();
    System.gc();
  }
}

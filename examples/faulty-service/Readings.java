import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.OperatingSystemMXBean;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/** Reads this JVM's MXBeans under the names of the OpenTelemetry semantic conventions. */
final class Readings {
  private final String service = System.getProperty("service.name", "faulty-service");
  private final String instance = System.getProperty("service.instance.id", UUID.randomUUID().toString());
  private final String cpuLimit = System.getProperty("cpu.limit");
  private final Consumer<Otlp> application;

  Readings(Consumer<Otlp> application) {
    this.application = application;
  }

  /** Returns the present readings as one OTLP/JSON request on one line. */
  String toOtlp() {
    Otlp otlp = new Otlp(ManagementFactory.getRuntimeMXBean().getStartTime(), System.currentTimeMillis());
    memory(otlp);
    threads(otlp);
    process(otlp);
    ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
    otlp.level("jvm.class.count", "{class}", classes.getLoadedClassCount());
    otlp.counter("jvm.class.loaded", "{class}", classes.getTotalLoadedClassCount());
    application.accept(otlp);
    return otlp.request(
        "service.name", service,
        "service.instance.id", instance,
        "process.runtime.version", System.getProperty("java.specification.version"));
  }

  private static void memory(Otlp otlp) {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      String type = pool.getType() == MemoryType.HEAP ? "heap" : "non_heap";
      Object[] labels = {"jvm.memory.pool.name", pool.getName(), "jvm.memory.type", type};
      MemoryUsage usage = pool.getUsage();
      otlp.level("jvm.memory.used", "By", usage.getUsed(), labels);
      otlp.level("jvm.memory.committed", "By", usage.getCommitted(), labels);
      if (usage.getMax() >= 0) {
        otlp.level("jvm.memory.limit", "By", usage.getMax(), labels);
      }
      MemoryUsage collected = pool.getCollectionUsage();
      if (collected != null) {
        otlp.level("jvm.memory.used_after_last_gc", "By", collected.getUsed(), labels);
      }
    }
    for (GarbageCollectorMXBean gc : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (gc.getCollectionCount() > 0) {
        otlp.durations(
            "jvm.gc.duration", gc.getCollectionCount(), gc.getCollectionTime() / 1e3, "jvm.gc.name", gc.getName());
      }
    }
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      otlp.level("jvm.buffer.memory.used", "By", pool.getMemoryUsed(), "jvm.buffer.pool.name", pool.getName());
    }
  }

  private static void threads(Otlp otlp) {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    // Enumerating takes no stack traces, and so stops no thread. The spare room is for newcomers.
    Thread[] room = new Thread[2 * root.activeCount()];
    Thread[] threads = Arrays.copyOf(room, root.enumerate(room));
    for (boolean daemon : new boolean[] {true, false}) {
      Map<String, Integer> byState = new TreeMap<>();
      for (Thread thread : threads) {
        if (thread.isDaemon() == daemon) {
          byState.merge(thread.getState().name().toLowerCase(Locale.ROOT), 1, Integer::sum);
        }
      }
      byState.forEach(
          (state, count) ->
              otlp.level(
                  "jvm.thread.count", "{thread}", count, "jvm.thread.daemon", daemon, "jvm.thread.state", state));
    }
  }

  private void process(Otlp otlp) {
    OperatingSystemMXBean os = ManagementFactory.getOperatingSystemMXBean();
    otlp.level("jvm.cpu.count", "{cpu}", os.getAvailableProcessors());
    if (os instanceof UnixOperatingSystemMXBean) {
      UnixOperatingSystemMXBean unix = (UnixOperatingSystemMXBean) os;
      otlp.counter("jvm.cpu.time", "s", unix.getProcessCpuTime() / 1e9);
      otlp.level("jvm.file_descriptor.count", "{file_descriptor}", unix.getOpenFileDescriptorCount());
      otlp.level("jvm.file_descriptor.limit", "{file_descriptor}", unix.getMaxFileDescriptorCount());
    }
    if (cpuLimit != null) {
      otlp.gauge("k8s.container.cpu_limit", "{cpu}", Double.parseDouble(cpuLimit));
    }
    try {
      for (String line : Files.readAllLines(Paths.get("/proc/self/status"))) {
        if (line.startsWith("VmRSS:")) {
          otlp.level("process.memory.usage", "By", 1024 * Long.parseLong(line.split("\\s+")[1]));
        }
      }
    } catch (IOException notLinux) {
      // No MXBean knows the resident set, so it is left out.
    }
  }
}

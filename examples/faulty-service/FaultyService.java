/** A service that works under its own load and is healthy until it is told to fail. */
public final class FaultyService {
  /** Given up on a crash, so that there is room to print an OutOfMemoryError. */
  private static byte[] reserve = new byte[2 << 20];

  public static void main(String[] args) throws Exception {
    // Runtime.halt needs this class, which cannot be loaded once memory has run out.
    Class.forName("java.lang.Shutdown");
    Thread.setDefaultUncaughtExceptionHandler(FaultyService::crash);

    Requests requests = new Requests();
    Sessions sessions = new Sessions(Integer.getInteger("session.kb", 0), Integer.getInteger("session.seconds", 60));
    Connections connections = new Connections(Integer.getInteger("connections", 0));
    Dependency dependency = new Dependency(number("dependency.ms", 0));
    Shop shop = new Shop(sessions, connections, dependency, requests);
    Load load = new Load(shop, number("load.rate", 100), number("load.period", 30), Long.getLong("load.seed", 1));
    Faults faults = new Faults();
    faults.addThoseOf(shop, load);
    new Thread(load, "load").start();
    new Controls(faults, requests, new Readings(shop::writeTo)).serve(args.length > 0 ? Integer.parseInt(args[0]) : 8080);
  }

  /** Ends the JVM on any thread's error, as a supervised service would. */
  private static synchronized void crash(Thread thread, Throwable error) {
    try {
      reserve = null;
      Faults.releaseLeaks();
      error.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static double number(String property, double otherwise) {
    String value = System.getProperty(property);
    return value == null ? otherwise : Double.parseDouble(value);
  }
}

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;

/** A service that works under its own load and is healthy until it is told to fail. */
public final class FaultyService {
  /** Given up on a crash, so that there is room to print an OutOfMemoryError. */
  private static byte[] reserve = new byte[2 << 20];

  private final Shop shop = new Shop(Integer.getInteger("workers", 8));
  private final Load load =
      new Load(shop, number("load.rate", 100), number("load.period", 30), Long.getLong("load.seed", 1));
  private final Faults faults = new Faults(shop, load);
  private final Readings readings = new Readings(shop);

  public static void main(String[] args) throws Exception {
    // Runtime.halt needs this class, which cannot be loaded once memory has run out.
    Class.forName("java.lang.Shutdown");
    Thread.setDefaultUncaughtExceptionHandler(FaultyService::crash);
    new FaultyService().serve(args.length > 0 ? Integer.parseInt(args[0]) : 8080);
  }

  private void serve(int port) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext("/otlp", exchange -> reply(exchange, 200, "application/json", readings.toOtlp()));
    server.createContext("/fault/", this::switchFault);
    server.start();
    new Thread(load, "load").start();
    // Running from the start, so that a fault does not give itself away by one more thread.
    new Thread(faults, "faults").start();
    System.out.println("listening on 127.0.0.1:" + server.getAddress().getPort());
  }

  private void switchFault(HttpExchange exchange) throws IOException {
    String name = exchange.getRequestURI().getPath().substring("/fault/".length());
    Faults.Fault fault = faults.named(name);
    if (fault == null) {
      reply(exchange, 404, "text/plain", "no such fault; there are " + faults.names());
    } else if (!exchange.getRequestMethod().equals("POST")) {
      reply(exchange, 405, "text/plain", "use POST");
    } else {
      try {
        double rate = parseRate(exchange.getRequestURI().getQuery(), fault.defaultRate);
        fault.switchOn(rate);
        reply(exchange, 200, "text/plain", name + " is on at rate " + rate);
      } catch (NumberFormatException e) {
        reply(exchange, 400, "text/plain", "the query must be rate=X, with X a number from 0 up");
      }
    }
  }

  private static double parseRate(String query, double otherwise) {
    if (query == null) {
      return otherwise;
    }
    double rate = query.startsWith("rate=") ? Double.parseDouble(query.substring("rate=".length())) : -1;
    if (rate < 0 || !Double.isFinite(rate)) {
      throw new NumberFormatException(query);
    }
    return rate;
  }

  private static void reply(HttpExchange exchange, int status, String type, String line) throws IOException {
    byte[] body = (line + "\n").getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().set("Content-Type", type);
    exchange.sendResponseHeaders(status, body.length);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body);
    }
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

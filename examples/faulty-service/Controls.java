import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;

/** Serves this JVM's readings and the switches of its faults, on loopback. */
final class Controls {
  private final Faults faults;
  private final Requests requests;
  private final Readings readings;

  Controls(Faults faults, Requests requests, Readings readings) {
    this.faults = faults;
    this.requests = requests;
    this.readings = readings;
  }

  void serve(int port) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext("/otlp", this::read);
    server.createContext("/fault/", this::switchFault);
    server.start();
    // Running from the start, so that a fault does not give itself away by one more thread.
    new Thread(faults, "faults").start();
    System.out.println("listening on 127.0.0.1:" + server.getAddress().getPort());
  }

  private void read(HttpExchange exchange) throws IOException {
    exchange.getResponseHeaders().set("Refused-Requests", Long.toString(requests.refused()));
    reply(exchange, 200, "application/json", readings.toOtlp());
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
}

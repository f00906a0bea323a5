import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * Another service, which is called over HTTP on loopback. It runs in this JVM, and answers from a
 * timer so that to be slow costs it neither threads nor CPU.
 */
final class Dependency {
  private static final int TIMEOUT_MILLIS = 5000;

  /** How much longer than usual it takes to answer. */
  volatile double extraMillis;

  private final double usualMillis;
  private final Durations calls = new Durations("http.client.request.duration");
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private URL url;

  /** A time of 0 stands for a service that calls nothing. */
  Dependency(double usualMillis) throws IOException {
    this.usualMillis = usualMillis;
    if (exists()) {
      HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
      server.createContext("/", this::answerLater);
      server.start();
      url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/stock").toURL();
    }
  }

  boolean exists() {
    return usualMillis > 0;
  }

  void call() throws IOException {
    if (!exists()) {
      return;
    }
    long began = System.nanoTime();
    HttpURLConnection call = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    call.setReadTimeout(TIMEOUT_MILLIS);
    try {
      call.getInputStream().close();
      calls.count(began, "http.response.status_code", call.getResponseCode());
    } catch (IOException e) {
      calls.count(began, "error.type", e.getClass().getName());
      throw e;
    }
  }

  void writeTo(Otlp otlp) {
    calls.writeTo(otlp);
  }

  private void answerLater(HttpExchange exchange) {
    double millis = (usualMillis + extraMillis) * ThreadLocalRandom.current().nextDouble(0.5, 1.5);
    timer.schedule(() -> answer(exchange), (long) (millis * 1000), TimeUnit.MICROSECONDS);
  }

  private static void answer(HttpExchange exchange) {
    try {
      // The server keeps a connection alive only if its request has been read to the end.
      exchange.getRequestBody().close();
      exchange.sendResponseHeaders(HttpURLConnection.HTTP_NO_CONTENT, -1);
    } catch (IOException callerGaveUp) {
      // The caller has counted it.
    } finally {
      exchange.close();
    }
  }
}

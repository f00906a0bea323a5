import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** Writes one OTLP/JSON metrics request. Labels are given as key, value, key, value. */
final class Otlp {
  private static final String CUMULATIVE = "\"aggregationTemporality\":2,";

  private final Map<String, StringJoiner> metrics = new LinkedHashMap<>();
  private final String times;

  Otlp(long startMillis, long nowMillis) {
    times = "\"startTimeUnixNano\":\"" + startMillis + "000000\",\"timeUnixNano\":\"" + nowMillis + "000000\"";
  }

  void level(String name, String unit, Number value, Object... labels) {
    point(name, unit, "\"sum\":{" + CUMULATIVE, number(value), labels);
  }

  void counter(String name, String unit, Number value) {
    point(name, unit, "\"sum\":{\"isMonotonic\":true," + CUMULATIVE, number(value));
  }

  void gauge(String name, String unit, Number value, Object... labels) {
    point(name, unit, "\"gauge\":{", number(value), labels);
  }

  void durations(String name, long count, double seconds, Object... labels) {
    point(name, "s", "\"histogram\":{" + CUMULATIVE, "\"count\":\"" + count + "\",\"sum\":" + seconds, labels);
  }

  String request(Object... resourceLabels) {
    StringJoiner all = new StringJoiner(",");
    metrics.values().forEach(metric -> all.add(metric.toString()));
    return "{\"resourceMetrics\":[{\"resource\":{" + attributes(resourceLabels) + "},"
        + "\"scopeMetrics\":[{\"scope\":{\"name\":\"faulty-service\"},\"metrics\":[" + all + "]}]}]}";
  }

  private void point(String name, String unit, String type, String value, Object... labels) {
    String opening = "{\"name\":" + quote(name) + ",\"unit\":" + quote(unit) + "," + type + "\"dataPoints\":[";
    metrics
        .computeIfAbsent(name, first -> new StringJoiner(",", opening, "]}}"))
        .add("{" + attributes(labels) + "," + times + "," + value + "}");
  }

  private static String number(Number value) {
    return value instanceof Double ? "\"asDouble\":" + value : "\"asInt\":\"" + value + "\"";
  }

  private static String attributes(Object... labels) {
    StringJoiner all = new StringJoiner(",", "\"attributes\":[", "]");
    for (int i = 0; i < labels.length; i += 2) {
      all.add("{\"key\":" + quote(labels[i]) + ",\"value\":{" + typed(labels[i + 1]) + "}}");
    }
    return all.toString();
  }

  private static String typed(Object value) {
    if (value instanceof Integer) {
      return "\"intValue\":" + quote(value);
    }
    return value instanceof Boolean ? "\"boolValue\":" + value : "\"stringValue\":" + quote(value);
  }

  private static String quote(Object text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : text.toString().toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        quoted.append(String.format("\\u%04x", (int) c));
      } else {
        quoted.append(c);
      }
    }
    return quoted.append('"').toString();
  }
}

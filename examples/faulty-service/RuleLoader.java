import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntUnaryOperator;

/**
 * Loads one small class, as a script or expression engine does for each script. The JVM commits
 * metaspace to a loader in chunks, so much of what these take is never counted as used.
 */
final class RuleLoader extends ClassLoader {
  /** Stands for a compiled script. */
  public static final class Rule implements IntUnaryOperator {
    @Override
    public int applyAsInt(int price) {
      return price - price / 10;
    }
  }

  private static final byte[] RULE = read(Rule.class.getName() + ".class");

  /** Returns a rule whose class and loader are its own. */
  static Object newRule() {
    try {
      return new RuleLoader().defineClass(null, RULE, 0, RULE.length).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] read(String resource) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = RuleLoader.class.getResourceAsStream(resource)) {
      for (int b = in.read(); b >= 0; b = in.read()) {
        bytes.write(b);
      }
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    return bytes.toByteArray();
  }
}

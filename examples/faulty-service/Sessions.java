import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/** State that outlives young collections and then dies, which gives the old generation its sawtooth. */
final class Sessions {
  private static final class Session {
    final long opened = System.nanoTime();
    final byte[] state;

    Session(int bytes) {
      state = new byte[bytes];
    }
  }

  private final Queue<Session> open = new ArrayDeque<>();
  private final int bytes;
  private final long lifeNanos;

  Sessions(int kilobytes, int lifeSeconds) {
    bytes = kilobytes << 10;
    lifeNanos = TimeUnit.SECONDS.toNanos(lifeSeconds);
  }

  /** Opens a session, and drops those that have expired. */
  synchronized void openOne() {
    if (bytes == 0) {
      return;
    }
    Session newest = new Session(bytes);
    open.add(newest);
    while (newest.opened - open.element().opened > lifeNanos) {
      open.remove();
    }
  }
}

import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Sends requests at random moments, at a level that glides between random targets. */
final class Load implements Runnable {
  // Levels are multiples of the mean rate.
  private static final double TROUGH = 0.5;
  private static final double PEAK = 1.5;
  private static final double SURGE = 1.5 * PEAK;

  volatile boolean surging;

  private final Shop shop;
  private final double meanRate;
  private final double periodSeconds;
  private final Random random;

  Load(Shop shop, double meanRate, double periodSeconds, long seed) {
    this.shop = shop;
    this.meanRate = meanRate;
    this.periodSeconds = periodSeconds;
    this.random = new Random(seed);
  }

  @Override
  public void run() {
    long due = System.nanoTime();
    double level = 1;
    double target = 1;
    while (meanRate > 0) {
      double gap = -Math.log(1 - random.nextDouble()) / (meanRate * (surging ? SURGE : level));
      if (random.nextDouble() < gap / periodSeconds) {
        target = TROUGH + (PEAK - TROUGH) * random.nextDouble();
      }
      level += (target - level) * Math.min(1, 3 * gap / periodSeconds);

      // Arrivals keep to their schedule however slow the service is, as real clients do.
      due += (long) (gap * 1e9);
      LockSupport.parkNanos(due - System.nanoTime());
      shop.request(random.nextInt(Shop.PRODUCTS));
    }
  }
}

package frugal.kit;

import java.time.Duration;

/** The time that a polling loop has run. It leaves out a pause of the machine or the process. */
public final class Stopwatch {
  private static final long LONGEST_GAP_NANOS = Duration.ofSeconds(10).toNanos();

  private long lastRead = System.nanoTime();
  private Duration elapsed = Duration.ZERO;

  public Duration read() {
    long now = System.nanoTime();
    elapsed = elapsed.plusNanos(Math.min(now - lastRead, LONGEST_GAP_NANOS));
    lastRead = now;
    return elapsed;
  }
}

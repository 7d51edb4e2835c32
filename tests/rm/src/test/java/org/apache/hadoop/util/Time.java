package org.apache.hadoop.util;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.function.LongSupplier;

/**
 * Takes the place of Hadoop's class, by which the scheduler and the replay harness tell the time,
 * so that a test can give them another clock.
 */
public final class Time {
  private static volatile LongSupplier nanos = System::nanoTime;

  private Time() {}

  public static void setClock(LongSupplier monotonicNanos) {
    nanos = monotonicNanos;
  }

  public static long monotonicNowNanos() {
    return nanos.getAsLong();
  }

  public static long monotonicNow() {
    return monotonicNowNanos() / 1_000_000;
  }

  public static long now() {
    return System.currentTimeMillis();
  }

  public static long getUtcTime() {
    return now();
  }

  public static String formatTime(long millis) {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss,SSSZ")
        .format(Instant.ofEpochMilli(millis).atZone(ZoneId.systemDefault()));
  }
}

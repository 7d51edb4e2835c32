package frugal.yarn;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The nodes' heartbeat interval, of which Frugal's timers are multiples. */
public final class Heartbeat {
  private Heartbeat() {}

  public static long ms(Configuration conf) {
    return Math.max(
        1,
        conf.getLong(
            YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS));
  }
}

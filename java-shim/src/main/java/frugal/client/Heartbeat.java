package frugal.client;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The nodes' heartbeat interval, of which Frugal's timers are multiples. */
public final class Heartbeat {
  private Heartbeat() {}

  public static long ms(Configuration conf) {
    long shipped = YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS;
    long ms = conf.getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, shipped);
    // The ResourceManager replaces an interval that makes no sense, as here.
    return ms > 0 ? ms : shipped;
  }
}

package frugal.kit.replay;

import com.google.common.base.Splitter;
import java.util.List;
import org.apache.hadoop.net.CachedDNSToSwitchMapping;

/**
 * Hosts and racks. A host is a loopback address, which Hadoop resolves without a name server, and
 * its second byte is its rack. Nothing listens there and nothing connects to it.
 */
public final class Topology extends CachedDNSToSwitchMapping {
  public Topology() {
    super(null);
  }

  /** The host of a cluster's {@code index}th node. */
  public static String host(int rack, int index) {
    if (rack < 0 || rack > 255 || index >= 256 * 250) {
      throw new IllegalArgumentException("racks run from 0 to 255, and nodes up to 64,000");
    }
    return "127." + rack + "." + index / 250 + "." + (index % 250 + 2);
  }

  static String rackOf(String host) {
    return "/rack-" + Splitter.on('.').splitToList(host).get(1);
  }

  @Override
  public List<String> resolve(List<String> hosts) {
    return hosts.stream().map(Topology::rackOf).toList();
  }
}

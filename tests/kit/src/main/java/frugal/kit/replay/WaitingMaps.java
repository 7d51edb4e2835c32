package frugal.kit.replay;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** The maps that a master has asked for, where it matters only which hosts they name. */
public final class WaitingMaps {
  public static final int PRIORITY = 20;

  private final Asks asks = new Asks();

  public void add(int memoryMb, List<String> hosts) {
    asks.add(new Task(Run.Role.MAP, memoryMb, 0, hosts, 0), PRIORITY, hosts, 0);
  }

  /** Gives a container to a map of its host, else of its rack, else any. False if none waits. */
  public boolean assign(String host) {
    Optional<Asks.Ask> served =
        oldestAt(host)
            .or(() -> oldestAt(Topology.rackOf(host)))
            .or(() -> oldestAt(ResourceRequest.ANY));
    served.ifPresent(ask -> asks.remove(ask.task()));
    return served.isPresent();
  }

  private Optional<Asks.Ask> oldestAt(String place) {
    return asks.stream().filter(ask -> ask.places().contains(place)).findFirst();
  }

  /** The rows that have changed since the last call. */
  public List<ResourceRequest> takeRows() {
    List<ResourceRequest> rows = asks.changedRows();
    if (!rows.isEmpty()) {
      asks.sent();
    }
    return rows;
  }

  public void resendAll() {
    asks.resendAll();
  }
}

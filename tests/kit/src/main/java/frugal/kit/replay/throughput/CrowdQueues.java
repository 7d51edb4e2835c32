package frugal.kit.replay.throughput;

import frugal.kit.replay.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A crowd's queues, in either format. Half of the cluster is {@link #LARGE}'s. The others share the
 * rest, may grow to four times their part, and each run an equal part of the applications.
 */
final class CrowdQueues {
  static final String LARGE = "large";

  private static final int GROWTH = 4;
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  private final Load load;
  private final double maximumPercent;
  private final int masters;

  CrowdQueues(Load load) {
    this.load = load;
    maximumPercent = Math.min(100, GROWTH * 50.0 / load.queues());
    masters = load.apps() / load.queues();
  }

  String name(int nth) {
    return "q" + nth % load.queues();
  }

  /**
   * Applications wait behind {@code max-parallel-apps}, where a scheduler need not look at them, or
   * else behind the share for masters.
   */
  void writeCapacity(Setup setup, boolean limitsByShare) {
    String root = CAPACITY + "root.";
    setup.set(CAPACITY + "maximum-applications", 1_000_000);
    setup.set(root + LARGE + ".capacity", load.queues() + "w");
    setup.set(root + LARGE + ".minimum-user-limit-percent", 50);
    setup.set(
        root + "queues",
        LARGE
            + IntStream.range(0, load.queues())
                .mapToObj(it -> "," + name(it))
                .collect(Collectors.joining()));
    double maximumMb = maximumPercent / 100 * load.nodes() * Load.NODE_MB;
    // The share is rounded up to a whole container.
    double share = (masters - 0.1) * Load.CONTAINER_MB / maximumMb;
    for (int nth = 0; nth < load.queues(); nth++) {
      String queue = root + name(nth) + ".";
      setup.set(queue + "capacity", "1w");
      setup.set(queue + "maximum-capacity", maximumPercent);
      setup.set(queue + "user-limit-factor", GROWTH);
      setup.set(queue + "maximum-am-resource-percent", limitsByShare ? share : 1);
      if (!limitsByShare) {
        setup.set(queue + "max-parallel-apps", masters);
      }
    }
  }

  /** Applications wait behind {@code maxRunningApps}, where Fair need not look at them. */
  void writeFair(Setup setup) throws IOException {
    var xml = new StringBuilder("<allocations><queueMaxAMShareDefault>-1</queueMaxAMShareDefault>");
    xml.append("<queue name='%s'><weight>%d</weight></queue>".formatted(LARGE, load.queues()));
    String limits =
        "<maxResources>%s%%</maxResources><maxRunningApps>%s</maxRunningApps>"
            .formatted(maximumPercent, masters);
    for (int nth = 0; nth < load.queues(); nth++) {
      xml.append("<queue name='%s'>%s</queue>".formatted(name(nth), limits));
    }
    Path file = Files.createTempFile("fair-scheduler", ".xml");
    file.toFile().deleteOnExit();
    setup.fairFile(Files.writeString(file, xml + "</allocations>"));
  }
}

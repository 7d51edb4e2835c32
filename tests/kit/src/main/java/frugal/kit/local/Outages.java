package frugal.kit.local;

import frugal.kit.Child;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Kills a cluster's daemons at random, and starts them again later. Outages may overlap. */
final class Outages {
  private static final int LONGEST_GAP_SECONDS = 80;

  /** Long enough that some nodes are given up for lost. */
  private static final int LONGEST_NODE_SECONDS = 45;

  private static final int LONGEST_MANAGER_SECONDS = 10;

  private interface Restart {
    void run() throws IOException;
  }

  private record Outage(long until, Restart restart) {}

  private final Cluster cluster;
  private final Random random;
  private final Consumer<String> diary;
  private final List<Outage> outages = new ArrayList<>();
  private final Map<String, Integer> counts = new TreeMap<>();
  private long next;

  Outages(Cluster cluster, Random random, Consumer<String> diary) {
    this.cluster = cluster;
    this.random = random;
    this.diary = diary;
    next = random.nextInt(LONGEST_GAP_SECONDS);
  }

  /** Kills a daemon, if it is time for that and the lot falls on one that runs. */
  void strike(long second) throws IOException {
    if (second < next) {
      return;
    }
    next = second + random.nextInt(LONGEST_GAP_SECONDS);
    int lot = random.nextInt(3);
    Node node = cluster.setup.nodes.get(random.nextInt(cluster.setup.nodes.size()));
    int seconds = random.nextInt(lot == 0 ? LONGEST_MANAGER_SECONDS : LONGEST_NODE_SECONDS);
    Child victim = lot == 0 ? cluster.resourceManager() : cluster.nodeManager(node.host());
    if (!victim.isAlive()) {
      return;
    }
    if (lot == 0) {
      cluster.kill(victim);
      outages.add(
          new Outage(second + seconds, () -> cluster.startResourceManager(cluster.active())));
      note("the ResourceManager", "", seconds);
      return;
    }
    outages.add(new Outage(second + seconds, () -> cluster.startNodeManager(node)));
    if (lot == 1) {
      cluster.dismiss(victim);
      victim.handle().destroyForcibly();
      victim.handle().onExit().join();
      note("a NodeManager alone", " on " + node.host(), seconds);
    } else {
      cluster.kill(victim);
      Containers.killOrphans(cluster.files().path("data/nodes/" + node.host() + "/nmPrivate"));
      note("a NodeManager and its containers", " on " + node.host(), seconds);
    }
  }

  private void note(String victim, String place, int seconds) {
    counts.merge(victim, 1, Integer::sum);
    diary.accept("Killed %s%s, for %d s".formatted(victim, place, seconds));
  }

  /** Starts the daemons whose outage is over. */
  void mend(long second) throws IOException {
    for (Outage outage : List.copyOf(outages)) {
      if (second >= outage.until()) {
        outages.remove(outage);
        outage.restart().run();
      }
    }
  }

  boolean areOver() {
    return outages.isEmpty();
  }

  /** How often each kind of victim was killed. */
  Map<String, Integer> counts() {
    return counts;
  }
}

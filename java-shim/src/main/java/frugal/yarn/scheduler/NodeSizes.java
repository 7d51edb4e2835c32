package frugal.yarn.scheduler;

import frugal.yarn.queue.Partition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.WeakHashMap;
import org.apache.hadoop.thirdparty.com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives nodes the sizes that their agents' posts come to, by Hadoop's own events. Nothing is
 * killed. A node has its usual size, or its whole one while an application that has asked for a
 * container which only that holds is alive.
 */
final class NodeSizes {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSizes.class);

  /** Rust's {@code Offers}. */
  static final class Offers {
    Offer usual;
    Offer whole;
    Size[] replaceable;
  }

  static final class Offer {
    Size scheduled;
    Size told;
  }

  static final class Size {
    long memoryMb;
    long vcores;

    Resource with(Resource otherTypes) {
      Resource size = Resource.newInstance(otherTypes);
      size.setMemorySize(memoryMb);
      size.setVirtualCores(Ints.saturatedCast(vcores));
      return size;
    }
  }

  private static final class Sizing {
    Offers offers;
    boolean isWhole;

    /** What its NodeManager was last told. */
    Resource told;
  }

  private final RMContext context;
  private final Cluster cluster;
  private final OperatorSizes operator;

  /** A node that is unhealthy for a while leaves the scheduler, but keeps its sizing. */
  private final Map<RMNode, Sizing> sizings = new WeakHashMap<>();

  /** The largest usual size in each partition, as of the last review. */
  private final Map<Partition, Long> usualMb = new HashMap<>();

  private long largestMb;
  private boolean anyIsWhole;
  private boolean isStale;
  private long nextReviewMs = Long.MIN_VALUE;

  NodeSizes(RMContext context, Cluster cluster, OperatorSizes operator) {
    this.context = context;
    this.cluster = cluster;
    this.operator = operator;
  }

  void posted(FrugalNode node, Offers offers) {
    if (offers == null) {
      isStale |= sizings.remove(node.getRMNode()) != null;
      return;
    }
    Sizing sizing = sizings.computeIfAbsent(node.getRMNode(), first -> new Sizing());
    sizing.offers = offers;
    isStale = true;
    if (isOurs(node)) {
      largestMb = Math.max(largestMb, offers.whole.scheduled.memoryMb);
      cluster.limits.setLargestOfferMb(largestMb);
      resize(node, sizing);
    }
  }

  void nodesChanged() {
    isStale = true;
  }

  void asked(FrugalApp app, Partition partition, Resource size) {
    long mb = size.getMemorySize();
    boolean isNew = app.askedMb.computeIfAbsent(partition, first -> new TreeSet<>()).add(mb);
    if (isNew && (isStale || mb > usualMb.getOrDefault(partition, 0L))) {
      hurry();
    }
  }

  void applicationEnded() {
    if (anyIsWhole) {
      hurry();
    }
  }

  private void hurry() {
    isStale = true;
    nextReviewMs = Long.MIN_VALUE;
  }

  /** It looks at every node, so changes of nodes lead to it only once in each interval. */
  void review(long intervalMs) {
    boolean hasNoAgent = sizings.isEmpty() && largestMb == 0;
    if (!isStale || hasNoAgent || cluster.events.now() < nextReviewMs) {
      return;
    }
    isStale = false;
    nextReviewMs = cluster.events.now() + intervalMs;
    usualMb.clear();
    cluster.nodes.all().forEach(node -> usualMb.merge(node.partition, usualMb(node), Math::max));
    Map<Partition, Long> unmetMb = smallestUnmetMb();
    long largest = 0;
    anyIsWhole = false;
    for (FrugalNode node : cluster.nodes.all()) {
      if (isOurs(node)) {
        Sizing sizing = sizings.get(node.getRMNode());
        long wholeMb = sizing.offers.whole.scheduled.memoryMb;
        sizing.isWhole = unmetMb.getOrDefault(node.partition, Long.MAX_VALUE) <= wholeMb;
        anyIsWhole |= sizing.isWhole;
        largest = Math.max(largest, wholeMb);
        resize(node, sizing);
      }
    }
    largestMb = largest;
    cluster.limits.setLargestOfferMb(largest);
  }

  private long usualMb(FrugalNode node) {
    return isOurs(node)
        ? sizings.get(node.getRMNode()).offers.usual.scheduled.memoryMb
        : node.getTotalResource().getMemorySize();
  }

  /** For each partition, the smallest container asked for that no node's usual size holds. */
  private Map<Partition, Long> smallestUnmetMb() {
    Map<Partition, Long> unmet = new HashMap<>();
    for (FrugalApp app : cluster.applications.all()) {
      for (Map.Entry<Partition, NavigableSet<Long>> asked : app.askedMb.entrySet()) {
        Long mb = asked.getValue().higher(usualMb.getOrDefault(asked.getKey(), 0L));
        if (mb != null) {
          unmet.merge(asked.getKey(), mb, Math::min);
        }
      }
    }
    return unmet;
  }

  private boolean isOurs(FrugalNode node) {
    RMNode record = node.getRMNode();
    Sizing sizing = sizings.get(record);
    if (sizing == null
        || record.getState() != NodeState.RUNNING
        || operator.hasSized(node.getNodeID())) {
      return false;
    }
    Resource present = record.getTotalCapability();
    return present.equals(sizing.told)
        || Arrays.stream(sizing.offers.replaceable)
            .anyMatch(it -> it.with(present).equals(present));
  }

  private void resize(FrugalNode node, Sizing sizing) {
    RMNodeImpl record = (RMNodeImpl) node.getRMNode();
    Resource present = record.getTotalCapability();
    Offer offer = sizing.isWhole ? sizing.offers.whole : sizing.offers.usual;
    Resource scheduled = offer.scheduled.with(present);
    sizing.told = offer.told.with(present);
    boolean isNews = !present.equals(sizing.told);
    if (isNews) {
      record.handle(new RMNodeResourceUpdateEvent(node.getNodeID(), withoutKilling(sizing.told)));
    }
    if (isNews || !node.getTotalResource().equals(scheduled)) {
      String why =
          sizing.isWhole
              ? "for a container that fits nowhere else"
              : "by its agent's measure of the machine";
      LOG.info("{} offers {}, {}", node.getNodeID(), scheduled, why);
      context
          .getDispatcher()
          .getEventHandler()
          .handle(new NodeResourceUpdateSchedulerEvent(record, withoutKilling(scheduled)));
    }
  }

  private static ResourceOption withoutKilling(Resource size) {
    return ResourceOption.newInstance(size, ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT);
  }
}

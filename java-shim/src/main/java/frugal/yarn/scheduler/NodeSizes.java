package frugal.yarn.scheduler;

import frugal.jni.Wire.OriginCode;
import frugal.yarn.queue.Partition;
import java.util.HashSet;
import java.util.Map;
import java.util.WeakHashMap;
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
 * Tells {@code sizing.rs} what agents posted and applications asked for, and gives nodes the sizes
 * that it chooses, by Hadoop's own events. Nothing is killed.
 */
final class NodeSizes {
  private static final Logger LOG = LoggerFactory.getLogger(NodeSizes.class);

  private static final class Agent {
    String post;

    /** What its NodeManager was last told. */
    Resource told;
  }

  private final RMContext context;
  private final OperatorSizes operator;
  private final Events events;

  /** A node that is unhealthy for a while leaves the scheduler, but keeps its agent. */
  private final Map<RMNode, Agent> agents = new WeakHashMap<>();

  NodeSizes(RMContext context, OperatorSizes operator, Events events) {
    this.context = context;
    this.operator = operator;
    this.events = events;
  }

  void posted(FrugalNode node, String post) {
    agents.computeIfAbsent(node.getRMNode(), first -> new Agent()).post = post;
    describe(node);
  }

  /** Comes whenever Hadoop has set the node's size, even to what it was. */
  void registered(FrugalNode node) {
    if (agents.containsKey(node.getRMNode())) {
      events.sizeRegistered(node, origin(node));
    }
  }

  void asked(FrugalApp app, Partition partition, Resource size) {
    long mb = size.getMemorySize();
    if (app.askedMb.computeIfAbsent(partition, first -> new HashSet<>()).add(mb)) {
      events.sizeAsked(app, partition, mb);
    }
  }

  void describe(FrugalNode node) {
    Agent agent = agents.get(node.getRMNode());
    if (agent != null) {
      events.sizePosted(node, agent.post, origin(node));
    }
  }

  void describe(FrugalApp app) {
    app.askedMb.forEach(
        (partition, all) -> all.forEach(mb -> events.sizeAsked(app, partition, mb)));
  }

  private int origin(FrugalNode node) {
    RMNode record = node.getRMNode();
    if (node.isDraining() || operator.hasSized(node.getNodeID())) {
      return OriginCode.OPERATOR;
    }
    boolean isAsTold = record.getTotalCapability().equals(agents.get(record).told);
    return isAsTold ? OriginCode.FRUGAL : OriginCode.NODE_MANAGER;
  }

  void resize(FrugalNode node, Resource scheduled, Resource told, boolean isWhole) {
    RMNodeImpl record = (RMNodeImpl) node.getRMNode();
    // Hadoop changes its record of a node before the scheduler hears of that.
    if (record.getState() != NodeState.RUNNING || origin(node) == OriginCode.OPERATOR) {
      registered(node);
      return;
    }
    Resource present = record.getTotalCapability();
    ResourceOption forNode = withoutKilling(told, present);
    agents.get(record).told = forNode.getResource();
    if (!present.equals(forNode.getResource())) {
      record.handle(new RMNodeResourceUpdateEvent(node.getNodeID(), forNode));
    }
    ResourceOption forScheduler = withoutKilling(scheduled, present);
    String why =
        isWhole
            ? "for a container that fits nowhere else"
            : "by its agent's measure of the machine";
    LOG.info("{} offers {}, {}", node.getNodeID(), forScheduler.getResource(), why);
    context
        .getDispatcher()
        .getEventHandler()
        .handle(new NodeResourceUpdateSchedulerEvent(record, forScheduler));
  }

  private static ResourceOption withoutKilling(Resource memoryAndVcores, Resource otherTypes) {
    Resource size = Resource.newInstance(otherTypes);
    size.setMemorySize(memoryAndVcores.getMemorySize());
    size.setVirtualCores(memoryAndVcores.getVirtualCores());
    return ResourceOption.newInstance(size, ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT);
  }
}

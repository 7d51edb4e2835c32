package frugal.yarn.scheduler;

import frugal.yarn.queue.Partition;
import frugal.yarn.queue.Queues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Nodes come, report, change and go. */
final class Nodes {
  private static final Logger LOG = LoggerFactory.getLogger(Nodes.class);
  private static final String ATTRIBUTE_PREFIX = "frugal";

  /** Hadoop copies all hosts to change the class of one, so changes are 1 ms apart for so many. */
  private static final int HOSTS_FOR_EACH_MS = 100;

  private final BaseScheduler base;
  private final ClusterNodeTracker<FrugalNode> tracker;
  private final RMContext context;
  private final Queues queues;
  private final Containers containers;
  private final NodeSizes sizes;
  private final Events events;
  private final boolean portInName;
  private final Map<Integer, FrugalNode> byNumber = new HashMap<>();
  private int lastNumber;
  private long nextReclassMs;

  Nodes(
      Configuration conf,
      RMContext context,
      BaseScheduler base,
      ClusterNodeTracker<FrugalNode> tracker,
      Queues queues,
      Containers containers,
      NodeSizes sizes,
      Events events) {
    this.base = base;
    this.tracker = tracker;
    this.context = context;
    this.queues = queues;
    this.containers = containers;
    this.sizes = sizes;
    this.events = events;
    this.portInName =
        conf.getBoolean(
            YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME,
            YarnConfiguration.DEFAULT_RM_SCHEDULER_USE_PORT_FOR_NODE_NAME);
  }

  FrugalNode get(int number) {
    return byNumber.get(number);
  }

  Collection<FrugalNode> all() {
    return byNumber.values();
  }

  /** Adds a node with what it says it runs, which is not empty after a restart. */
  void add(RMNode rmNode, List<NMContainerStatus> reports) {
    NodeId id = rmNode.getNodeID();
    remove(id);
    FrugalNode node = new FrugalNode(++lastNumber, rmNode, portInName, events);
    byNumber.put(node.number, node);
    tracker.addNode(node);
    join(node);

    events.nodeAdded(node);
    sizes.describe(node);
    context.getNodeLabelManager().activateNode(id, node.getTotalResource());
    context.getNodeAttributesManager().refreshNodeAttributesToScheduler(id);
    if (reports != null) {
      reports.forEach(report -> containers.recover(node, report));
    }
    LOG.info("Added node {} with {}", id, node.getTotalResource());
  }

  void remove(NodeId id) {
    FrugalNode node = tracker.getNode(id);
    if (node == null) {
      return;
    }
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      containers.abort(container, SchedulerUtils.LOST_CONTAINER, RMContainerEventType.KILL);
      node.releaseContainer(container.getContainerId(), true);
    }
    byNumber.remove(node.number);
    tracker.removeNode(id);
    leave(node);

    events.nodeRemoved(node);
    context.getNodeLabelManager().deactivateNode(id);
    LOG.info("Removed node {}", id);
  }

  private void join(FrugalNode node) {
    node.partition = queues.addCapacity(node.getPartition(), node.getTotalResource());
  }

  private void leave(FrugalNode node) {
    queues.removeCapacity(node.partition, node.getTotalResource());
  }

  void heartbeat(RMNode rmNode) {
    base.nodeUpdate(rmNode);
    FrugalNode node = tracker.getNode(rmNode.getNodeID());
    if (node != null) {
      events.nodeHeartbeat(node);
      publishClass(node);
    }
  }

  void probed(NodeId id, String hardware) {
    FrugalNode node = tracker.getNode(id);
    if (node == null) {
      return;
    }
    if (!hardware.equals(node.hardware)) {
      node.hardware = hardware;
      events.nodeProbed(node);
    }
    sizes.posted(node, hardware);
  }

  void setClass(FrugalNode node, String name) {
    node.nodeClass = name;
    publishClass(node);
  }

  /**
   * Hadoop replaces attributes prefix by prefix, so the operator's stay, and it stores none of
   * ours. A change that comes too soon after another waits for one of its node's heartbeats.
   */
  private void publishClass(FrugalNode node) {
    String name = node.nodeClass;
    if (Objects.equals(name, node.publishedClass)) {
      return;
    }
    if (node.publishedClass != null) {
      if (events.now() < nextReclassMs) {
        return;
      }
      nextReclassMs = events.now() + byNumber.size() / HOSTS_FOR_EACH_MS;
    }
    node.publishedClass = name;
    NodeAttribute attribute =
        NodeAttribute.newInstance(ATTRIBUTE_PREFIX, "class", NodeAttributeType.STRING, name);
    try {
      context
          .getNodeAttributesManager()
          .replaceNodeAttributes(
              ATTRIBUTE_PREFIX,
              Collections.singletonMap(
                  node.getNodeID().getHost(), Collections.singleton(attribute)));
    } catch (IOException e) {
      LOG.warn("Cannot publish the class of {}: {}", node.getNodeID(), e.getMessage());
    }
  }

  void resize(RMNode rmNode, ResourceOption size) {
    FrugalNode node = tracker.getNode(rmNode.getNodeID());
    if (node == null) {
      return;
    }
    sizes.registered(node);
    if (!node.getTotalResource().equals(size.getResource())) {
      leave(node);
      base.updateNodeResource(rmNode, size);
      join(node);

      events.nodeChanged(node);
    }
  }

  void relabel(NodeId id, Set<String> labels) {
    FrugalNode node = tracker.getNode(id);
    if (node == null || node.getLabels().equals(labels)) {
      return;
    }
    Partition before = node.partition;
    leave(node);
    // The tracker files a node under the label that it has when it is added.
    tracker.removeNode(id);
    node.updateLabels(labels);
    tracker.addNode(node);
    join(node);
    for (Booking booking : node.bookings.values()) {
      if (!booking.ended) {
        booking.app.attempt().moveUsage(booking.container, before.name, node.partition.name);
      }
    }

    events.nodeChanged(node);
  }

  void setAttributes(String host, Set<NodeAttribute> attributes) {
    Map<String, String> values = new HashMap<>();
    for (NodeAttribute attribute : attributes) {
      values.put(Constraints.name(attribute), Objects.toString(attribute.getAttributeValue(), ""));
    }
    for (NodeId id : tracker.getNodeIdsByResourceName(host)) {
      FrugalNode node = tracker.getNode(id);
      node.updateNodeAttributes(attributes);
      node.attributes = values;
      events.nodeDescribed(node);
    }
  }

  /** Dates each node by its last heartbeat, so that a silent one does not seem to have revived. */
  void describe() {
    List<FrugalNode> nodes = new ArrayList<>(all());
    nodes.sort(Comparator.comparingLong(FrugalNode::getLastHeartbeatMonotonicTime));
    for (FrugalNode node : nodes) {
      events.at(node.getLastHeartbeatMonotonicTime());
      events.nodeAdded(node);
      events.nodeHeartbeat(node);
      events.nodeDescribed(node);
      sizes.describe(node);
      if (node.hardware != null) {
        events.nodeProbed(node);
      }
    }
  }
}

package frugal.yarn;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The queue tree and the partitions, and the metrics of the room that they leave free. */
final class Queues {
  private final Configuration conf;
  private final RMContext context;
  private final Events events;
  private final Partition unlabelled = new Partition(0, RMNodeLabelsManager.NO_LABEL);
  private final Map<String, Partition> labelled = new LinkedHashMap<>();
  private final Set<FrugalQueue> unpublished = new LinkedHashSet<>();

  /** In the engine's order: the root first, and a parent before its children. */
  private volatile List<FrugalQueue> tree = Collections.emptyList();

  /** By path, and by last name where only one queue has that. */
  private volatile Map<String, FrugalQueue> byName = Collections.emptyMap();

  Queues(Configuration conf, RMContext context, Events events, Settings settings) {
    this.conf = conf;
    this.context = context;
    this.events = events;
    configure(settings);
  }

  /** Queues that stay keep their objects, which running applications refer to. */
  void configure(Settings settings) {
    List<FrugalQueue> next = new ArrayList<>();
    Map<FrugalQueue, List<FrugalQueue>> children = new HashMap<>();
    for (Settings.QueueConfig config : settings.config.queues) {
      FrugalQueue parent = config.parent == null ? null : next.get(config.parent);
      FrugalQueue queue = byName.get(config.path);
      if (queue == null) {
        queue = new FrugalQueue(config.path, parent, conf);
      }
      queue.configure(config);
      next.add(queue);
      children.put(queue, new ArrayList<>());
      if (parent != null) {
        children.get(parent).add(queue);
      }
    }
    children.forEach(FrugalQueue::setChildren);
    for (FrugalQueue old : tree) {
      if (!children.containsKey(old)) {
        old.getMetrics().setAvailableResourcesToQueue(unlabelled.name, Resources.none());
      }
    }
    tree = next;
    byName = index(next);
    unpublished.clear();
    next.forEach(this::publish);
  }

  private static Map<String, FrugalQueue> index(List<FrugalQueue> queues) {
    Map<String, FrugalQueue> index = new HashMap<>();
    queues.stream()
        .collect(Collectors.groupingBy(FrugalQueue::shortName))
        .forEach((name, sharers) -> index.put(name, sharers.size() == 1 ? sharers.get(0) : null));
    queues.forEach(queue -> index.put(queue.getQueueName(), queue));
    return index;
  }

  /** Needs no lock. */
  FrugalQueue get(int position) {
    return tree.get(position);
  }

  /** Needs no lock. Null if no queue, or more than one, has this name. */
  FrugalQueue find(String name) {
    return byName.get(name);
  }

  /** The partition of a label, which is declared to the engine when it is first met. */
  Partition partition(String label) {
    if (label == null || label.isEmpty()) {
      return unlabelled;
    }
    Partition partition = labelled.get(label);
    if (partition == null) {
      partition = new Partition(labelled.size() + 1, label);
      labelled.put(label, partition);
      declare(partition);
      // Hadoop links a partition's metrics to its parent queue's only if those exist already.
      tree.forEach(this::publish);
    }
    return partition;
  }

  private void declare(Partition partition) {
    partition.exclusive = isExclusive(partition.name);
    events.partitionDeclared(partition);
  }

  private boolean isExclusive(String label) {
    try {
      return context.getNodeLabelManager().isExclusiveNodeLabel(label);
    } catch (IOException removed) {
      return true;
    }
  }

  /** Counts a node towards the partition of its label. */
  void join(FrugalNode node) {
    Partition partition = partition(node.getPartition());
    // A label can be removed and added again as the other kind, but only while no node has it.
    if (partition.number != 0 && partition.exclusive != isExclusive(partition.name)) {
      declare(partition);
    }
    node.partition = partition;
    Resources.addTo(partition.capacity, node.getTotalResource());
    unpublished.addAll(tree);
  }

  void leave(FrugalNode node) {
    Resources.subtractFrom(node.partition.capacity, node.getTotalResource());
    unpublished.addAll(tree);
  }

  void usageChanged(FrugalQueue leaf) {
    FrugalQueue queue = leaf;
    while (queue != null && unpublished.add(queue)) {
      queue = queue.parent;
    }
  }

  /** Once for each crossing, however many containers that moved. */
  void publishAvailable() {
    if (!unpublished.isEmpty()) {
      unpublished.forEach(this::publish);
      unpublished.clear();
    }
  }

  private void publish(FrugalQueue queue) {
    queue.publishAvailable(unlabelled);
    labelled.values().forEach(queue::publishAvailable);
  }

  void describePartitions() {
    labelled.values().forEach(events::partitionDeclared);
  }
}

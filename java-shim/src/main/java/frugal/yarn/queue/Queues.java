package frugal.yarn.queue;

import frugal.yarn.conf.QueueResolver;
import frugal.yarn.conf.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The queue tree and the partitions, and the metrics of the room that they leave free. */
public final class Queues {
  /** The bounds of a larger tree follow a change of nodes on the metrics' timer, not at once. */
  private static final int FEW_QUEUES = 32;

  public final QueueResolver resolver = new QueueResolver();
  final Authorizer authorizer;

  private final Configuration conf;
  private final RMContext context;

  /** Tells the engine of a partition. */
  private final Consumer<Partition> declarations;

  private final Partition unlabelled = new Partition(0, RMNodeLabelsManager.NO_LABEL);
  private final Map<String, Partition> labelled = new LinkedHashMap<>();
  private final Set<FrugalQueue> unpublished = new LinkedHashSet<>();

  /** The partitions whose size has changed since the queues' bounds there were worked out. */
  private final Set<Partition> resized = ConcurrentHashMap.newKeySet();

  /** In the engine's order: the root first, and a parent before its children. */
  private volatile List<FrugalQueue> tree = Collections.emptyList();

  /** By path and by alias. */
  private volatile Map<String, FrugalQueue> byName = Collections.emptyMap();

  public Queues(
      Configuration conf, RMContext context, Consumer<Partition> declarations, Settings settings) {
    this.conf = conf;
    this.context = context;
    this.declarations = declarations;
    authorizer = new Authorizer(conf);
    configure(settings);
  }

  /** Queues that stay keep their objects, which running applications refer to. */
  public synchronized void configure(Settings settings) {
    authorizer.publish(settings.config.queues);
    resolver.configure(settings);
    List<FrugalQueue> next = new ArrayList<>();
    Map<String, FrugalQueue> names = new HashMap<>();
    Map<FrugalQueue, List<FrugalQueue>> children = new HashMap<>();
    for (Settings.QueueConfig config : settings.config.queues) {
      FrugalQueue parent = config.parent == null ? null : next.get(config.parent);
      FrugalQueue queue = byName.get(config.path);
      if (queue == null) {
        queue = new FrugalQueue(config.path, parent, authorizer, conf);
      }
      queue.configure(settings.config, config);
      names.put(config.path, queue);
      if (config.alias != null) {
        names.put(config.alias, queue);
      }
      next.add(queue);
      children.put(queue, new ArrayList<>());
      if (parent != null) {
        children.get(parent).add(queue);
      }
    }
    children.forEach(FrugalQueue::setChildren);
    for (FrugalQueue old : tree) {
      if (!children.containsKey(old)) {
        old.retire();
      }
    }
    tree = next;
    byName = names;
    unpublished.clear();
    resized.add(unlabelled);
    resized.addAll(labelled.values());
    publishBounds();
  }

  public synchronized void close() {
    resized.clear();
    resolver.close();
  }

  /** Needs no lock. */
  public FrugalQueue get(int position) {
    return tree.get(position);
  }

  /** Needs no lock. Null if no queue, or more than one, has this name. */
  public FrugalQueue find(String name) {
    return byName.get(name);
  }

  /** The partition of a label, which is declared to the engine when it is first met. */
  public Partition partition(String label) {
    if (label == null || label.isEmpty()) {
      return unlabelled;
    }
    Partition partition = labelled.get(label);
    if (partition == null) {
      partition = new Partition(labelled.size() + 1, label);
      labelled.put(label, partition);
      declare(partition);
      // Hadoop links a partition's metrics to its parent queue's only if those exist already.
      resized.add(partition);
      publishBounds();
    }
    return partition;
  }

  private void declare(Partition partition) {
    partition.exclusive = isExclusive(partition.name);
    declarations.accept(partition);
  }

  private boolean isExclusive(String label) {
    try {
      return context.getNodeLabelManager().isExclusiveNodeLabel(label);
    } catch (IOException removed) {
      return true;
    }
  }

  /** Counts a node towards the partition of its label, and returns that. */
  public Partition addCapacity(String label, Resource node) {
    Partition partition = partition(label);
    // A label can be removed and added again as the other kind, but only while no node has it.
    if (partition.number != 0 && partition.exclusive != isExclusive(partition.name)) {
      declare(partition);
    }
    partition.capacity = Resources.add(partition.capacity, node);
    resized.add(partition);
    return partition;
  }

  public void removeCapacity(Partition partition, Resource node) {
    partition.capacity = Resources.subtract(partition.capacity, node);
    resized.add(partition);
  }

  public void usageChanged(FrugalQueue leaf) {
    FrugalQueue queue = leaf;
    while (queue != null && unpublished.add(queue)) {
      queue = queue.parent;
    }
  }

  /** Once for each crossing, however many containers that moved. */
  public void publishAvailable() {
    if (!resized.isEmpty() && tree.size() <= FEW_QUEUES) {
      publishBounds();
    }
    if (!unpublished.isEmpty()) {
      unpublished.forEach(this::publish);
      unpublished.clear();
    }
  }

  /** Gives each queue its bounds in the partitions whose size has changed. Needs no lock. */
  public synchronized void publishBounds() {
    for (Partition partition : new ArrayList<>(resized)) {
      resized.remove(partition);
      QueueResolver.Bounds[] bounds = resolver.bounds(partition.name, partition.capacity);
      for (int at = 0; at < bounds.length; at++) {
        tree.get(at).bound(partition, bounds[at]);
        tree.get(at).publishAvailable(partition);
      }
    }
  }

  private void publish(FrugalQueue queue) {
    queue.publishAvailable(unlabelled);
    labelled.values().forEach(queue::publishAvailable);
  }

  public void describePartitions() {
    labelled.values().forEach(declarations);
  }
}

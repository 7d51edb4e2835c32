package frugal.yarn.scheduler;

import frugal.jni.Decisions;
import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.queue.Queues;
import frugal.yarn.store.ContainerLog;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** Hadoop's side of the books: the parts that keep it, and the way in for the engine's answers. */
public final class Cluster implements Decisions.Listener {
  public final Events events = new Events();
  final ContainerLog log = new ContainerLog(ContainerLog.FILE_BYTES);
  final BaseScheduler base;
  final ClusterNodeTracker<FrugalNode> tracker;
  public final Attempts attempts;
  public final AllocationLimits limits;
  public final Queues queues;
  final Bookings bookings;
  final Asks asks;
  public final Containers containers;
  final Resizes resizes;
  final Nodes nodes;
  final NodeSizes sizes;
  final UnhealthyNodes unhealthyNodes;
  public final Applications applications;

  public Cluster(
      Configuration conf,
      RMContext context,
      CurrentSettings settings,
      BaseScheduler base,
      ClusterNodeTracker<FrugalNode> tracker,
      Attempts attempts)
      throws IOException, YarnException {
    this.base = base;
    this.tracker = tracker;
    this.attempts = attempts;
    limits = new AllocationLimits(settings, tracker);
    queues = new Queues(conf, context, events::partitionDeclared, settings.get());
    bookings = new Bookings(queues, events);
    sizes = new NodeSizes(context, OperatorSizes.follow(context, conf), events);
    asks = new Asks(conf, context, limits, queues, sizes, events);
    resizes = new Resizes(conf, context, tracker, bookings, asks, sizes, events);
    containers = new Containers(base, tracker, attempts, queues, bookings, asks, resizes, events);
    nodes = new Nodes(conf, context, base, tracker, queues, containers, sizes, events);
    unhealthyNodes = new UnhealthyNodes(context, events);
    applications =
        new Applications(context, settings, tracker, attempts, queues, containers, events);
  }

  /** Tells an empty engine everything. */
  void describe() {
    events.atOrigin();
    queues.describePartitions();
    nodes.describe();
    events.at(Time.monotonicNow());
    unhealthyNodes.describe();
    applications.describe();
    bookings.describe(nodes.all());
    for (FrugalApp app : applications.all()) {
      sizes.describe(app);
      if (app.attempt() != null) {
        asks.describe(app.attempt());
      }
    }
  }

  void apply(Decisions answer) {
    answer.deliverTo(this);
    asks.resendDisputed();
    queues.publishAvailable();
  }

  @Override
  public void granted(
      long container,
      int app,
      int priority,
      long request,
      int node,
      NodeType locality,
      boolean loan) {
    FrugalAttempt attempt = applications.get(app).attempt();
    SchedulerRequestKey key = attempt.key(priority, request);
    if (!resizes.grant(attempt, key, nodes.get(node), container)) {
      containers.grant(container, attempt, key, nodes.get(node), locality, loan);
    }
  }

  @Override
  public void warned(long container, int node) {
    containers.warn(container, nodes.get(node));
  }

  @Override
  public void recalled(long container, int node) {
    containers.recall(container, nodes.get(node));
  }

  @Override
  public void ran(String line) {
    log.add(line);
  }

  @Override
  public void reasonChanged(int app, String reason) {
    FrugalApp waiting = applications.get(app);
    if (waiting != null) {
      waiting.setReason(reason);
    }
  }

  @Override
  public void accepted(int app, int queue) {
    applications.accept(applications.get(app), queues.get(queue));
  }

  @Override
  public void rejected(int app, String why) {
    applications.reject(applications.get(app), why);
  }

  @Override
  public void classChanged(int node, String name) {
    nodes.setClass(nodes.get(node), name);
  }

  @Override
  public void nodeResized(int node, Resource scheduled, Resource told, boolean isWhole) {
    sizes.resize(nodes.get(node), scheduled, told, isWhole);
  }

  @Override
  public void largestOffer(long mb) {
    limits.setLargestOfferMb(mb);
  }
}

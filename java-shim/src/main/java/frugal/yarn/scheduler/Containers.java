package frugal.yarn.scheduler;

import frugal.yarn.queue.Queues;
import frugal.yarn.scheduler.Events.Outcome;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Guaranteed containers are granted, recovered and ended. Opportunistic ones are never booked. */
public final class Containers {
  private static final Logger LOG = LoggerFactory.getLogger(Containers.class);

  private final BaseScheduler base;
  private final ClusterNodeTracker<FrugalNode> tracker;
  private final Attempts attempts;
  private final Queues queues;
  private final Bookings bookings;
  private final Asks asks;
  private final Resizes resizes;
  private final Events events;

  Containers(
      BaseScheduler base,
      ClusterNodeTracker<FrugalNode> tracker,
      Attempts attempts,
      Queues queues,
      Bookings bookings,
      Asks asks,
      Resizes resizes,
      Events events) {
    this.base = base;
    this.tracker = tracker;
    this.attempts = attempts;
    this.queues = queues;
    this.bookings = bookings;
    this.asks = asks;
    this.resizes = resizes;
    this.events = events;
  }

  /**
   * Applies a grant, or gives it back. What goes back waits for the next crossing, so even an
   * engine that insists cannot hold the lock in a loop.
   */
  void grant(
      long number,
      FrugalAttempt attempt,
      SchedulerRequestKey key,
      FrugalNode node,
      NodeType locality,
      boolean loan) {
    boolean master = attempt.isWaitingForAMContainer();
    // Hadoop sends no event when a node starts to drain, so the engine may not have heard yet.
    boolean draining = node.isDraining();
    RMContainer container = draining ? null : attempt.grant(key, node, locality, loan);
    if (container == null) {
      if (draining) {
        events.nodeHeartbeat(node);
      } else {
        LOG.warn("Gave back a grant to {}, which does not ask for {}", attempt.app.id, key);
      }
      events.containerEnded(number, Outcome.INTERRUPTED);
      events.containerVacated(number);
      asks.dispute(attempt, key, node);
      return;
    }
    node.allocateContainer(container);
    node.bookings.put(
        container.getContainerId(), new Booking(number, container, attempt.app, master));
    queues.usageChanged(attempt.app.queue);
  }

  void warn(long number, FrugalNode node) {
    live(number, node)
        .ifPresent(it -> it.app.attempt().warnOfPreemption(it.container.getContainerId()));
  }

  void recall(long number, FrugalNode node) {
    live(number, node)
        .ifPresent(
            booking -> {
              String what = booking.isLoan() ? "Recalled the loan" : "Preempted";
              LOG.info("{} {}", what, booking.container.getContainerId());
              preempt(booking.container);
            });
  }

  /** Ends a container as preempted, which MapReduce does not count against the task. */
  public void preempt(RMContainer container) {
    ContainerStatus status =
        SchedulerUtils.createPreemptedContainerStatus(
            container.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER);
    base.completeContainer(container, status, RMContainerEventType.KILL);
  }

  /** Ends a container, if there is one, through no fault of its own. */
  void abort(RMContainer container, String why, RMContainerEventType cause) {
    if (container != null) {
      ContainerId id = container.getContainerId();
      base.completeContainer(
          container, SchedulerUtils.createAbnormalContainerStatus(id, why), cause);
    }
  }

  /** Nothing if it has ended, or its grant was given back. */
  private static Optional<Booking> live(long number, FrugalNode node) {
    return node.bookings.values().stream().filter(it -> it.number == number && !it.ended).findAny();
  }

  /** Takes up a container that a registering node reports, if Hadoop wants it kept. */
  void recover(FrugalNode node, NMContainerStatus report) {
    ContainerId id = report.getContainerId();
    if (attempts.container(id) != null) {
      return;
    }
    try {
      base.recoverContainer(node.getRMNode(), report);
    } catch (RuntimeException e) {
      LOG.error("Could not recover {} on {}", id, node.getNodeID(), e);
    }
    RMContainer container = attempts.container(id);
    if (container != null && container.getExecutionType() == ExecutionType.GUARANTEED) {
      FrugalApp app = attempts.holderOf(id).app;
      bookings.add(node, new Booking(0, container, app, container.isAMContainer()));
    }
  }

  /** The one way in which a guaranteed container ends. A second call for it does nothing. */
  public void end(RMContainer container, ContainerStatus status, RMContainerEventType cause) {
    ContainerId id = container.getContainerId();
    FrugalNode node = tracker.getNode(container.getNodeId());
    Booking booking = node == null ? null : node.bookings.get(id);
    if (booking == null || booking.ended) {
      return;
    }
    RMContainerState state = booking.container.getState();
    if (cause == RMContainerEventType.EXPIRE && state == RMContainerState.RUNNING) {
      return; // Its node reported the launch while the expiry was on its way here.
    }
    if (booking.isOwned()) {
      boolean byItself = cause == RMContainerEventType.FINISHED && !booking.container.completed();
      events.containerEnded(
          booking.number, byItself ? outcome(status.getExitStatus()) : Outcome.INTERRUPTED);
    }
    booking.ended = true;
    if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
      booking.app.queue.getMetrics().preemptContainer();
    }

    FrugalAttempt attempt = booking.app.attempt();
    ContainerRequest unserved = attempt.end(booking.container, node, status, cause);
    node.releaseContainer(id, false);
    queues.usageChanged(booking.app.queue);
    resizes.withdraw(attempt, id);
    if (unserved != null) {
      asks.restore(attempt, booking.container, unserved);
    }
  }

  /** What the exit status that a node reports says of the work. */
  public static Outcome outcome(int exitStatus) {
    switch (exitStatus) {
      case ContainerExitStatus.SUCCESS:
        return Outcome.SUCCEEDED;
      case ContainerExitStatus.ABORTED:
      case ContainerExitStatus.PREEMPTED:
      case ContainerExitStatus.KILLED_BY_APPMASTER:
      case ContainerExitStatus.KILLED_BY_RESOURCEMANAGER:
      case ContainerExitStatus.KILLED_AFTER_APP_COMPLETION:
      case ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER:
        return Outcome.INTERRUPTED;
      default:
        return Outcome.FAILED;
    }
  }
}

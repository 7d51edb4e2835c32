package frugal.yarn.scheduler;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.HadoopVersions;
import frugal.yarn.queue.Queues;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueInvalidException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applications and their attempts begin and end. */
public final class Applications {
  private static final Logger LOG = LoggerFactory.getLogger(Applications.class);

  /** Finds the leaf for a new application. */
  interface Placement {
    String leafFor(FrugalApp app, ApplicationPlacementContext placed)
        throws YarnException, IOException;
  }

  private final RMContext context;
  private final CurrentSettings settings;
  private final ClusterNodeTracker<FrugalNode> tracker;
  private final Attempts attempts;
  private final Queues queues;
  private final Containers containers;
  private final Events events;
  private final Map<ApplicationId, FrugalApp> byId = new HashMap<>();

  /** In the order of submission, which breaks ties in the engine. */
  private final Map<Integer, FrugalApp> byNumber = new LinkedHashMap<>();

  private int lastNumber;

  Applications(
      RMContext context,
      CurrentSettings settings,
      ClusterNodeTracker<FrugalNode> tracker,
      Attempts attempts,
      Queues queues,
      Containers containers,
      Events events) {
    this.context = context;
    this.settings = settings;
    this.tracker = tracker;
    this.attempts = attempts;
    this.queues = queues;
    this.containers = containers;
    this.events = events;
  }

  FrugalApp get(int number) {
    return byNumber.get(number);
  }

  public FrugalApp get(ApplicationId id) {
    return byId.get(id);
  }

  Collection<FrugalApp> all() {
    return byNumber.values();
  }

  /**
   * Puts an application to the engine, whose answer leads to {@link #accept} or {@link #reject}.
   */
  void add(AppAddedSchedulerEvent event, Placement placement) {
    RMApp rmApp = context.getRMApps().get(event.getApplicationId());
    if (rmApp == null || byId.containsKey(event.getApplicationId())) {
      LOG.warn("Ignored the submission of {}, which is gone or known", event.getApplicationId());
      return;
    }
    FrugalApp app = new FrugalApp(++lastNumber, event, rmApp);
    if (event.getReservationID() != null) {
      reject(app, "Frugal has no reservation system. Submit this without a reservation id.");
      return;
    }
    try {
      app.submittedTo = placement.leafFor(app, event.getPlacementContext());
    } catch (YarnException | IOException refusal) {
      if (app.recovered && settings.get().config.failsFast) {
        throw new QueueInvalidException(
            String.format(
                "%s cannot be recovered. %s Restore its queue, or turn"
                    + " yarn.scheduler.capacity.application.fail-fast off to have it killed.",
                app.id, refusal.getMessage()));
      }
      reject(app, refusal.getMessage());
      return;
    }
    byId.put(app.id, app);
    byNumber.put(app.number, app);
    events.appAdded(app);
  }

  void accept(FrugalApp app, FrugalQueue queue) {
    if (app.isAccepted()) {
      return; // A rebuilt engine accepts everything again.
    }
    app.queue = queue;
    app.rmApp.setQueue(queue.getQueueName());
    app.record = HadoopVersions.newApplication(queue, app.user, app.priority, app.isUnmanaged());
    attempts.add(app);
    HadoopVersions.submitApp(queue.getMetrics(), app.user, app.isUnmanaged());
    if (!app.recovered) {
      dispatch(new RMAppEvent(app.id, RMAppEventType.APP_ACCEPTED));
    }
    LOG.info("Accepted {} from user {} in {}", app.id, escapeJava(app.user), app.queueName());
  }

  void reject(FrugalApp app, String why) {
    LOG.info("Rejected {}: {}", app.id, escapeJava(why));
    // Hadoop takes a rejection only from an application that it has never seen accepted.
    boolean tooLate = app.recovered || app.isAccepted();
    dispatch(
        new RMAppEvent(app.id, tooLate ? RMAppEventType.KILL : RMAppEventType.APP_REJECTED, why));
    if (!app.isAccepted()) {
      forget(app);
    }
  }

  void remove(ApplicationId id, RMAppState finalState) {
    FrugalApp app = byId.get(id);
    if (app == null) {
      return;
    }
    if (app.isAccepted()) {
      stop(app.attempt(), RMAppAttemptState.KILLED, false);
      app.record.stop(finalState);
      app.queue.usedAtMs = Time.monotonicNow();
      attempts.remove(app);
    }
    forget(app);
    events.appRemoved(app);
  }

  /** Puts an application, with all that it holds and asks for, in another leaf. */
  void move(FrugalApp app, FrugalQueue target) {
    FrugalAttempt attempt = app.attempt();
    if (attempt != null) {
      // Hadoop moves a container's metrics under its ask's label, and they are under its node's.
      Map<RMContainer, String> labels = new HashMap<>();
      for (RMContainer container : attempt.getLiveContainers()) {
        labels.put(container, tracker.getNode(container.getNodeId()).getPartition());
      }
      labels.entrySet().removeIf(it -> it.getValue().equals(it.getKey().getNodeLabelExpression()));
      labels.forEach((it, label) -> attempt.moveUsage(it, label, it.getNodeLabelExpression()));
      attempt.move(target);
      labels.forEach((it, label) -> attempt.moveUsage(it, it.getNodeLabelExpression(), label));
    }
    queues.usageChanged(app.queue);
    queues.usageChanged(target);
    app.queue.usedAtMs = Time.monotonicNow();
    app.queue = target;
    app.record.setQueue(target);
    events.appMoved(app);
    LOG.info("Moved {} to {}", app.id, app.queueName());
  }

  public void prioritise(ApplicationId id, Priority priority) {
    FrugalApp app = byId.get(id);
    if (app != null && app.isAccepted()) {
      app.priority = priority;
      app.record.setPriority(priority);
      events.appPrioritised(app);
    }
  }

  void addAttempt(AppAttemptAddedSchedulerEvent event) {
    ApplicationAttemptId id = event.getApplicationAttemptId();
    FrugalApp app = byId.get(id.getApplicationId());
    if (app == null || !app.isAccepted()) {
      LOG.warn("Ignored {}, whose application is not in the scheduler", id);
      return;
    }
    FrugalAttempt previous = app.attempt();
    boolean inherits = previous != null && event.getTransferStateFromPreviousAttempt();
    stop(previous, RMAppAttemptState.FAILED, inherits);

    FrugalAttempt attempt = new FrugalAttempt(id, app, context);
    if (inherits) {
      attempt.transferStateFromPreviousAttempt(previous);
    }
    app.startAttempt(attempt);
    HadoopVersions.submitAppAttempt(app.queue.getMetrics(), app.user, app.isUnmanaged());
    if (app.isBarred()) {
      fail(app);
    } else if (!event.getIsAttemptRecovering()) {
      dispatch(new RMAppAttemptEvent(id, RMAppAttemptEventType.ATTEMPT_ADDED));
    }
  }

  void removeAttempt(AppAttemptRemovedSchedulerEvent event) {
    stop(
        attempts.current(event.getApplicationAttemptID()),
        event.getFinalAttemptState(),
        event.getKeepContainersAcrossAppAttempts());
  }

  /** Stops an attempt, if there is one, and ends its containers but for any that it may keep. */
  private void stop(FrugalAttempt attempt, RMAppAttemptState finalState, boolean keepRunning) {
    if (attempt == null) {
      return;
    }
    if (!attempt.isStopped()) {
      attempt.stop(finalState);
      events.attemptEnded(attempt.app);
    }
    for (RMContainer container : attempt.getLiveContainers()) {
      if (!keepRunning || container.getState() != RMContainerState.RUNNING) {
        containers.abort(
            container, SchedulerUtils.COMPLETED_APPLICATION, RMContainerEventType.KILL);
      }
    }
  }

  /** Counts a panic against an application, which is failed at its second. */
  void blame(int suspect, String panic) {
    FrugalApp app = byNumber.get(suspect);
    if (app == null) {
      return;
    }
    LOG.error("The engine was serving {} when it failed", app.id);
    if (!app.blame(panic)) {
      return;
    }
    if (!app.isAccepted()) {
      reject(app, app.verdict());
    } else if (app.attempt() != null && !app.attempt().isStopped()) {
      fail(app);
    }
  }

  /** Hadoop can only be told to fail an attempt, so each one is failed until none is left. */
  private void fail(FrugalApp app) {
    if (app.outlastsItsAttempts()) {
      dispatch(new RMAppEvent(app.id, RMAppEventType.KILL, app.verdict()));
    } else {
      ApplicationAttemptId id = app.attempt().getApplicationAttemptId();
      dispatch(new RMAppAttemptEvent(id, RMAppAttemptEventType.FAIL, app.verdict()));
    }
  }

  /** Throws unless every application's queue is a leaf under these settings too. */
  void requireQueues(Settings next) throws IOException {
    Set<String> leaves = next.leafPaths();
    for (FrugalApp app : all()) {
      if (app.isAccepted() && !leaves.contains(app.queueName())) {
        throw new IOException(
            String.format(
                "%s runs in %s, which the new settings remove or divide. Stop that queue and let"
                    + " its applications end first.",
                app.id, app.queueName()));
      }
    }
  }

  void describe() {
    for (FrugalApp app : all()) {
      // A new engine announces the waits that it finds, and knows of none that ended meanwhile.
      app.setReason("");
      if (!app.isBarred()) {
        events.appAdded(app);
      }
    }
  }

  private void forget(FrugalApp app) {
    byId.remove(app.id);
    byNumber.remove(app.number);
  }

  private void dispatch(Event<?> event) {
    context.getDispatcher().getEventHandler().handle(event);
  }
}

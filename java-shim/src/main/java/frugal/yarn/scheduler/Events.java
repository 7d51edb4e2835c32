package frugal.yarn.scheduler;

import frugal.jni.Batch;
import frugal.jni.Native;
import frugal.yarn.queue.Partition;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** What the engine has yet to be told: a record for each change to Hadoop's objects. */
public final class Events {
  private static final int CLOCK = 1;
  private static final int PARTITION_DECLARED = 2;
  private static final int NODE_ADDED = 3;
  private static final int NODE_CHANGED = 4;
  private static final int NODE_HEARTBEAT = 5;
  private static final int NODE_REMOVED = 6;
  private static final int APP_ADDED = 7;
  private static final int APP_PRIORITISED = 8;
  private static final int APP_HEARTBEAT = 9;
  private static final int ATTEMPT_ENDED = 10;
  private static final int APP_REMOVED = 11;
  private static final int ASKED = 12;
  private static final int ASKED_AT = 13;
  private static final int BLACKLISTED = 14;
  private static final int CONTAINER_RECOVERED = 15;
  private static final int CONTAINER_ENDED = 16;
  private static final int CONTAINER_VACATED = 17;
  private static final int RECOVERY = 18;
  private static final int PANIC = 19;
  private static final int NODE_PROBED = 20;
  private static final int APP_MOVED = 21;
  private static final int REQUEUED = 22;
  private static final int NODE_DESCRIBED = 23;
  private static final int NODES_AILING = 24;
  private static final int CONSTRAINED = 25;
  private static final int CONTAINER_TAGGED = 26;
  private static final int APP_SUCCEEDED = 27;

  /** How a container ended. */
  public enum Outcome {
    SUCCEEDED(0),
    FAILED(1),
    INTERRUPTED(2);

    private final int code;

    Outcome(int code) {
      this.code = code;
    }
  }

  final Batch batch = new Batch();
  private final long originMs = Time.monotonicNow() - Time.now();

  /** The engine's time: milliseconds since 1970, on a clock that never steps once it has begun. */
  long now() {
    return Time.monotonicNow() - originMs;
  }

  /**
   * Dates the events that follow, by {@link Time#monotonicNow}. Undated ones are of the present.
   */
  void at(long monotonicMs) {
    batch.put(CLOCK).put(monotonicMs - originMs);
  }

  void atOrigin() {
    at(originMs);
  }

  void partitionDeclared(Partition partition) {
    batch
        .put(PARTITION_DECLARED)
        .put(partition.number)
        .text(partition.name)
        .flag(partition.exclusive);
  }

  void nodeAdded(FrugalNode node) {
    batch.put(NODE_ADDED).put(node.number).text(node.getNodeID().toString());
    batch.place(node.getNodeName()).place(node.getRackName());
    batch.put(node.partition.number).resources(node.getTotalResource());
  }

  void nodeChanged(FrugalNode node) {
    batch.put(NODE_CHANGED).put(node.number).put(node.partition.number);
    batch.resources(node.getTotalResource());
  }

  void nodeHeartbeat(FrugalNode node) {
    batch.put(NODE_HEARTBEAT).put(node.number).flag(node.isDraining()).put(node.busyMilliVcores());
  }

  void nodeProbed(FrugalNode node) {
    batch.put(NODE_PROBED).put(node.number).text(node.hardware);
  }

  void nodeDescribed(FrugalNode node) {
    batch.put(NODE_DESCRIBED).put(node.number).pairs(node.attributes);
  }

  void nodesAiling(Map<String, String> reports) {
    batch.put(NODES_AILING).pairs(reports);
  }

  void nodeRemoved(FrugalNode node) {
    batch.put(NODE_REMOVED).put(node.number);
  }

  void appAdded(FrugalApp app) {
    batch.put(APP_ADDED).put(app.number).text(app.id.toString()).text(app.name).text(app.user);
    batch.text(app.queueName()).text(app.type).texts(app.tags);
    batch.put(Math.max(0, app.rmApp.getSubmitTime())).flag(isRestartable(app.rmApp));
    batch.put(app.priority.getPriority()).flag(app.recovered || app.isAccepted());
  }

  /** Whether this is its first attempt, and Hadoop would start another if it were preempted. */
  private static boolean isRestartable(RMApp app) {
    return app.getMaxAppAttempts() > 1
        && app.getAppAttempts().size() <= 1
        && !app.getApplicationSubmissionContext().getUnmanagedAM();
  }

  void appPrioritised(FrugalApp app) {
    if (begin(APP_PRIORITISED, app)) {
      batch.put(app.priority.getPriority());
    }
  }

  /** The application's queue is already the new one. */
  void appMoved(FrugalApp app) {
    if (begin(APP_MOVED, app)) {
      batch.text(app.queueName());
    }
  }

  void appHeartbeat(FrugalApp app) {
    begin(APP_HEARTBEAT, app);
  }

  void attemptEnded(FrugalApp app) {
    begin(ATTEMPT_ENDED, app);
  }

  void appSucceeded(FrugalApp app, long atMs) {
    if (app != null && begin(APP_SUCCEEDED, app)) {
      batch.put(atMs);
    }
  }

  void appRemoved(FrugalApp app) {
    begin(APP_REMOVED, app);
  }

  /** The {@code *} row of an ask. */
  void asked(FrugalAttempt attempt, ResourceRequest row, Partition partition) {
    if (begin(ASKED, attempt.app)) {
      batch.key(row.getPriority(), row.getAllocationRequestId());
      batch.put(row.getNumContainers()).resources(row.getCapability()).put(partition.number);
      batch.flag(row.getRelaxLocality()).flag(attempt.isWaitingForAMContainer());
    }
  }

  /** A host's or a rack's row of an ask. */
  void askedAt(FrugalApp app, ResourceRequest row) {
    if (begin(ASKED_AT, app)) {
      batch.key(row.getPriority(), row.getAllocationRequestId()).place(row.getResourceName());
      batch.put(row.getNumContainers()).flag(row.getRelaxLocality());
    }
  }

  /** The terms are JSON. */
  void constrained(FrugalApp app, SchedulerRequestKey key, String terms) {
    if (begin(CONSTRAINED, app)) {
      batch.key(key.getPriority(), key.getAllocationRequestId()).text(terms);
    }
  }

  void blacklisted(FrugalApp app, Set<String> places) {
    if (begin(BLACKLISTED, app)) {
      batch.put(places.size());
      places.forEach(batch::place);
    }
  }

  void containerRecovered(FrugalNode node, Booking booking) {
    Container container = booking.container.getContainer();
    batch.put(CONTAINER_RECOVERED).put(booking.number).put(node.number);
    batch
        .resources(container.getResource())
        .put(booking.isOwned() ? booking.app.number : Native.NONE);
    batch.key(container.getPriority(), container.getAllocationRequestId()).flag(booking.master);
    batch.flag(booking.isLoan());
    if (!booking.tags().isEmpty()) {
      batch.put(CONTAINER_TAGGED).put(booking.number).put(booking.app.number).texts(booking.tags());
    }
  }

  void containerEnded(long container, Outcome outcome) {
    batch.put(CONTAINER_ENDED).put(container).put(outcome.code);
  }

  void containerVacated(long container) {
    batch.put(CONTAINER_VACATED).put(container);
  }

  void requeued(String settings) {
    batch.put(REQUEUED).text(settings);
  }

  void recovery(boolean recovering) {
    batch.put(RECOVERY).flag(recovering);
  }

  public void panic(FrugalApp blamed) {
    batch.put(PANIC).put(blamed == null ? Native.NONE : blamed.number);
  }

  /** Starts a record about an application, unless that one is being kept from the engine. */
  private boolean begin(int tag, FrugalApp app) {
    if (app.isBarred()) {
      return false;
    }
    batch.put(tag).put(app.number);
    return true;
  }
}

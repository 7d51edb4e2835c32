package frugal.yarn.scheduler;

import frugal.jni.Batch;
import frugal.jni.Wire;
import frugal.jni.Wire.EventTag;
import frugal.jni.Wire.OutcomeCode;
import frugal.yarn.queue.Partition;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** What the engine has yet to be told: a record for each change to Hadoop's objects. */
public final class Events {

  /** How a container ended. */
  public enum Outcome {
    SUCCEEDED(OutcomeCode.SUCCEEDED),
    FAILED(OutcomeCode.FAILED),
    INTERRUPTED(OutcomeCode.INTERRUPTED);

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
    batch.put(EventTag.CLOCK).put(monotonicMs - originMs);
  }

  void atOrigin() {
    at(originMs);
  }

  void partitionDeclared(Partition partition) {
    batch
        .put(EventTag.PARTITION_DECLARED)
        .put(partition.number)
        .text(partition.name)
        .flag(partition.exclusive);
  }

  void nodeAdded(FrugalNode node) {
    batch.put(EventTag.NODE_ADDED).put(node.number).text(node.getNodeID().toString());
    batch.place(node.getNodeName()).place(node.getRackName());
    batch.put(node.partition.number).resources(node.getTotalResource());
  }

  void nodeChanged(FrugalNode node) {
    batch.put(EventTag.NODE_CHANGED).put(node.number).put(node.partition.number);
    batch.resources(node.getTotalResource());
  }

  void nodeHeartbeat(FrugalNode node) {
    batch
        .put(EventTag.NODE_HEARTBEAT)
        .put(node.number)
        .flag(node.isDraining())
        .put(node.busyMilliVcores());
  }

  void nodeProbed(FrugalNode node) {
    batch.put(EventTag.NODE_PROBED).put(node.number).text(node.hardware);
  }

  void sizePosted(FrugalNode node, String hardware, int origin) {
    batch.put(EventTag.SIZE_POSTED).put(node.number).text(hardware);
    registration(node, origin);
  }

  void sizeRegistered(FrugalNode node, int origin) {
    batch.put(EventTag.SIZE_REGISTERED).put(node.number);
    registration(node, origin);
  }

  private void registration(FrugalNode node, int origin) {
    Resource size = node.getRMNode().getTotalCapability();
    batch
        .put(Math.max(0, size.getMemorySize()))
        .put(Math.max(0, size.getVirtualCores()))
        .put(origin);
  }

  void sizeAsked(FrugalApp app, Partition partition, long mb) {
    if (begin(EventTag.SIZE_ASKED, app)) {
      batch.put(partition.number).put(mb);
    }
  }

  void nodeDescribed(FrugalNode node) {
    batch.put(EventTag.NODE_DESCRIBED).put(node.number).pairs(node.attributes);
  }

  void nodesAiling(Map<String, String> reports) {
    batch.put(EventTag.NODES_AILING).pairs(reports);
  }

  void nodeRemoved(FrugalNode node) {
    batch.put(EventTag.NODE_REMOVED).put(node.number);
  }

  void appAdded(FrugalApp app) {
    batch
        .put(EventTag.APP_ADDED)
        .put(app.number)
        .text(app.id.toString())
        .text(app.name)
        .text(app.user);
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
    if (begin(EventTag.APP_PRIORITISED, app)) {
      batch.put(app.priority.getPriority());
    }
  }

  /** The application's queue is already the new one. */
  void appMoved(FrugalApp app) {
    if (begin(EventTag.APP_MOVED, app)) {
      batch.text(app.queueName());
    }
  }

  void appHeartbeat(FrugalApp app) {
    begin(EventTag.APP_HEARTBEAT, app);
  }

  void attemptEnded(FrugalApp app) {
    begin(EventTag.ATTEMPT_ENDED, app);
  }

  void appSucceeded(FrugalApp app, long atMs) {
    if (app != null && begin(EventTag.APP_SUCCEEDED, app)) {
      batch.put(atMs);
    }
  }

  void appRemoved(FrugalApp app) {
    begin(EventTag.APP_REMOVED, app);
  }

  /** The {@code *} row of an ask. */
  void asked(FrugalAttempt attempt, ResourceRequest row, Partition partition) {
    if (begin(EventTag.ASKED, attempt.app)) {
      batch.key(row.getPriority(), row.getAllocationRequestId());
      batch.put(row.getNumContainers()).resources(row.getCapability()).put(partition.number);
      batch.flag(row.getRelaxLocality()).flag(attempt.isWaitingForAMContainer());
    }
  }

  /** A host's or a rack's row of an ask. */
  void askedAt(FrugalApp app, ResourceRequest row) {
    if (begin(EventTag.ASKED_AT, app)) {
      batch.key(row.getPriority(), row.getAllocationRequestId()).place(row.getResourceName());
      batch.put(row.getNumContainers()).flag(row.getRelaxLocality());
    }
  }

  /** The terms are JSON. */
  void constrained(FrugalApp app, SchedulerRequestKey key, String terms) {
    if (begin(EventTag.CONSTRAINED, app)) {
      batch.key(key.getPriority(), key.getAllocationRequestId()).text(terms);
    }
  }

  void blacklisted(FrugalApp app, Set<String> places) {
    if (begin(EventTag.BLACKLISTED, app)) {
      batch.put(places.size());
      places.forEach(batch::place);
    }
  }

  void containerRecovered(FrugalNode node, Booking booking) {
    Container container = booking.container.getContainer();
    batch.put(EventTag.CONTAINER_RECOVERED).put(booking.number).put(node.number);
    batch
        .resources(container.getResource())
        .put(booking.isOwned() ? booking.app.number : Wire.NONE);
    batch.key(container.getPriority(), container.getAllocationRequestId()).flag(booking.master);
    batch.flag(booking.isLoan());
    if (!booking.tags().isEmpty()) {
      batch
          .put(EventTag.CONTAINER_TAGGED)
          .put(booking.number)
          .put(booking.app.number)
          .texts(booking.tags());
    }
  }

  void containerEnded(long container, Outcome outcome) {
    batch.put(EventTag.CONTAINER_ENDED).put(container).put(outcome.code);
  }

  void containerVacated(long container) {
    batch.put(EventTag.CONTAINER_VACATED).put(container);
  }

  void requeued(String settings) {
    batch.put(EventTag.REQUEUED).text(settings);
  }

  void recovery(boolean recovering) {
    batch.put(EventTag.RECOVERY).flag(recovering);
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

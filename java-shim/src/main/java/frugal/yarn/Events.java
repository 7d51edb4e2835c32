package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** What the engine has yet to be told, in the layout that {@code wire/batch.rs} reads. */
final class Events {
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

  /** A rebuild's batch describes the whole cluster. A buffer that grew beyond this is not kept. */
  private static final int KEPT_WORDS = 1 << 14;

  /** How a container ended. */
  enum Outcome {
    SUCCEEDED(0),
    FAILED(1),
    INTERRUPTED(2);

    private final int code;

    Outcome(int code) {
      this.code = code;
    }
  }

  final int resourceTypes = ResourceUtils.getNumberOfCountableResourceTypes();
  private final long originMs = Time.monotonicNow() - Time.now();
  private long[] words = new long[KEPT_WORDS];
  private int length;

  /** The engine's time: milliseconds since 1970, on a clock that never steps once it has begun. */
  long now() {
    return Time.monotonicNow() - originMs;
  }

  long[] words() {
    return words;
  }

  int length() {
    return length;
  }

  void clear() {
    length = 0;
    if (words.length > KEPT_WORDS) {
      words = new long[KEPT_WORDS];
    }
  }

  /**
   * Dates the events that follow, by {@link Time#monotonicNow}. Undated ones are of the present.
   */
  void at(long monotonicMs) {
    put(CLOCK).put(monotonicMs - originMs);
  }

  void atOrigin() {
    at(originMs);
  }

  void partitionDeclared(Partition partition) {
    put(PARTITION_DECLARED).put(partition.number).text(partition.name).flag(partition.exclusive);
  }

  void nodeAdded(FrugalNode node) {
    put(NODE_ADDED).put(node.number).text(node.getNodeID().toString());
    place(node.getNodeName()).place(node.getRackName());
    put(node.partition.number).resources(node.getTotalResource());
  }

  void nodeChanged(FrugalNode node) {
    put(NODE_CHANGED).put(node.number).put(node.partition.number);
    resources(node.getTotalResource());
  }

  void nodeHeartbeat(FrugalNode node) {
    put(NODE_HEARTBEAT).put(node.number).flag(node.isDraining()).put(node.busyMilliVcores());
  }

  void nodeProbed(FrugalNode node) {
    put(NODE_PROBED).put(node.number).text(node.hardware);
  }

  void nodeDescribed(FrugalNode node) {
    put(NODE_DESCRIBED).put(node.number).pairs(node.attributes);
  }

  void nodesAiling(Map<String, String> reports) {
    put(NODES_AILING).pairs(reports);
  }

  void nodeRemoved(FrugalNode node) {
    put(NODE_REMOVED).put(node.number);
  }

  void appAdded(FrugalApp app) {
    put(APP_ADDED).put(app.number).text(app.id.toString()).text(app.name).text(app.user);
    text(app.queueName()).text(app.type).texts(app.tags);
    put(Math.max(0, app.rmApp.getSubmitTime())).flag(isRestartable(app.rmApp));
    put(app.priority.getPriority()).flag(app.recovered || app.isAccepted());
  }

  /** Whether this is its first attempt, and Hadoop would start another if it were preempted. */
  private static boolean isRestartable(RMApp app) {
    return app.getMaxAppAttempts() > 1
        && app.getAppAttempts().size() <= 1
        && !app.getApplicationSubmissionContext().getUnmanagedAM();
  }

  void appPrioritised(FrugalApp app) {
    if (begin(APP_PRIORITISED, app)) {
      put(app.priority.getPriority());
    }
  }

  /** The application's queue is already the new one. */
  void appMoved(FrugalApp app) {
    if (begin(APP_MOVED, app)) {
      text(app.queueName());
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
      put(atMs);
    }
  }

  void appRemoved(FrugalApp app) {
    begin(APP_REMOVED, app);
  }

  /** The {@code *} row of an ask. */
  void asked(FrugalAttempt attempt, ResourceRequest row, Partition partition) {
    if (begin(ASKED, attempt.app)) {
      key(row.getPriority(), row.getAllocationRequestId());
      put(row.getNumContainers()).resources(row.getCapability()).put(partition.number);
      flag(row.getRelaxLocality()).flag(attempt.isWaitingForAMContainer());
    }
  }

  /** A host's or a rack's row of an ask. */
  void askedAt(FrugalApp app, ResourceRequest row) {
    if (begin(ASKED_AT, app)) {
      key(row.getPriority(), row.getAllocationRequestId()).place(row.getResourceName());
      put(row.getNumContainers()).flag(row.getRelaxLocality());
    }
  }

  /** The terms are JSON. */
  void constrained(FrugalApp app, SchedulerRequestKey key, String terms) {
    if (begin(CONSTRAINED, app)) {
      key(key.getPriority(), key.getAllocationRequestId()).text(terms);
    }
  }

  void blacklisted(FrugalApp app, Set<String> places) {
    if (begin(BLACKLISTED, app)) {
      put(places.size());
      places.forEach(this::place);
    }
  }

  void containerRecovered(FrugalNode node, Booking booking) {
    Container container = booking.container.getContainer();
    put(CONTAINER_RECOVERED).put(booking.number).put(node.number);
    resources(container.getResource()).put(booking.isOwned() ? booking.app.number : Native.NONE);
    key(container.getPriority(), container.getAllocationRequestId()).flag(booking.master);
    flag(booking.isLoan());
    if (!booking.tags().isEmpty()) {
      put(CONTAINER_TAGGED).put(booking.number).put(booking.app.number).texts(booking.tags());
    }
  }

  void containerEnded(long container, Outcome outcome) {
    put(CONTAINER_ENDED).put(container).put(outcome.code);
  }

  void containerVacated(long container) {
    put(CONTAINER_VACATED).put(container);
  }

  void requeued(Settings settings) {
    put(REQUEUED).text(settings.facts);
  }

  void recovery(boolean recovering) {
    put(RECOVERY).flag(recovering);
  }

  void panic(FrugalApp blamed) {
    put(PANIC).put(blamed == null ? Native.NONE : blamed.number);
  }

  /** Starts a record about an application, unless that one is being kept from the engine. */
  private boolean begin(int tag, FrugalApp app) {
    if (app.isBarred()) {
      return false;
    }
    put(tag).put(app.number);
    return true;
  }

  private Events put(long word) {
    if (length == words.length) {
      words = Arrays.copyOf(words, 2 * length);
    }
    words[length++] = word;
    return this;
  }

  private Events flag(boolean flag) {
    return put(flag ? 1 : 0);
  }

  private Events key(Priority priority, long request) {
    return put(priority.getPriority()).put(request);
  }

  private Events resources(Resource resource) {
    for (int type = 0; type < resourceTypes; type++) {
      put(resource.getResourceInformation(type).getValue());
    }
    return this;
  }

  /** Never 0, which stands for {@code *}. */
  private Events place(String name) {
    return put(Hashing.farmHashFingerprint64().hashString(name, UTF_8).asLong() | 1);
  }

  private void texts(Set<String> texts) {
    put(texts.size());
    texts.forEach(this::text);
  }

  private void pairs(Map<String, String> pairs) {
    put(pairs.size());
    pairs.forEach((key, value) -> text(key).text(value));
  }

  private Events text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    put(bytes.length);
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + Long.BYTES - 1));
    padded.order(ByteOrder.LITTLE_ENDIAN);
    while (padded.remaining() >= Long.BYTES) {
      put(padded.getLong());
    }
    return this;
  }
}

package frugal.yarn.scheduler;

import frugal.jni.Engine;
import frugal.jni.EngineException;
import frugal.jni.Survey;
import frugal.yarn.conf.CurrentSettings;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.util.Time;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reports that grow with the cluster, for any thread. Each is gathered in slices of bounded
 * work, and only those hold the scheduler's lock.
 */
public final class Reports {
  private static final Logger LOG = LoggerFactory.getLogger(Reports.class);

  /** An audit is kept for so many times as long as it took, and at least for so long. */
  private static final long AUDIT_KEPT_TIMES = 50;

  private static final long AUDIT_KEPT_MS = 5000;

  /** A report starts again if the engine is replaced before it is complete. */
  private static final int TRIES = 3;

  private final EngineService engine;
  private final Lock readLock;
  private final Cluster cluster;
  private final CurrentSettings settings;
  private List<String> recentAudit;
  private long nextAuditMs = Long.MIN_VALUE;

  /** {@code readLock} is the other side of the lock that the engine's service takes. */
  public Reports(EngineService engine, Lock readLock, Cluster cluster, CurrentSettings settings) {
    this.engine = engine;
    this.readLock = readLock;
    this.cluster = cluster;
    this.settings = settings;
  }

  /** The JSON of one of the topics in {@code survey.rs}, or null while there is no engine. */
  public String get(String topic) {
    return get(topic, "");
  }

  /** The same for a topic that is about one application. */
  public String get(String topic, String subject) {
    for (int tries = 0; tries < TRIES; tries++) {
      try (Survey survey = new Survey(topic, subject)) {
        if (inSlices(it -> it.gather(survey))) {
          return survey.take();
        }
      } catch (EngineException e) {
        LOG.error("Frugal's engine cannot report on {}: {}", topic, e.getMessage());
        break;
      }
    }
    return null;
  }

  /** A line for each fault in the engine's accounts, or difference from Hadoop's objects. */
  public List<String> audit() {
    for (int tries = 0; tries < TRIES; tries++) {
      try (Survey survey = new Survey("audit", "")) {
        Audit audit = new Audit(cluster, settings.get(), survey);
        if (inSlices(audit::checkSlice)) {
          return audit.problems();
        }
      } catch (EngineException e) {
        return Collections.singletonList("The engine cannot show its books: " + e.getMessage());
      }
    }
    return Collections.singletonList("There is no engine: it is stopped, or awaits a rebuild");
  }

  /** An audit visits every container, so callers share one for a while. */
  public synchronized List<String> recentAudit() {
    long startMs = Time.monotonicNow();
    if (startMs >= nextAuditMs) {
      recentAudit = audit();
      long tookMs = Time.monotonicNow() - startMs;
      nextAuditMs = startMs + Math.max(AUDIT_KEPT_MS, AUDIT_KEPT_TIMES * tookMs);
    }
    return recentAudit;
  }

  /** Repeats a slice until it says that it was the last. False if the engine goes before that. */
  private boolean inSlices(EngineService.Reader<Boolean> slice) throws EngineException {
    Engine[] first = new Engine[1];
    while (true) {
      Boolean isLast =
          engine.read(
              present -> {
                first[0] = first[0] == null ? present : first[0];
                return present == first[0] ? slice.read(present) : null;
              });
      if (isLast == null || isLast) {
        return isLast != null;
      }
      giveWay();
    }
  }

  /** A writer would barge ahead of those that wait for the lock. A reader queues behind them. */
  @SuppressWarnings("LockNotBeforeTry")
  private void giveWay() {
    readLock.lock();
    readLock.unlock();
  }
}

package frugal.yarn.scheduler;

import frugal.jni.Decisions;
import frugal.jni.Engine;
import frugal.jni.EngineException;
import frugal.jni.NativeEngine;
import frugal.jni.Wire;
import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantReadWriteLock.WriteLock;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueInvalidException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an engine in step with Hadoop's objects: one crossing after each change, a wake-up when the
 * engine asks for one, and a new engine when it fails. Its methods take the scheduler's lock.
 */
public final class EngineService extends AbstractService {
  private static final Logger LOG = LoggerFactory.getLogger(EngineService.class);

  /** So many rebuilds may come at once. After those, one may come in each heartbeat interval. */
  public static final int REBUILD_BURST = 8;

  /** What the engine has cost since the start. */
  public static final class Effort {
    public long calls;
    public long nanos;
    public int rebuilds;

    /** Since the last reading. */
    public long longestNanos;
  }

  private final WriteLock lock;
  private final Condition alarm;
  private final RMContext context;
  private final Cluster cluster;
  private final Events events;
  private final CurrentSettings settings;
  private final WaitingCalls waitingCalls = new WaitingCalls();

  /** Gives each new engine what the last one learned. */
  private final Consumer<Engine> teacher;

  /** Null from a failure until the rebuild. Hadoop's objects stay current meanwhile. */
  private Engine engine;

  private boolean started;
  private boolean stopped;
  private boolean recovering = true;
  private Effort effort = new Effort();
  private long nextRebuildMs = Long.MIN_VALUE;
  private long wakeMs = Long.MAX_VALUE;
  private long timerSleepsUntilMs = Long.MAX_VALUE;

  public EngineService(
      WriteLock lock,
      RMContext context,
      CurrentSettings settings,
      Cluster cluster,
      Consumer<Engine> teacher) {
    super("Frugal engine");
    this.lock = lock;
    this.alarm = lock.newCondition();
    this.context = context;
    this.cluster = cluster;
    this.events = cluster.events;
    this.settings = settings;
    this.teacher = teacher;
  }

  @Override
  protected void serviceInit(Configuration conf) throws EngineException {
    replaceEngine();
  }

  @Override
  protected void serviceStart() {
    change(() -> started = true);
    Thread timer = new Thread(this::keepTime, "Frugal timer");
    timer.setDaemon(true);
    timer.start();
  }

  @Override
  protected void serviceStop() {
    change(
        () -> {
          stopped = true;
          discardEngine();
          alarm.signalAll();
        });
    cluster.log.close();
    cluster.queues.close();
  }

  /** For Hadoop's events, which must not throw, since that would end the ResourceManager. */
  void handle(Runnable event) {
    waitingCalls.handle(() -> apply(event, null));
  }

  /** For any other change whose caller need not hear of a fault. */
  public void change(Runnable change) {
    apply(change, null);
  }

  /** For a caller that must hear if its change was not finished. */
  public void changeOrThrow(Runnable change) throws YarnException {
    changeOrThrow(change, null);
  }

  /** The same, and gives the attempt its headroom. */
  void changeOrThrow(Runnable change, FrugalAttempt asker) throws YarnException {
    Throwable fault =
        asker == null ? apply(change, null) : waitingCalls.make(() -> apply(change, asker));
    if (fault != null) {
      throw new YarnException("Frugal could not finish this change: " + fault, fault);
    }
  }

  /**
   * Changes Hadoop's objects, tells the engine, and applies its decisions. A change made within
   * another shares its crossing.
   *
   * @param asker the attempt whose headroom is wanted, or null
   * @return what the change threw, or null
   */
  private Throwable apply(Runnable change, FrugalAttempt asker) {
    Throwable fault = null;
    lock.lock();
    try {
      try {
        change.run();
      } catch (QueueInvalidException failFast) {
        throw failFast; // The operator wants this to stop the recovery.
      } catch (Throwable thrown) {
        // The engine may have been told only half of what happened.
        LOG.error("Frugal could not finish a change, and will rebuild its engine", thrown);
        discardEngine();
        fault = thrown;
      }
      if (lock.getHoldCount() == 1) {
        settle(asker);
      }
      return fault;
    } finally {
      lock.unlock();
    }
  }

  /** Goes on under other settings, unless an application would lose its queue. */
  void reconfigure(Settings next) throws IOException {
    lock.lock();
    try {
      cluster.applications.requireQueues(next);
      cluster.queues.configure(next);
      settings.replace(next);
      discardEngine();
      settle(null);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Goes on under settings that differ only in their queues, with the same engine. It may be called
   * within a change.
   */
  void requeue(Settings next) throws IOException {
    try {
      changeOrThrow(
          () -> {
            cluster.queues.configure(next);
            settings.replace(next);
            events.requeued(next.facts);
          });
    } catch (YarnException fault) {
      throw new IOException(fault.getMessage(), fault);
    }
  }

  /** The engine's report on a topic, or null if it cannot give one now. Both texts are JSON. */
  public String report(String topic, String request) {
    try {
      return ask(topic, request);
    } catch (EngineException e) {
      LOG.error("Frugal's engine cannot report on {}: {}", topic, e.getMessage());
      return null;
    }
  }

  /** The same for a request from outside, which the engine may refuse. */
  String ask(String topic, String request) throws EngineException {
    return read(it -> it.report(topic, request));
  }

  interface Reader<T> {
    T read(Engine engine) throws EngineException;
  }

  /** Runs a reader under the lock, once the engine is up to date. Null while there is none. */
  <T> T read(Reader<T> reader) throws EngineException {
    lock.lock();
    try {
      settle(null);
      return engine == null ? null : reader.read(engine);
    } finally {
      lock.unlock();
    }
  }

  /** How often the engine was rebuilt, after a failure or for new cluster-wide settings. */
  public int rebuilds() {
    lock.lock();
    try {
      return effort.rebuilds;
    } finally {
      lock.unlock();
    }
  }

  public Effort takeEffort() {
    lock.lock();
    try {
      Effort taken = effort;
      effort = new Effort();
      effort.calls = taken.calls;
      effort.nanos = taken.nanos;
      effort.rebuilds = taken.rebuilds;
      return taken;
    } finally {
      lock.unlock();
    }
  }

  private void settle(FrugalAttempt asker) {
    while (engine != null || mayRebuild()) {
      try {
        if (engine == null) {
          effort.rebuilds++;
          replaceEngine();
          LOG.info("Frugal rebuilt its engine from the ResourceManager's records");
        }
        cross(asker);
        return;
      } catch (EngineException panic) {
        LOG.error("Frugal's engine failed, and will be rebuilt: {}", panic.getMessage());
        int suspect = engine == null ? Wire.NONE : engine.suspect();
        discardEngine();
        change(() -> cluster.applications.blame(suspect, panic.getMessage()));
      } catch (Throwable fault) {
        LOG.error("Frugal could not apply a decision, and will rebuild its engine", fault);
        discardEngine();
      }
    }
    events.batch.clear();
    wakeAt(nextRebuildMs);
  }

  private void cross(FrugalAttempt asker) throws EngineException {
    // Asked before the start, Hadoop would say "ready" and then keep to that answer.
    if (recovering && started && isRecovered()) {
      recovering = false;
      events.recovery(false);
    }
    cluster.unhealthyNodes.review(settings.get().config.heartbeat);
    boolean wantsHeadroom = asker != null && !asker.isStopped() && !asker.app.isBarred();
    long start = System.nanoTime();
    Decisions answer =
        engine.step(events.now(), events.batch, wantsHeadroom ? asker.app.number : Wire.NONE);
    long nanos = System.nanoTime() - start;
    effort.calls++;
    effort.nanos += nanos;
    effort.longestNanos = Math.max(effort.longestNanos, nanos);
    if (wantsHeadroom) {
      asker.setHeadroom(answer.headroom());
    }
    cluster.apply(answer);
    wakeAt(answer.nextWake());
  }

  private boolean isRecovered() {
    return !context.isWorkPreservingRecoveryEnabled()
        || context.isSchedulerReadyForAllocatingContainers();
  }

  /** Rations rebuilds, so that a fault which keeps coming back cannot occupy the lock. */
  private boolean mayRebuild() {
    long now = events.now();
    if (stopped || now < nextRebuildMs) {
      return false;
    }
    long interval = Math.max(1, settings.get().config.heartbeat);
    nextRebuildMs = Math.max(nextRebuildMs, now - (REBUILD_BURST - 1) * interval) + interval;
    return true;
  }

  private void replaceEngine() throws EngineException {
    engine = new NativeEngine(settings.get().facts);
    cluster.log.writeTo(settings.get().config.containerLog);
    events.batch.clear();
    cluster.describe();
    events.recovery(recovering);
    teacher.accept(engine);
  }

  private void discardEngine() {
    if (engine != null) {
      engine.close();
      engine = null;
    }
  }

  private void wakeAt(long ms) {
    if (ms < timerSleepsUntilMs) {
      alarm.signalAll();
    }
    wakeMs = ms;
  }

  private void keepTime() {
    lock.lock();
    try {
      while (!stopped) {
        if (events.now() >= wakeMs) {
          settle(null);
        }
        timerSleepsUntilMs = wakeMs;
        // Waiting frees the lock, so wait a little even if the engine wants the next turn at once.
        alarm.await(Math.max(1, wakeMs - events.now()), TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      LOG.warn("Frugal's timer was interrupted; only events will wake the engine now");
    } finally {
      lock.unlock();
    }
  }
}

package frugal.yarn.scheduler;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import frugal.jni.Json;
import frugal.yarn.conf.ConfigurationSnapshot;
import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.QueueResolver;
import frugal.yarn.conf.Settings;
import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.Queues;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.stream.Collectors;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.ThreadFactoryBuilder;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes to the queues of a running cluster: new settings, queues on demand, and moves. */
public final class QueueKeeper extends AbstractService {
  private static final Logger LOG = LoggerFactory.getLogger(QueueKeeper.class);

  /** With the shipped heartbeat, as often as the Fair Scheduler looks at its file. */
  private static final int HEARTBEATS_BETWEEN_ROUNDS = 10;

  private final Lock lock;
  private final CurrentSettings current;
  private final Queues queues;
  private final Applications applications;
  private final EngineService engine;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("Frugal queues").setDaemon(true).build());

  /** Why the Fair file was last turned down, so that each cause is logged once. */
  private String lastFault;

  public QueueKeeper(
      Lock lock,
      CurrentSettings current,
      Queues queues,
      Applications applications,
      EngineService engine) {
    super("Frugal queues");
    this.lock = lock;
    this.current = current;
    this.queues = queues;
    this.applications = applications;
    this.engine = engine;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A round catches what it throws.
  protected void serviceStart() {
    long ms = HEARTBEATS_BETWEEN_ROUNDS * current.get().config.heartbeat;
    timer.scheduleWithFixedDelay(this::doRound, ms, ms, TimeUnit.MILLISECONDS);
  }

  @Override
  protected void serviceStop() {
    timer.shutdownNow();
  }

  /** Applies new settings whole, or throws and changes nothing. */
  public synchronized void refresh(ConfigurationSnapshot fresh) throws IOException {
    lock.lock();
    try {
      Settings next = validated(fresh);
      if (!next.facts.equals(current.get().facts)) {
        apply(next);
        LOG.info("Frugal applied the new settings");
      }
    } finally {
      unlock();
    }
  }

  /** Throws what {@link #refresh} would, and changes nothing. */
  public void validate(ConfigurationSnapshot fresh) throws IOException {
    lock.lock();
    try {
      validated(fresh);
    } finally {
      unlock();
    }
  }

  private Settings validated(ConfigurationSnapshot fresh) throws IOException {
    Settings old = current.get();
    Set<String> kept = old.createdPaths();
    if (old.config.format == Settings.Format.FAIR) {
      // A queue that leaves the Fair file lives on while it is in use.
      kept.addAll(queuesInUse());
    }
    Settings next = new Settings(fresh, kept);
    String before = old.origin();
    String after = next.origin();
    boolean losesItsFile =
        old.config.format == Settings.Format.FAIR
            && old.source.fairFile != null
            && fresh.fairFile == null;
    // A standby may change its format, but it opens a store only once.
    boolean isSettled =
        isInState(STATE.STARTED) || old.config.store != null || next.config.store != null;
    if (isSettled
        && (next.config.format != old.config.format || (losesItsFile && !after.equals(before)))) {
      throw new IOException(
          String.format(
              "The queues come from %s, and would come from %s. That takes a restart.",
              before, after));
    }
    applications.requireQueues(next);
    return next;
  }

  private void apply(Settings next) throws IOException {
    if (next.differsOnlyInQueuesFrom(current.get())) {
      engine.requeue(next);
    } else {
      engine.reconfigure(next);
    }
  }

  /** The engine hears of a change only when the outermost hold of the lock ends in its service. */
  private void unlock() {
    lock.unlock();
    engine.change(() -> {});
  }

  /**
   * The path of the leaf for a new application, which is created if need be. The caller has the
   * lock.
   *
   * @param placed where the placement rules would put it, or null
   */
  String leafFor(FrugalApp app, ApplicationPlacementContext placed)
      throws YarnException, IOException {
    String name = app.queueName();
    FrugalQueue known = queues.find(name);
    if (known != null && known.config().isLeaf) {
      return known.getQueueName();
    }
    // The Capacity Scheduler may have stored only the last part of a created queue's path.
    if (app.recovered && placed != null && placed.getFullQueuePath().endsWith("." + name)) {
      name = placed.getFullQueuePath();
    }
    Settings settings = current.get();
    String path = queues.resolver.leaf(name, app.recovered);
    if (queues.find(path) == null) {
      Set<String> created = settings.createdPaths();
      created.add(path);
      apply(new Settings(settings.source, created));
      LOG.info("Created the queue {}", path);
    }
    return path;
  }

  /** Follows the Fair file, as the Fair Scheduler does, and drops idle queues. */
  public synchronized void doRound() {
    try {
      dropIdleQueues();
      Settings settings = current.get();
      if (settings.config.format == Settings.Format.FAIR) {
        ConfigurationSnapshot fresh = new ConfigurationSnapshot(settings.source);
        if (!Objects.equals(fresh.fairFile, settings.source.fairFile)) {
          refresh(fresh);
        }
      }
      lastFault = null;
    } catch (IOException | RuntimeException | Error fault) {
      if (!fault.toString().equals(lastFault) && !timer.isShutdown()) {
        LOG.error("Frugal keeps the queues that it has: {}", fault.getMessage());
      }
      lastFault = fault.toString();
    }
  }

  private void dropIdleQueues() throws IOException {
    if (current.get().createdPaths().isEmpty()) {
      return;
    }
    lock.lock();
    try {
      Set<String> inUse = queuesInUse();
      Set<String> kept = current.get().createdPaths();
      if (kept.removeIf(path -> !inUse.contains(path) && hasExpired(queues.find(path)))) {
        apply(new Settings(current.get().source, kept));
      }
    } finally {
      unlock();
    }
  }

  private static boolean hasExpired(FrugalQueue queue) {
    Long limit = queue.config().idleLimit;
    return limit != null && Time.monotonicNow() - queue.usedAtMs >= limit;
  }

  private Set<String> queuesInUse() {
    return applications.all().stream().map(FrugalApp::queueName).collect(Collectors.toSet());
  }

  /** Throws unless the application may move to this queue now. */
  public void checkMove(ApplicationId id, String name) throws YarnException {
    lock.lock();
    try {
      FrugalApp app = applications.get(id);
      if (app == null || !app.isAccepted()) {
        throw new YarnException(id + " is not in the scheduler, so it cannot move");
      }
      String request = Json.GSON.toJson(Arrays.asList(app.number, String.valueOf(name)));
      String answer = engine.report("move", request);
      if (answer == null) {
        throw new YarnException(
            "Frugal cannot move " + id + " to " + escapeJava(name) + " just now");
      }
      Json.GSON.fromJson(answer, QueueResolver.Verdict.class).pathOrThrow();
    } finally {
      unlock();
    }
  }

  /** Returns the path of the application's new queue. */
  public String move(ApplicationId id, String name) throws YarnException {
    lock.lock();
    try {
      checkMove(id, name);
      FrugalQueue target = queues.find(name);
      engine.changeOrThrow(() -> applications.move(applications.get(id), target));
      return target.getQueueName();
    } finally {
      unlock();
    }
  }
}

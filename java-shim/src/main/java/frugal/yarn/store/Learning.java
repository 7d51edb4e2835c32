package frugal.yarn.store;

import com.google.gson.JsonObject;
import frugal.client.Heartbeat;
import frugal.jni.Engine;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.util.Daemon;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is learned: the engine's part and its history of ended jobs, which it carries to the next
 * engine, and what tuned jobs measured. All are JSON that only Rust reads. The files are read and
 * written on a thread of its own, so neither a slow nor a damaged one holds up the ResourceManager.
 */
public final class Learning extends AbstractService {
  private static final Logger LOG = LoggerFactory.getLogger(Learning.class);
  private static final String RESTORE = "restore";
  private static final String HISTORY = "history";
  private static final int SAVE_EVERY_HEARTBEATS = 30;
  private static final int LAST_SAVE_SECONDS = 5;

  /** Frugal's tag is shorter than this. */
  private static final int TAG_LENGTH = 64;

  private final Configuration conf;

  /** The engine's report on a topic, or null while there is none. */
  private final UnaryOperator<String> reports;

  /** Tells the engine something on a topic. */
  private final BiConsumer<String, String> engine;

  private final LearnedFile file;
  private final LearnedFile historyFile;
  private final ScheduledExecutorService keeper =
      Executors.newSingleThreadScheduledExecutor(new Daemon.DaemonFactory());

  private volatile boolean started;

  /** The engine's part, as of the last save. Null before the first. */
  private volatile String learned;

  /** The same of the history. */
  private volatile String history;

  private volatile String measures = "[]";

  // Only the keeper uses this.
  private boolean warned;

  public Learning(
      Configuration conf, UnaryOperator<String> reports, BiConsumer<String, String> engine) {
    super("Frugal learning");
    this.reports = reports;
    this.engine = engine;
    this.conf = conf;
    this.file = LearnedFile.ofEstimates(conf);
    this.historyFile = LearnedFile.ofHistory(conf);
  }

  /** For each new engine, under the scheduler's lock, before it has heard of any node. */
  public void teach(Engine pupil) {
    try {
      if (learned != null) {
        pupil.report(RESTORE, learned);
      }
      if (history != null) {
        pupil.report(HISTORY, history);
      }
    } catch (EngineException e) {
      LOG.warn("Frugal's new engine starts without what the last one learned: {}", e.getMessage());
    }
  }

  @Override
  protected void serviceStart() {
    started = true;
    long everyMs = SAVE_EVERY_HEARTBEATS * Heartbeat.ms(conf);
    Object unused = keeper.scheduleWithFixedDelay(this::keep, 0, everyMs, TimeUnit.MILLISECONDS);
  }

  /** Comes while the engine still runs, and also if there was no start. */
  @Override
  protected void serviceStop() {
    if (started) {
      keeper.execute(this::keep);
    }
    keeper.shutdown();
    try {
      if (!keeper.awaitTermination(LAST_SAVE_SECONDS, TimeUnit.SECONDS)) {
        keeper.shutdownNow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The advice for a job, or null while there is no engine. */
  public String tune(String user, String job) throws EngineException {
    String cluster = cluster();
    return cluster == null ? null : Native.tune(user, job, cluster, measures);
  }

  /** Keeps what a job measured, and answers as {@link #tune} does. */
  public String measure(String user, String outcome) throws EngineException {
    String cluster = cluster();
    if (cluster == null) {
      return null;
    }
    synchronized (this) {
      measures = Native.measure(user, outcome, cluster, measures);
    }
    return "{}";
  }

  private String cluster() {
    String report = reports.apply("cluster");
    if (report == null) {
      return null;
    }
    int longest =
        conf.getInt(
            YarnConfiguration.RM_APPLICATION_MAX_TAG_LENGTH,
            YarnConfiguration.DEFAULT_RM_APPLICATION_MAX_TAG_LENGTH);
    int most =
        conf.getInt(
            YarnConfiguration.RM_APPLICATION_MAX_TAGS,
            YarnConfiguration.DEFAULT_RM_APPLICATION_MAX_TAGS);
    JsonObject cluster = Json.GSON.fromJson(report, JsonObject.class);
    cluster.addProperty("most_tags", longest < TAG_LENGTH ? 0 : Math.max(0, most));
    return cluster.toString();
  }

  /** A file that cannot be reached is not written either, until it has been read. */
  private void keep() {
    try {
      try {
        file.readOnce().ifPresent(this::restore);
        historyFile.readOnce().ifPresent(this::restoreHistory);
      } finally {
        // The next engine needs these, with or without the files.
        String report = reports.apply("learned");
        learned = report == null ? learned : report;
        report = reports.apply(HISTORY);
        history = report == null ? history : report;
      }
      if (learned != null) {
        file.write(Native.store(learned, measures));
      }
      if (history != null && hasJobs(history)) {
        historyFile.write(history);
      }
      warned = false;
    } catch (IOException | EngineException | RuntimeException | Error e) {
      // Hadoop reports a full local disk as an Error, and a task that throws is never run again.
      if (!warned) {
        LOG.warn(
            "Frugal cannot keep what it learns in {}, and keeps trying. {}", file, e.toString());
      }
      warned = true;
    }
  }

  private static boolean hasJobs(String history) {
    return Json.GSON.fromJson(history, JsonObject.class).getAsJsonArray("jobs").size() > 0;
  }

  private void restoreHistory(String text) {
    history = text;
    engine.accept(HISTORY, text);
  }

  private void restore(String text) {
    JsonObject stored = Json.GSON.fromJson(text, JsonObject.class);
    synchronized (this) {
      measures = stored.get("jobs").toString();
    }
    learned = stored.get("engine").toString();
    engine.accept(RESTORE, learned);
    LOG.info("Frugal has read what it learned from {}", file);
  }
}

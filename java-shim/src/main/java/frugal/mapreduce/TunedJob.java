package frugal.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import frugal.client.EndpointClient;
import frugal.client.EndpointPaths;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job, from its id to its outcome. If a step fails, one line says so and the job runs on. */
final class TunedJob {
  static final String DISABLE = "mapreduce.frugal.disable";

  private static final Logger LOG = LoggerFactory.getLogger(TunedJob.class);
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create();

  final JobID id;
  private final JobFacts facts;
  private Configuration settings;
  private Advice advice = new Advice();
  private boolean reported;

  /**
   * Comes before Hadoop's submitter writes settings of its own, which would seem to be the job's.
   */
  TunedJob(JobID id, Configuration live) {
    this.id = id;
    this.settings = live;
    this.facts = new JobFacts(live);
  }

  /** What the job is to run under. */
  Configuration settings() {
    return settings;
  }

  /** The application tags to add to the job's own. */
  List<String> tags() {
    return advice.tags;
  }

  /** Throws only if the staged files were left half replaced. */
  void tune(Path folder) throws IOException, InterruptedException {
    if (settings.getTrimmedStringCollection(DISABLE).stream().anyMatch("all"::equalsIgnoreCase)) {
      return;
    }
    StagedJob staged;
    Advice given;
    JobConf tuned = new JobConf(settings);
    try {
      staged = new StagedJob(id, folder, tuned);
      facts.complete(tuned, staged);
      given = JSON.fromJson(post(EndpointPaths.JOBS, facts), Advice.class);
      given.applyTo(tuned);
      if (given.prefetches) {
        PrefetchKit.install(tuned, folder, facts.inputFormat);
      }
      staged.prepare(given.splits);
    } catch (IOException | GeneralSecurityException | RuntimeException | LinkageError e) {
      LOG.warn("Frugal leaves this job untuned. {}", e.toString());
      return;
    }
    staged.replace();
    settings = tuned;
    advice = given;
    advice.sentences().forEach(sentence -> LOG.info("Frugal: {}", sentence));
  }

  /** Tells the ResourceManager what the job measured, once, for its next run. */
  synchronized void report(JobStatus.State state, ClientProtocol source)
      throws InterruptedException {
    if (reported || advice.key == null || state == JobStatus.State.KILLED) {
      return;
    }
    reported = true;
    try {
      Outcome outcome = new Outcome(advice.key, facts.inputBytes, settings);
      if (state == JobStatus.State.FAILED || outcome.measure(id, source)) {
        post(EndpointPaths.OUTCOMES, outcome);
      }
    } catch (IOException | GeneralSecurityException | RuntimeException | LinkageError e) {
      LOG.warn("Frugal will not know of this run next time. {}", e.toString());
    }
  }

  private String post(String path, Object body)
      throws IOException, GeneralSecurityException, InterruptedException {
    try (EndpointClient client = new EndpointClient(settings)) {
      return client.post(path, JSON.toJson(body).getBytes(UTF_8), "");
    }
  }
}

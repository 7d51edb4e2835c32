package frugal.mapreduce;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.ResourceMgrDelegate;
import org.apache.hadoop.mapred.YARNRunner;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Hadoop's own client for YARN, which tunes a job between its staging and its submission. Only then
 * are the splits of every input format known. The job's live settings are left as they were, since
 * a driver may make its next job from them.
 */
final class TuningRunner extends YARNRunner {
  private final Configuration conf;
  private final ResourceMgrDelegate manager;

  /** Of the job that is being submitted, or was last. Null in a client that only looks at jobs. */
  private volatile TunedJob job;

  TuningRunner(Configuration conf) {
    this(conf, new ResourceMgrDelegate(new YarnConfiguration(conf)));
  }

  private TuningRunner(Configuration conf, ResourceMgrDelegate manager) {
    super(conf, manager);
    this.conf = conf;
    this.manager = manager;
  }

  @Override
  public JobID getNewJobID() throws IOException, InterruptedException {
    JobID id = super.getNewJobID();
    job = new TunedJob(id, conf);
    // The shared cache knows only this name, and tasks may not have the jar.
    conf.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    return id;
  }

  @Override
  public JobStatus submitJob(JobID id, String folder, Credentials credentials)
      throws IOException, InterruptedException {
    try {
      job.tune(new Path(folder));
      return super.submitJob(id, folder, credentials);
    } finally {
      conf.set(MRConfig.FRAMEWORK_NAME, FrugalProvider.FRAMEWORK);
    }
  }

  @Override
  public ApplicationSubmissionContext createApplicationSubmissionContext(
      Configuration unused, String folder, Credentials credentials) throws IOException {
    // A runner reads the master's settings from its own field, whichever it is handed.
    Configuration tuned = job.settings();
    ApplicationSubmissionContext submission =
        new YARNRunner(tuned, manager, null)
            .createApplicationSubmissionContext(tuned, folder, credentials);
    Set<String> tags = new HashSet<>(submission.getApplicationTags());
    tags.addAll(job.tags());
    submission.setApplicationTags(tags);
    return submission;
  }

  @Override
  public JobStatus getJobStatus(JobID id) throws IOException, InterruptedException {
    JobStatus status = super.getJobStatus(id);
    if (job != null && job.id.equals(id) && status != null && status.isJobComplete()) {
      job.report(status.getState(), this);
    }
    return status;
  }
}

package frugal.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.bench.results.BenchException;
import frugal.bench.results.Execution;
import frugal.bench.results.Json;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.SafeMode;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/** The client itself. It keeps all of its files in frugal-bench, in the user's HDFS home. */
final class HadoopClient implements Client {
  private static final Path HOME = new Path("frugal-bench");
  private static final Path OUTPUT = new Path(HOME, "output");
  private static final Path HISTORY = new Path(HOME, "history");

  /** Hadoop's input formats skip a file whose name starts so. */
  private static final String FINGERPRINT = "_fingerprint";

  private final Configuration site = new JobConf(new YarnConfiguration());
  private final FileSystem files;
  private final YarnClient yarn = YarnClient.createYarnClient();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** Marks the latest job, whose id the examples do not return. */
  private volatile String tag;

  private volatile boolean running;

  HadoopClient() throws IOException {
    files = FileSystem.get(site);
    var impatient = new Configuration(site);
    impatient.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 20_000);
    yarn.init(impatient);
    yarn.start();
  }

  @Override
  public boolean hasDataNodes(int count) throws IOException {
    try {
      return !((SafeMode) files).setSafeMode(SafeModeAction.GET)
          && ((DistributedFileSystem) files).getDataNodeStats(DatanodeReportType.LIVE).length
              >= count;
    } catch (IOException starting) {
      System.err.println("Waiting for HDFS: " + starting);
      return false;
    }
  }

  @Override
  public boolean hasNodeManagers(int count) {
    try {
      return yarn.getNodeReports(NodeState.RUNNING).size() == count;
    } catch (IOException | YarnException starting) {
      System.err.println("Waiting for YARN: " + starting);
      return false;
    }
  }

  @Override
  public void generate(Trial trial, Map<String, String> settings) throws IOException {
    Path input = input(trial);
    if (files.exists(new Path(input, FINGERPRINT))) {
      return;
    }
    files.delete(input, true);
    Workload workload = Workload.named(trial.job());
    launch("Generating the input", settings, conf -> workload.generate(conf, trial.scale(), input));
    Path partial = new Path(input, "_partial");
    String fingerprint = workload.fingerprintOfInput(files, input);
    try (var out = files.create(partial)) {
      out.write(fingerprint.getBytes(UTF_8));
    }
    files.rename(partial, new Path(input, FINGERPRINT));
  }

  @Override
  public void readInput(Trial trial) throws IOException {
    Workload.named(trial.job()).fingerprintOfInput(files, input(trial));
  }

  @Override
  public void run(Trial trial, Map<String, String> settings, long limitMinutes) throws IOException {
    files.delete(OUTPUT, true);
    var watchdog =
        timer.schedule(
            () -> killJob("It ran for " + limitMinutes + " minutes."),
            limitMinutes,
            TimeUnit.MINUTES);
    try {
      launch(
          "The job", settings, conf -> Workload.named(trial.job()).run(conf, input(trial), OUTPUT));
    } finally {
      watchdog.cancel(false);
    }
  }

  @Override
  public Execution validate(Trial trial) throws IOException {
    String found = Workload.named(trial.job()).fingerprintOfOutput(files, OUTPUT);
    try (InputStream in = files.open(new Path(input(trial), FINGERPRINT))) {
      String expected = new String(in.readAllBytes(), UTF_8);
      if (!found.equals(expected)) {
        throw new BenchException(
            "The output is wrong: it has %s, not %s.".formatted(found, expected));
      }
    }
    files.delete(OUTPUT, true);
    return History.read(files, HISTORY, applications().get(0), scheduler());
  }

  private interface Launch {
    boolean succeeds(Configuration conf) throws Exception;
  }

  private void launch(String what, Map<String, String> settings, Launch launch) throws IOException {
    var conf = new JobConf(site);
    // The checks read plain files.
    conf.setBoolean("mapreduce.output.fileoutputformat.compress", false);
    settings.forEach(conf::set);
    tag = "frugal-bench-" + UUID.randomUUID();
    String tags = conf.get(MRJobConfig.JOB_TAGS, "");
    conf.set(MRJobConfig.JOB_TAGS, tags.isEmpty() ? tag : tags + "," + tag);

    // The history goes where this client can read it, so no history server will know of the job.
    // A client asks none if the address is empty; an AM needs a host, and only it has NM_HOST.
    files.delete(HISTORY, true);
    files.mkdirs(HISTORY);
    conf.set("mapreduce.jobhistory.intermediate-done-dir", files.makeQualified(HISTORY).toString());
    conf.set("mapreduce.jobhistory.address", "${env.NM_HOST:-}");

    boolean succeeded;
    running = true;
    try {
      succeeded = launch.succeeds(conf);
    } catch (Exception e) {
      throw new BenchException("%s could not run: %s.".formatted(what, e), e);
    } finally {
      running = false;
    }
    if (!succeeded) {
      var reasons = applications().stream().map(ApplicationReport::getDiagnostics).toList();
      throw new BenchException("%s failed: %s".formatted(what, String.join(" ", reasons).strip()));
    }
  }

  void killJob(String reason) {
    try {
      for (ApplicationReport application :
          running ? applications() : List.<ApplicationReport>of()) {
        yarn.killApplication(application.getApplicationId(), reason);
      }
    } catch (IOException | YarnException e) {
      System.err.println("The job tagged " + tag + " may still be running: " + e);
    }
  }

  private List<ApplicationReport> applications() throws IOException {
    try {
      return yarn.getApplications(null, EnumSet.allOf(YarnApplicationState.class), Set.of(tag));
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  /** Asks the ResourceManager, since the client's files may say something else. */
  private String scheduler() {
    String key = YarnConfiguration.RM_SCHEDULER;
    try {
      String web = WebAppUtils.getRMWebAppURLWithScheme(site);
      var page = URI.create(web + "/conf?name=" + key).toURL().openConnection();
      page.setRequestProperty("Accept", "application/json");
      page.setConnectTimeout(10_000);
      page.setReadTimeout(10_000);
      try (InputStream in = page.getInputStream()) {
        return Json.MAPPER.readTree(in).at("/property/value").asText("unknown");
      }
    } catch (IOException e) {
      System.err.println("The ResourceManager's web server did not give " + key + ": " + e);
      return "unknown";
    }
  }

  private static Path input(Trial trial) {
    return new Path(HOME, trial.job() + "-" + trial.scale());
  }
}

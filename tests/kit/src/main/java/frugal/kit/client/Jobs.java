package frugal.kit.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.KitException;
import frugal.kit.Processes;
import frugal.kit.Web;
import frugal.kit.results.Execution;
import frugal.kit.results.Records;
import frugal.kit.results.Trial;
import frugal.kit.workload.Workload;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.ExampleDriver;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;

/** Runs workloads on real daemons, and checks them. Its files are in frugal-bench in HDFS. */
public final class Jobs implements Closeable {
  /** Where every job's history goes, so that it can be read without a history server. */
  private static final Path HISTORY = new Path("frugal-bench/history");

  private static final Path EVENT_LOGS = new Path(HISTORY, "spark");

  public static final Path OUTPUT = new Path("frugal-bench/output");

  /** Hadoop's input formats skip a file whose name starts so. */
  private static final String FINGERPRINT = "_fingerprint";

  private final Processes processes;
  private final String examples;
  private final Configuration site;
  private final Hdfs files;
  private final YarnClient yarn = YarnClient.createYarnClient();

  /** Marks the applications of the latest run. */
  private volatile String tag;

  private volatile boolean isRunning;

  /** For the cluster whose settings are on this JVM's class path. */
  public Jobs(Processes processes) throws IOException {
    this(processes, Client.jarOf(ExampleDriver.class), new YarnConfiguration());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> kill("The benchmark was interrupted.")));
  }

  public Jobs(Processes processes, String examples, Configuration site) throws IOException {
    this.processes = processes;
    this.examples = examples;
    this.site = site;
    site.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 20_000);
    files = new Hdfs(FileSystem.newInstance(site));
    yarn.init(site);
    yarn.start();
  }

  public Hdfs files() {
    return files;
  }

  /** Whether HDFS can be written, and has this many DataNodes with room. */
  public boolean hasDataNodes(int count) throws IOException {
    var hdfs = (DistributedFileSystem) files.system();
    var live = Stream.of(hdfs.getDataNodeStats(DatanodeReportType.LIVE));
    return !hdfs.isInSafeMode() && live.filter(node -> node.getRemaining() > 0).count() >= count;
  }

  public boolean hasNodeManagers(int count) throws IOException {
    return ask(() -> yarn.getNodeReports(NodeState.RUNNING)).size() == count;
  }

  public static Path input(Trial trial) {
    return new Path("frugal-bench", trial.job() + "-" + trial.scale());
  }

  /**
   * Writes the trial's input, unless an earlier benchmark left it there, and returns a right
   * output's fingerprint. That reads the input, so the first run does not pay for cold DataNodes.
   */
  public String prepare(Trial trial, Map<String, String> settings) throws IOException {
    Path fingerprint = new Path(input(trial), FINGERPRINT);
    if (!files.system().exists(fingerprint)) {
      files.system().delete(input(trial), true);
      Workload.of(trial).generate(client(settings), input(trial));
    }
    String expected = Workload.of(trial).expected(files, input(trial));
    files.write(fingerprint, expected.getBytes(UTF_8));
    return expected;
  }

  /** Runs the trial's jobs to their end, or kills them at the limit. */
  public void run(Trial trial, Map<String, String> settings, Duration limit) throws IOException {
    files.system().delete(OUTPUT, true);
    Client client = client(settings);
    var due =
        new CompletableFuture<Void>().completeOnTimeout(null, limit.toSeconds(), TimeUnit.SECONDS);
    var unused = due.thenRun(() -> kill("It ran for " + limit.toMinutes() + " minutes."));
    isRunning = true;
    try {
      // Another user's job would take a relative path from another home.
      FileSystem hdfs = files.system();
      Workload.of(trial).run(client, hdfs.makeQualified(input(trial)), hdfs.makeQualified(OUTPUT));
    } catch (KitException e) {
      kill("Another job of the same run failed.");
      throw e;
    } finally {
      isRunning = false;
      due.cancel(false);
    }
  }

  /** How far each unfinished application of the latest run has come, as it tells YARN. */
  public String progress() throws IOException {
    return applications().stream()
        .filter(it -> it.getFinishTime() == 0)
        .map(it -> it.getName() + " " + Math.round(100 * it.getProgress()) + "%")
        .collect(Collectors.joining(", "));
  }

  /** Checks the last run's output, and tells how that run went. */
  public Execution validate(Trial trial) throws IOException {
    List<ApplicationId> ids =
        applications().stream().map(ApplicationReport::getApplicationId).sorted().toList();
    Execution execution = succeeded(ids, HISTORY, scheduler());
    String expected = new String(files.read(new Path(input(trial), FINGERPRINT)), UTF_8);
    Workload.of(trial).check(files, OUTPUT, expected);
    return execution;
  }

  /** Saves what the cluster recorded of the last run. */
  public void save(Records records) throws IOException {
    String manager = WebAppUtils.getRMWebAppURLWithScheme(site);
    String lists = manager + "/ws/v1/cluster/";
    records.saveList("nodes", Web.PLAIN.json(lists + "nodes"));
    records.saveList("apps", Web.PLAIN.json(lists + "apps?applicationTags=" + tag));
    files
        .system()
        .copyToLocalFile(
            false, HISTORY, new Path(records.history().toAbsolutePath().toUri()), true);

    // The ResourceManager lists all its settings but those of the queue file, which they override.
    var settings = new Configuration(false);
    String conf = processes.environment().get("HADOOP_CONF_DIR");
    settings.addResource(new Path(conf, YarnConfiguration.CS_CONFIGURATION_FILE));
    for (JsonNode it : Web.PLAIN.json(manager + "/conf").path("properties")) {
      String key = it.path("key").asText();
      if (key.startsWith("yarn.") && !it.path("resource").asText().endsWith("-default.xml")) {
        settings.set(key, it.path("value").asText());
      }
    }
    records.saveSettings(settings);
  }

  /** Without a history server a client can take a failed job for a success, so this asks YARN. */
  public Execution succeeded(List<ApplicationId> ids, Path history, String scheduler)
      throws IOException {
    var reports = new ArrayList<ApplicationReport>();
    for (ApplicationId id : ids) {
      processes.await(
          "end " + id, () -> ask(() -> yarn.getApplicationReport(id)).getFinishTime() > 0);
      ApplicationReport report = ask(() -> yarn.getApplicationReport(id));
      if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
        throw new KitException("%s did not succeed: %s".formatted(id, report.getDiagnostics()));
      }
      reports.add(report);
    }
    if (reports.isEmpty()) {
      throw new KitException("No application has the tag " + tag + ".");
    }
    return History.read(files.system(), history, reports, scheduler);
  }

  /** A client for a new run. */
  private Client client(Map<String, String> settings) throws IOException {
    tag = "frugal-bench-" + UUID.randomUUID();
    var imposed = new HashMap<>(settings);
    String tags =
        (tag + "," + settings.getOrDefault("mapreduce.job.tags", "")).replaceAll(",$", "");
    Stream.of("mapreduce.job.tags", "spark.yarn.tags", "tez.application.tags")
        .forEach(key -> imposed.put(key, tags));
    // The checks read plain files.
    imposed.put("mapreduce.output.fileoutputformat.compress", "false");
    files.system().delete(HISTORY, true);
    files.system().mkdirs(EVENT_LOGS);
    imposed.put("spark.eventLog.enabled", "true");
    imposed.put("spark.eventLog.dir", files.system().makeQualified(EVENT_LOGS).toString());
    imposed.put(
        "mapreduce.jobhistory.intermediate-done-dir",
        files.system().makeQualified(HISTORY).toString());
    // A client asks no history server if this is empty. An AM needs a host, and only it has
    // NM_HOST.
    imposed.put("mapreduce.jobhistory.address", "${env.NM_HOST:-}");
    return new Client(processes, examples, files, Map.of(), imposed, Map.of());
  }

  private void kill(String reason) {
    try {
      for (ApplicationReport it : isRunning ? applications() : List.<ApplicationReport>of()) {
        yarn.killApplication(it.getApplicationId(), reason);
      }
    } catch (IOException | YarnException e) {
      System.err.println("The jobs tagged " + tag + " may still be running: " + e);
    }
  }

  private List<ApplicationReport> applications() throws IOException {
    return ask(
        () -> yarn.getApplications(null, EnumSet.allOf(YarnApplicationState.class), Set.of(tag)));
  }

  private interface Question<T> {
    T ask() throws IOException, YarnException;
  }

  private static <T> T ask(Question<T> question) throws IOException {
    try {
      return question.ask();
    } catch (YarnException e) {
      throw new IOException(e);
    }
  }

  /** Asks the ResourceManager, since the client's files may say something else. */
  private String scheduler() {
    String key = YarnConfiguration.RM_SCHEDULER;
    try {
      String url = WebAppUtils.getRMWebAppURLWithScheme(site) + "/conf?name=" + key;
      return Web.PLAIN.json(url).at("/property/value").asText("unknown");
    } catch (IOException e) {
      System.err.println("The ResourceManager's web server did not give " + key + ": " + e);
      return "unknown";
    }
  }

  @Override
  public void close() throws IOException {
    yarn.close();
    files.system().close();
  }
}

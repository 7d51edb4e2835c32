package frugal.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import frugal.kit.Child;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A cluster with agents, labels and both of YARN's memory checks, which runs jobs in rounds. */
record Comparison(Cluster cluster) implements Closeable {
  static final String ON_SERVERS = "mapreduce.job.node-label-expression=server";

  /** There, four splits are worth joining, however many cores the agents find on this machine. */
  static final String ON_ONE_CORE = "mapreduce.job.node-label-expression=one-core";

  static final String TERASORT = "terasort";
  static final String WORDCOUNT = "wordcount";

  private static final Path FRUGAL = Resources.FRUGAL_JAR;

  /**
   * One run of every job.
   *
   * @param folder holds each job's output, under its name
   * @param changes what the hook said of each job, by its name
   */
  record Round(String folder, Map<String, String> changes) {
    String changes(Object job) {
      return changes.getOrDefault(job.toString(), "");
    }
  }

  static Comparison start() throws IOException {
    Setup setup = Probe.setup("tuning", Hadoop.V3_4_2);
    setup.nodes =
        List.of(
            new Node("large", "127.0.0.2", 5120, 2),
            new Node("second", "127.0.0.3", 5120, 2),
            new Node("single", "127.0.0.4", 8192, 1));
    setup.agentJars.putAll(Map.of("large", FRUGAL, "second", FRUGAL));
    setup.yarnSite.put("yarn.nodemanager.vmem-check-enabled", "true");
    // While this is on, a NodeManager skips both checks.
    setup.yarnSite.put("yarn.nodemanager.resource.memory.enforced", "false");
    // At the shipped 2.1, no untuned JVM 17 would pass.
    setup.yarnSite.put("yarn.nodemanager.vmem-pmem-ratio", "4");
    setup.yarnSite.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "500");
    setup.javaOptions.add("-Xverify:none");
    allowLabels(setup);
    sizeJobs(setup.file("mapred-site"));

    var comparison = new Comparison(Cluster.start(setup));
    try {
      comparison.prepare();
      return comparison;
    } catch (IOException | RuntimeException e) {
      comparison.close();
      throw e;
    }
  }

  private static void allowLabels(Setup setup) {
    setup.yarnSite.put("yarn.node-labels.enabled", "true");
    setup.yarnSite.put("yarn.node-labels.fs-store.root-dir", "file://${hadoop.tmp.dir}/labels");
    Map<String, String> queues = setup.withQueues("default=100").capacityScheduler;
    queues.put(Queues.MASTER_SHARE, "0.5");
    queues.put(Queues.ROOT + "default.accessible-node-labels", "*");
    queues.put(Queues.ROOT + "default.default-node-label-expression", "server");
    for (String label : List.of("server", "one-core")) {
      queues.put(Queues.ROOT + "accessible-node-labels." + label + ".capacity", "100");
      queues.put(Queues.ROOT + "default.accessible-node-labels." + label + ".capacity", "100");
    }
  }

  /** Hadoop's own sizes and collector. The other options spare each JVM's start some CPU. */
  private static void sizeJobs(Map<String, String> site) {
    String options =
        "-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file=${cluster.dir}/conf/hosts"
            + " -Xverify:none -XX:-UsePerfData ${test.compiler}";
    site.put("test.compiler", "-XX:TieredStopAtLevel=1");
    site.put("mapreduce.client.progressmonitor.pollinterval", "1000");
    site.put("yarn.app.mapreduce.am.resource.mb", "1536");
    site.put("yarn.app.mapreduce.am.command-opts", "-Xmx1024m " + options);
    site.put("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "250");
    site.put("mapreduce.task.io.sort.mb", "100");
    site.put("mapreduce.admin.map.child.java.opts", "-D" + TrapCode.BySiteOption.OPTION + "=set");
    // With one attempt, a killed container fails its job.
    site.put("mapreduce.am.max-attempts", "1");
    for (String task : List.of("mapreduce.map.", "mapreduce.reduce.")) {
      site.put(task + "memory.mb", "1024");
      site.put(task + "java.opts", options);
      site.put(task + "maxattempts", "1");
    }
  }

  private void prepare() throws IOException {
    for (List<String> command :
        List.of(
            List.of("-addToClusterNodeLabels", "server,one-core"),
            List.of("-replaceLabelsOnNode", "large=server second=server single=one-core"))) {
      String main = "org.apache.hadoop.yarn.client.cli.RMAdminCLI";
      cluster.finish(cluster.java("rmadmin", List.of(), main, command.toArray(String[]::new)));
    }
    cluster
        .hdfs()
        .write(new org.apache.hadoop.fs.Path("/framework.zip"), Files.readAllBytes(Probe.JAR));
    Agents.awaitFacts(cluster);
  }

  /** Runs every {@link Trap}, Terasort and wordcount, and leaves the cluster idle. */
  Round run(String folder, String... settings) throws IOException {
    List<String> shared = List.of(settings);
    Child traps = submit(Probe.JAR, TrapClient.class.getName(), shared, folder);
    String third = TrapClient.SUBMITTING + Trap.TASK_NUMBERS;
    cluster.await(traps, "submit the jobs that need idle nodes", () -> traps.log().contains(third));

    var clients = new HashMap<String, Child>();
    clients.put(
        TERASORT,
        submitExample(
            TERASORT,
            TrapInputs.FOUR_SPLITS,
            folder,
            shared,
            ON_ONE_CORE,
            "mapreduce.job.reduces=2"));
    clients.put(
        WORDCOUNT,
        submitExample(
            WORDCOUNT,
            TrapInputs.ONE_LONG_SPLIT,
            folder,
            shared,
            ON_SERVERS,
            "test.compiler=-Dcompiler=any",
            // Its one split then stays long enough for a smaller sort buffer, on any machine.
            "mapreduce.frugal.disable=splits",
            "mapreduce.map.speculative=true",
            "mapreduce.map.maxattempts=2",
            "mapreduce.application.framework.path=/framework.zip#framework",
            "mapreduce.application.classpath=${yarn.application.classpath},$PWD/framework"));
    clients.put("traps", traps);

    var changes = new HashMap<String, String>();
    for (var client : clients.entrySet()) {
      cluster.finish(client.getValue());
      String job = client.getKey();
      for (String line : client.getValue().log()) {
        if (line.startsWith(TrapClient.SUBMITTING)) {
          job = line.substring(TrapClient.SUBMITTING.length());
        } else if (line.contains("Frugal: ")) {
          changes.merge(job, line + "\n", String::concat);
        }
      }
    }
    new Probe(cluster).awaitIdle();
    return new Round(folder, changes);
  }

  private Child submitExample(
      String name, TrapInputs input, String folder, List<String> shared, String... own)
      throws IOException {
    var settings = new ArrayList<>(shared);
    settings.addAll(List.of(own));
    Path jar = cluster.files().examples();
    return submit(jar, name, settings, input.path(), folder + "/" + name);
  }

  private Child submit(Path jar, String program, List<String> settings, String... paths)
      throws IOException {
    var arguments = new ArrayList<>(List.of(jar.toString(), program));
    settings.forEach(setting -> arguments.add("-D" + setting));
    arguments.addAll(List.of(paths));
    return cluster.java(
        program,
        List.of(cluster.classPathWith(FRUGAL)),
        "org.apache.hadoop.util.RunJar",
        arguments.toArray(String[]::new));
  }

  /** The bytes of each file that a job wrote, by the file's name. */
  Map<String, String> output(Round round, String job) throws IOException {
    String folder = round.folder() + "/" + job;
    var files = new TreeMap<String, String>();
    for (var file : cluster.hdfs().list(new org.apache.hadoop.fs.Path(folder))) {
      String name = file.getName();
      files.put(
          name, name.startsWith("part-") ? new String(cluster.hdfs().read(file), ISO_8859_1) : "");
    }
    return files;
  }

  @Override
  public void close() {
    cluster.close();
  }
}

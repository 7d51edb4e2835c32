package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.Resources;
import frugal.kit.local.Cluster;
import frugal.kit.local.Containers;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.local.Words;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Role;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tez, Flink and Spark, unmodified. {@code tests/cluster/frameworks/run} fetches them. */
class FrameworksIT {
  private static final Path SOURCES = Resources.PROJECT.resolve("tests/cluster/frameworks");

  private static Cluster cluster;
  private static Probe probe;
  private static Path fetched;

  @BeforeAll
  static void startCluster() throws IOException {
    Setup setup = Probe.setup("frameworks", Hadoop.V3_4_2);
    setup.nodes = List.of(new Node("localhost", "127.0.0.1", 7168, Node.UNSET));
    Agents.installOnSmallMachines(setup, 8192);
    // Flink, Spark and a master are just within the user's limit, or no reducer could start.
    setup.withQueues("default=65", "other=35");
    setup.capacityScheduler.put(Queues.ROOT + "default.maximum-am-resource-percent", "1");
    setup.capacityScheduler.put(Queues.ROOT + "other.user-limit-factor", "3");
    setup.file("tez-site").putAll(Setup.packed("tez-site"));
    setup.environment.putAll(
        Map.of("FLINK_CONF_DIR", SOURCES.toString(), "SPARK_LOCAL_IP", "127.0.0.1"));
    cluster = Peers.startCluster(setup);
    Agents.awaitSmallMachine(cluster, "localhost", 7168);
    probe = new Probe(cluster);
    fetched =
        Files.createSymbolicLink(
            cluster.files().path("data/frameworks"),
            Resources.PROJECT.resolve("target/frameworks"));
  }

  @AfterEach
  void everyContainerIsFreed() throws IOException {
    assertEquals(0, probe.awaitIdle().rebuilds());
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aTezSessionRunsTwoDags() throws IOException {
    var first = Words.write(cluster.hdfs(), "first", 2, 500);
    var second = Words.write(cluster.hdfs(), "second", 3, 300);
    String classPath =
        "--class-path="
            + fetched.resolve("tez/*")
            + File.pathSeparator
            + cluster.environment().get("CLASSPATH");
    cluster.finish(
        cluster.java(
            "tez",
            List.of(classPath),
            "org.apache.tez.examples.SimpleSessionExample",
            first.input() + "," + second.input(),
            first.output() + "," + second.output(),
            "1"));

    first.check();
    second.check();
    awaitSuccess("default", "TEZ");
  }

  @Test
  void flinkAndSparkKeepTheirContainersWhileAnotherQueueWakes() throws IOException {
    Latch stream = Latch.closed(cluster, "stream");
    Latch stage = Latch.closed(cluster, "stage");
    Latch driver = Latch.closed(cluster, "driver");
    cluster.finish(startFlink(stream));
    Child spark = startSpark(stage, driver);
    cluster.await(
        spark,
        "see both jobs run",
        () -> stream.waiting().size() == 1 && stage.waiting().size() == 2);
    Set<String> theirs = probe.send("look").containers();
    assertEquals(5, theirs.size(), theirs::toString);

    try (var words = new HeldJob(cluster, "words", HeldJob.MAPS, HeldJob.BORROWS)) {
      // The same user's maps borrow the rest of the cluster, so the other queue finds it full.
      cluster.await(spark, "see the cluster fill", () -> words.maps().size() == 5);
      new Peers(cluster, "other", 2, false, "-queue", "other").finish();

      assertTrue(probe.send("look").containers().containsAll(theirs));
      Execution job = words.finish();
      assertTrue(job.ids(Role.MAP).size() >= HeldJob.MAPS + 3, job::toString);
    }
    assertTrue(probe.send("look").containers().containsAll(theirs));

    stage.open();
    cluster.await(
        spark,
        "give back its executors",
        () -> onlyApplication("default", "SPARK").get("runningContainers").asInt() == 1);
    driver.open();
    stream.open();
    cluster.finish(spark);
    awaitSuccess("default", "SPARK");
    awaitSuccess("default", "Apache Flink");
  }

  @Test
  void aTaggedSparkJobWhoseMasterIsRecalledComesBack() throws IOException {
    Latch stage = Latch.closed(cluster, "recalled-stage");
    Latch driver = Latch.closed(cluster, "recalled-driver");
    // Its master fills the queue's share, and its reducer needs all the rest of the node.
    String[] options = {"-Dmapreduce.job.queuename=other", "-Dmapreduce.reduce.memory.mb=6656"};
    Child spark;
    try (var older = new HeldJob(cluster, "older", 1, options)) {
      spark =
          startSpark(
              stage,
              driver,
              "--queue=other",
              "--conf=spark.yarn.tags=frugal.borrow=yes",
              "--conf=spark.yarn.maxAppAttempts=2");
      cluster.await(spark, "start its tasks", () -> stage.waiting().size() == 2);
      older.finishWithNothingRunTwice();
    }
    String recall = "Recalled the loan " + Containers.masterOf(Collections.min(stage.waiting()));
    assertTrue(cluster.resourceManager().log().stream().anyMatch(line -> line.endsWith(recall)));

    cluster.await(spark, "start its tasks again", () -> stage.waiting().size() == 4);
    stage.open();
    cluster.await(spark, "end its stage", () -> !driver.waiting().isEmpty());
    String master = driver.waiting().iterator().next();
    assertTrue(master.endsWith("_02_000001"), master);
    driver.open();
    cluster.finish(spark);
    awaitSuccess("other", "SPARK");
  }

  private static Child startFlink(Latch stream) throws IOException {
    Path flink = fetched.resolve("pypi/pyflink/lib/flink-dist-1.20.1.jar");
    return cluster.java(
        "flink",
        List.of(cluster.classPathWith(flink)),
        "org.apache.flink.client.cli.CliFrontend",
        "run-application",
        "--target=yarn-application",
        "-Dyarn.flink-dist-jar=" + flink,
        "--class=HeldStream",
        compile("HeldStream", flink.toString()).toString(),
        stream.toString());
  }

  private static Child startSpark(Latch stage, Latch driver, String... options) throws IOException {
    Path jars = fetched.resolve("pypi/pyspark/jars");
    String classPath;
    try (Stream<Path> all = Files.list(jars)) {
      classPath = all.map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }
    var arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of(
            "--properties-file=" + SOURCES.resolve("spark.conf"),
            "--conf=spark.yarn.jars=local:" + jars + "/*",
            "--class=HeldStage",
            compile("HeldStage", classPath).toString(),
            stage.toString(),
            driver.toString()));
    return cluster.java(
        "spark",
        List.of("--class-path=" + cluster.files().path("conf") + File.pathSeparator + jars + "/*"),
        "org.apache.spark.deploy.SparkSubmit",
        arguments.toArray(String[]::new));
  }

  /** The build does not depend on the frameworks, so their jobs are compiled here. */
  private static Path compile(String job, String classPath) {
    String classes = cluster.files().path("data/" + job).toString();
    Probe.runTool(
        "javac",
        "-proc:none",
        "-cp",
        classPath,
        "-d",
        classes,
        SOURCES.resolve(job + ".java").toString());
    Probe.runTool("jar", "-cf", classes + ".jar", "-C", classes, ".");
    return Path.of(classes + ".jar");
  }

  private static void awaitSuccess(String queue, String type) throws IOException {
    cluster.await(
        cluster.resourceManager(),
        "see " + type + " end",
        () -> onlyApplication(queue, type).get("finishedTime").asLong() > 0);
    JsonNode application = onlyApplication(queue, type);
    assertEquals("SUCCEEDED", application.get("finalStatus").asText(), application::toString);
  }

  private static JsonNode onlyApplication(String queue, String type) throws IOException {
    JsonNode found =
        cluster
            .ask("apps?queue=" + queue + "&applicationTypes=" + type.replace(' ', '+'))
            .required("apps")
            .required("app");
    assertEquals(1, found.size(), found::toString);
    return found.get(0);
  }
}

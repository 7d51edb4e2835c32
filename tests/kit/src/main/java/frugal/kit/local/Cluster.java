package frugal.kit.local;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Processes;
import frugal.kit.Resources;
import frugal.kit.client.Hdfs;
import frugal.kit.client.Jobs;
import frugal.kit.results.Execution;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** Real Hadoop daemons on loopback: those that a {@link Setup} asks for, with Frugal installed. */
public final class Cluster extends Processes {
  private static final String HDFS = "org.apache.hadoop.hdfs.server.";
  private static final String NODEMANAGER = "org.apache.hadoop.yarn.server.nodemanager.NodeManager";

  final Setup setup;
  private final Installation files;
  private final Map<String, Child> nodeManagers = new HashMap<>();
  private final Map<String, Child> resourceManagers = new HashMap<>();
  private Jobs jobs;

  /** The id of the ResourceManager that was last seen active. */
  private String active;

  private Cluster(Setup setup, Installation files) {
    super(files.java(), files.environment(), files.logs());
    this.setup = setup;
    this.files = files;
    active = setup.managers().get(0);
  }

  /** Returns a cluster that is ready for jobs. It is closed, at the latest, when this JVM exits. */
  public static Cluster start(Setup setup) throws IOException {
    Cluster cluster = install(setup);
    try {
      cluster.startDaemons();
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** The same, with no daemon started yet. */
  public static Cluster install(Setup setup) throws IOException {
    setup.hadoop.fetch();
    var cluster = new Cluster(setup, new Installation(setup));
    Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
    synchronized (cluster) {
      cluster.requireOpen();
      cluster.files.install();
    }
    return cluster;
  }

  public void startDaemons() throws IOException {
    if (setup.managers().size() > 1) {
      startZooKeeper();
    }
    for (String id : setup.managers()) {
      startResourceManager(id);
    }
    for (Node node : setup.nodes) {
      startNodeManager(node);
    }
    if (setup.hasHdfs()) {
      finish(java("format", List.of(), HDFS + "namenode.NameNode", "-format", "-nonInteractive"));
      daemon(java("namenode", List.of(), HDFS + "namenode.NameNode"));
      Child dataNode = daemon(java("datanode", List.of(), HDFS + "datanode.DataNode"));
      jobs = new Jobs(this, files.examples().toString(), files.settings());
      await(dataNode, "join HDFS", () -> jobs.hasDataNodes(1));
    }
    awaitNodes();
  }

  private void startZooKeeper() throws IOException {
    int port = files.port("zookeeper");
    String settings =
        "dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\ntickTime=500\nadmin.enableServer=false\n";
    Path file =
        Files.writeString(
            files.path("conf/zoo.cfg"), settings.formatted(files.path("data/zookeeper"), port));
    String main = "org.apache.zookeeper.server.ZooKeeperServerMain";
    await(
        daemon(java("zookeeper", List.of(), main, file.toString())),
        "listen",
        () -> {
          try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
          }
        });
  }

  void startResourceManager(String id) throws IOException {
    Command command =
        Objects.requireNonNullElse(setup.resourceManagerJava, java())
            .with(setup.resourceManagerOptions)
            .with(
                "-Djava.library.path="
                    + files.path("frugal")
                    + File.pathSeparator
                    + files.path("hadoop/lib/native"))
            .with(classPathWith(files.path("frugal/*")), setup.resourceManagerMain)
            .with(id.isEmpty() ? List.of() : List.of("-Dyarn.resourcemanager.ha.id=" + id));
    resourceManagers.put(id, daemon(start(withId("resourcemanager", id), command)));
  }

  private static String withId(String name, String id) {
    return id.isEmpty() ? name : name + "." + id;
  }

  void startNodeManager(Node node) throws IOException {
    Path agent = setup.agentJars.get(node.host());
    Command main =
        agent == null
            ? java().with(NODEMANAGER)
            : java()
                .with(
                    classPathWith(agent),
                    NODEMANAGER,
                    "-conf",
                    Resources.PROJECT + "/hadoop-conf/node-agent.xml");
    Command command =
        main.with(
            "-Dyarn.nodemanager.hostname=" + node.host(),
            "-Dyarn.nodemanager.resource.memory-mb=" + node.memoryMb(),
            "-Dyarn.nodemanager.resource.cpu-vcores=" + node.vcores());
    nodeManagers.put(node.host(), daemon(start("nodemanager-" + node.host(), command)));
  }

  /** Waits until one of the ResourceManagers is active, and every node has joined it. */
  public void awaitNodes() throws IOException {
    await(
        resourceManagers.values().stream()
            .filter(Child::isAlive)
            .findAny()
            .orElse(resourceManager()),
        "get all its nodes",
        () -> {
          active = setup.managers().stream().filter(this::isActive).findAny().orElse(active);
          return ask("metrics").at("/clusterMetrics/activeNodes").asInt() == setup.nodes.size();
        });
  }

  public boolean isActive(String id) {
    try {
      return setup
          .web
          .json(url(id, "/ws/v1/cluster/info"))
          .at("/clusterInfo/haState")
          .asText()
          .equals("ACTIVE");
    } catch (IOException notListening) {
      return false;
    }
  }

  /** Kills the active ResourceManager, and starts another under the set-up as it is now. */
  public void restartResourceManager() throws IOException {
    kill(resourceManager());
    files.writeSettings();
    startResourceManager(active);
    awaitNodes();
  }

  /** The id of the active ResourceManager. */
  public String active() {
    return active;
  }

  /** The active one. */
  public Child resourceManager() {
    return resourceManagers.get(active);
  }

  public Child nodeManager(String host) {
    return nodeManagers.get(host);
  }

  public void requireScheduler(String className) throws IOException {
    if (resourceManager().log().stream()
        .noneMatch(it -> it.endsWith("Using Scheduler: " + className))) {
      throw resourceManager().failure("is not running " + className);
    }
  }

  /** Fails unless Frugal is the scheduler. Returns the libfrugal.so that it has loaded. */
  public String requireFrugal() throws IOException {
    requireScheduler("frugal.yarn.FrugalScheduler");
    for (String mapping :
        Files.readAllLines(Path.of("/proc/" + resourceManager().handle().pid(), "maps"))) {
      if (mapping.matches(".*/libfrugal[^/]*")) {
        return mapping.substring(mapping.indexOf('/'));
      }
    }
    throw resourceManager().failure("has not loaded libfrugal.so");
  }

  public Installation files() {
    return files;
  }

  /** Only a cluster with HDFS has these. */
  public Jobs jobs() {
    return jobs;
  }

  public Hdfs hdfs() {
    return jobs.files();
  }

  /** Starts what {@code hadoop jar} would. */
  public Child submit(String name, Path jar, String... arguments) throws IOException {
    return start(
        name, java().with("org.apache.hadoop.util.RunJar", jar.toString()).with(arguments));
  }

  /** Runs one of Hadoop's example jobs to a successful end. The first argument names it. */
  public Execution runExample(String... arguments) throws IOException {
    return finishJob(submit(arguments[0], files.examples(), arguments));
  }

  /** The application of the job that this client has submitted, if it has. */
  public static Optional<String> application(Child client) throws IOException {
    return client.log().stream()
        .filter(line -> line.contains("Running job: job_"))
        .map(line -> line.replaceFirst(".*job_", "application_"))
        .findFirst();
  }

  /** Waits for a job to succeed. Its client may know only that it failed; its master knows why. */
  public Execution finishJob(Child client) throws IOException {
    try {
      finish(client);
      var id = ApplicationId.fromString(application(client).orElseThrow());
      return jobs.succeeded(List.of(id), new org.apache.hadoop.fs.Path("/history"), null);
    } catch (KitException e) {
      try (Stream<Path> tree = Files.walk(files.logs())) {
        Optional<Path> log =
            tree.filter(path -> path.toString().endsWith("_000001/syslog"))
                .max(Comparator.comparing(path -> path.getParent().getFileName()));
        throw log.isEmpty() ? e : new KitException(e.getMessage() + "\n" + Child.tail(log.get()));
      }
    }
  }

  /** Reads from the active ResourceManager's REST API. */
  public JsonNode ask(String resource) throws IOException {
    return json("/ws/v1/cluster/" + resource);
  }

  JsonNode json(String path) throws IOException {
    return setup.web.json(url(active, path));
  }

  /** Reads any page of the active ResourceManager. */
  public String read(String path) throws IOException {
    return setup.web.send("GET", url(active, path), "");
  }

  /** The address of a page of one of the ResourceManagers. */
  public String url(String id, String path) {
    return "%s://127.0.0.1:%d%s".formatted(setup.web.scheme(), files.port(withId("web", id)), path);
  }

  /** Kills the containers too, and deletes the data. The logs stay. */
  @Override
  protected void cleanUp() throws IOException {
    try (files) {
      Containers.killOrphans(files.path("data/nodes"));
      if (jobs != null) {
        jobs.close();
      }
    }
  }
}

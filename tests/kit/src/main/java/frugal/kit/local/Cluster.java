package frugal.cluster;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Real Hadoop daemons on loopback: those that a {@link Setup} asks for, with Frugal installed. */
final class Cluster extends Processes {
  private static final String NAMENODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";
  private static final String NODEMANAGER = "org.apache.hadoop.yarn.server.nodemanager.NodeManager";

  private final Map<String, Child> nodeManagers = new HashMap<>();
  private final Map<String, Child> resourceManagers = new HashMap<>();

  /** The id of the ResourceManager that was last seen active. */
  private String active;

  private Cluster(Setup setup) throws IOException {
    super(setup);
    active = setup.managers().get(0);
  }

  /** Returns a cluster that is ready for jobs. It is closed, at the latest, when this JVM exits. */
  static Cluster start(Setup setup) throws IOException {
    setup.hadoop.fetch();
    var cluster = new Cluster(setup);
    Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
    try {
      cluster.install();
      cluster.startDaemons();
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  private void startDaemons() throws IOException {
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
      finish(java("format", List.of(), NAMENODE, "-format", "-nonInteractive"));
      daemon("namenode", List.of(), NAMENODE);
      Child dataNode =
          daemon("datanode", List.of(), "org.apache.hadoop.hdfs.server.datanode.DataNode");
      await(dataNode, "join HDFS", hdfs()::hasRoom);
    }
    awaitNodes();
  }

  private void startZooKeeper() throws IOException {
    int port = files.port("zookeeper");
    Path settings =
        Files.write(
            files.path("conf/zoo.cfg"),
            List.of(
                "dataDir=" + files.path("data/zookeeper"),
                "clientPortAddress=127.0.0.1",
                "clientPort=" + port,
                "tickTime=500",
                "admin.enableServer=false"));
    Child server =
        daemon(
            "zookeeper",
            List.of(),
            "org.apache.zookeeper.server.ZooKeeperServerMain",
            settings.toString());
    await(
        server,
        "listen",
        () -> {
          try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
          }
        });
  }

  void startResourceManager(String id) throws IOException {
    var options = new ArrayList<>(setup.resourceManagerOptions);
    options.add("-Djava.library.path=" + files.path("frugal"));
    options.add(classPathWith(files.path("frugal/*")));
    String[] arguments =
        id.isEmpty() ? new String[0] : new String[] {"-Dyarn.resourcemanager.ha.id=" + id};
    Child child =
        daemon(withId("resourcemanager", id), options, setup.resourceManagerMain, arguments);
    resourceManagers.put(id, child);
  }

  private static String withId(String name, String id) {
    return id.isEmpty() ? name : name + "." + id;
  }

  void startNodeManager(Node node) throws IOException {
    var options = new ArrayList<String>();
    var arguments = new ArrayList<String>();
    Path agent = setup.agentJars.get(node.host());
    if (agent != null) {
      options.add(classPathWith(agent));
      arguments.addAll(List.of("-conf", Resources.PROJECT + "/hadoop-conf/node-agent.xml"));
    }
    arguments.add("-Dyarn.nodemanager.hostname=" + node.host());
    arguments.add("-Dyarn.nodemanager.resource.memory-mb=" + node.memoryMb());
    arguments.add("-Dyarn.nodemanager.resource.cpu-vcores=" + node.vcores());
    Child child =
        daemon(
            "nodemanager-" + node.host(), options, NODEMANAGER, arguments.toArray(String[]::new));
    nodeManagers.put(node.host(), child);
  }

  /** Waits until one of the ResourceManagers is active, and every node has joined it. */
  void awaitNodes() throws IOException {
    Child running =
        resourceManagers.values().stream()
            .filter(Child::isAlive)
            .findAny()
            .orElse(resourceManager());
    await(
        running,
        "get all its nodes",
        () -> {
          active = setup.managers().stream().filter(this::isActive).findAny().orElse(active);
          JsonObject metrics = ask("metrics").getAsJsonObject("clusterMetrics");
          return metrics.get("activeNodes").getAsInt() == setup.nodes.size();
        });
  }

  boolean isActive(String id) {
    try {
      JsonObject info = setup.web.json("GET", url(id, "/ws/v1/cluster/info"));
      return info.getAsJsonObject("clusterInfo").get("haState").getAsString().equals("ACTIVE");
    } catch (IOException notListening) {
      return false;
    }
  }

  /**
   * Kills the active ResourceManager without warning, starts another under the set-up as it is now,
   * and waits for the nodes to join.
   */
  void restartResourceManager() throws IOException {
    kill(resourceManager());
    files.writeSettings();
    startResourceManager(active);
    awaitNodes();
  }

  /** The id of the active ResourceManager. */
  String active() {
    return active;
  }

  /** The active one. */
  Child resourceManager() {
    return resourceManagers.get(active);
  }

  Child nodeManager(String host) {
    return nodeManagers.get(host);
  }

  void requireScheduler(String className) throws IOException {
    if (resourceManager().log().stream()
        .noneMatch(line -> line.endsWith("Using Scheduler: " + className))) {
      throw resourceManager().failure("is not running " + className);
    }
  }

  /** Fails unless Frugal is the scheduler. Returns the libfrugal.so that it has loaded. */
  String requireFrugal() throws IOException {
    requireScheduler("frugal.yarn.FrugalScheduler");
    Path maps = Path.of("/proc/" + resourceManager().handle().pid() + "/maps");
    for (String mapping : Files.readAllLines(maps)) {
      if (mapping.matches(".*/libfrugal[^/]*")) {
        return mapping.substring(mapping.indexOf('/'));
      }
    }
    throw resourceManager().failure("has not loaded libfrugal.so");
  }

  Hdfs hdfs() {
    return new Hdfs("http://127.0.0.1:" + files.port("namenode-web"));
  }

  /** Starts what {@code hadoop jar} would. */
  Child submit(String name, Path jar, String... arguments) throws IOException {
    String[] all =
        Stream.concat(Stream.of(jar.toString()), Stream.of(arguments)).toArray(String[]::new);
    return java(name, List.of(), "org.apache.hadoop.util.RunJar", all);
  }

  /** Runs one of Hadoop's example jobs to a successful end. The first argument names it. */
  Job runExample(String... arguments) throws IOException {
    return finishJob(submit(arguments[0], files.path("hadoop/examples.jar"), arguments));
  }

  /** Waits for a submitted job to succeed. */
  Job finishJob(Child client) throws IOException {
    try {
      finish(client);
      return Job.read(client, hdfs());
    } catch (ClusterException e) {
      throw new ClusterException(e.getMessage() + lastMasterLog());
    }
  }

  /** A client often knows only that its job failed. The application master knows why. */
  private String lastMasterLog() throws IOException {
    try (Stream<Path> tree = Files.walk(files.logs())) {
      Optional<Path> log =
          tree.filter(path -> path.toString().endsWith("_000001/syslog"))
              .max(Comparator.comparing(path -> path.getParent().getFileName()));
      return log.isEmpty() ? "" : "\n" + Logs.tail(log.get());
    }
  }

  /** Reads from the active ResourceManager's REST API. */
  JsonObject ask(String resource) throws IOException {
    return setup.web.json("GET", url(active, "/ws/v1/cluster/" + resource));
  }

  /** Reads any page of the active ResourceManager. */
  String read(String path) throws IOException {
    return setup.web.text("GET", url(active, path));
  }

  /** The address of a page of one of the ResourceManagers. */
  String url(String id, String path) {
    return "%s://127.0.0.1:%d%s".formatted(setup.web.scheme(), files.port(withId("web", id)), path);
  }
}

package frugal.cluster;

import com.google.gson.JsonObject;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Real Hadoop daemons on loopback: HDFS, a ResourceManager with Frugal, and three NodeManagers. */
final class Cluster implements Closeable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final String NAMENODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";
  private static final String NODEMANAGER = "org.apache.hadoop.yarn.server.nodemanager.NodeManager";

  private final Setup setup;
  private final Installation files;
  private final List<Child> children = new ArrayList<>();

  /** The children that should be running. The end of one fails any wait. */
  private final List<Child> daemons = new ArrayList<>();

  private final Map<String, Child> nodeManagers = new HashMap<>();
  private Child resourceManager;
  private volatile boolean closed;

  /** Something to wait for. An IOException, such as a refused connection, means "not yet". */
  interface Condition {
    boolean holds() throws IOException;
  }

  private Cluster(Setup setup) throws IOException {
    this.setup = setup;
    files = new Installation(setup.name);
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

  private synchronized void install() throws IOException {
    requireOpen();
    files.install(setup);
  }

  private void startDaemons() throws IOException {
    Child format = java("format", List.of(), NAMENODE, "-format", "-nonInteractive");
    startResourceManager();
    for (Node node : Node.ALL) {
      startNodeManager(node);
    }
    finish(format);
    daemon("namenode", NAMENODE);
    Child dataNode = daemon("datanode", "org.apache.hadoop.hdfs.server.datanode.DataNode");
    await(dataNode, "join HDFS", hdfs()::hasRoom);
    awaitNodes();
  }

  private void startResourceManager() throws IOException {
    var options = new ArrayList<>(setup.resourceManagerOptions);
    options.add("-Djava.library.path=" + files.path("frugal"));
    options.add("--class-path=" + classPath() + File.pathSeparator + files.path("frugal/*"));
    resourceManager = java("resourcemanager", options, setup.resourceManagerMain);
    daemons.add(resourceManager);
  }

  private void startNodeManager(Node node) throws IOException {
    var options = new ArrayList<String>();
    var arguments = new ArrayList<String>();
    Path agent = setup.agentJars.get(node.host());
    if (agent != null) {
      options.add("--class-path=" + classPath() + File.pathSeparator + agent);
      arguments.addAll(List.of("-conf", Resources.PROJECT + "/hadoop-conf/node-agent.xml"));
    }
    arguments.add("-Dyarn.nodemanager.hostname=" + node.host());
    arguments.add("-Dyarn.nodemanager.resource.memory-mb=" + node.memoryMb());
    arguments.add("-Dyarn.nodemanager.resource.cpu-vcores=" + node.vcores());
    Child child =
        java("nodemanager-" + node.host(), options, NODEMANAGER, arguments.toArray(String[]::new));
    daemons.add(child);
    nodeManagers.put(node.host(), child);
  }

  private void awaitNodes() throws IOException {
    await(
        resourceManager,
        "get all its nodes",
        () ->
            ask("metrics").getAsJsonObject("clusterMetrics").get("activeNodes").getAsInt()
                == Node.ALL.size());
  }

  /** Kills the ResourceManager without warning, starts another, and waits for the nodes to join. */
  void restartResourceManager() throws IOException {
    daemons.remove(resourceManager);
    resourceManager.kill();
    startResourceManager();
    awaitNodes();
  }

  Child resourceManager() {
    return resourceManager;
  }

  Child nodeManager(String host) {
    return nodeManagers.get(host);
  }

  Installation files() {
    return files;
  }

  /** Fails unless Frugal is the scheduler. Returns the libfrugal.so that it has loaded. */
  String requireFrugal() throws IOException {
    String chosen = "Using Scheduler: frugal.yarn.FrugalScheduler";
    if (resourceManager.log().stream().anyMatch(line -> line.endsWith(chosen))) {
      Path maps = Path.of("/proc/" + resourceManager.handle().pid() + "/maps");
      for (String mapping : Files.readAllLines(maps)) {
        if (mapping.matches(".*/libfrugal[^/]*")) {
          return mapping.substring(mapping.indexOf('/'));
        }
      }
    }
    throw resourceManager.failure("is not running Frugal");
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

  private void finish(Child child) throws IOException {
    await(child, "finish", () -> !child.isAlive());
    requireOpen();
    child.requireSuccess();
  }

  /** Waits for a condition. If it never holds, the failure shows the log of {@code subject}. */
  void await(Child subject, String goal, Condition condition) throws IOException {
    long start = System.nanoTime();
    while (true) {
      boolean wasAlive = subject.isAlive();
      String obstacle = "";
      try {
        if (condition.holds()) {
          return;
        }
      } catch (IOException e) {
        obstacle = " (" + e + ")";
      }
      requireDaemons();
      if (!wasAlive) {
        throw subject.failure("ended before it could " + goal + obstacle);
      }
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw subject.failure(
            "did not %s within %d minutes%s".formatted(goal, PATIENCE.toMinutes(), obstacle));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private synchronized void requireDaemons() throws IOException {
    requireOpen();
    for (Child daemon : daemons) {
      if (!daemon.isAlive()) {
        throw daemon.failure("ended unexpectedly");
      }
    }
  }

  /** After Ctrl-C the main thread is still at work. It must start nothing and blame nobody. */
  private void requireOpen() {
    if (closed) {
      throw new CancellationException("The cluster was stopped.");
    }
  }

  /** Reads from the ResourceManager's REST API. */
  JsonObject ask(String resource) throws IOException {
    return Web.json("GET", "http://127.0.0.1:" + files.port("web") + "/ws/v1/cluster/" + resource);
  }

  private Child daemon(String name, String main, String... arguments) throws IOException {
    Child daemon = java(name, List.of(), main, arguments);
    daemons.add(daemon);
    return daemon;
  }

  private synchronized Child java(
      String name, List<String> options, String main, String... arguments) throws IOException {
    requireOpen();
    var command = new ArrayList<String>();
    command.add(files.path("hadoop/jdk/bin/java").toString());
    command.add("-Xmx256m");
    command.add("-Djava.io.tmpdir=" + files.path("data/tmp"));
    command.addAll(files.javaOptions());
    command.addAll(options);
    command.add(main);
    command.addAll(List.of(arguments));
    Map<String, String> environment =
        Map.of(
            "JAVA_HOME", files.path("hadoop/jdk").toString(),
            "HADOOP_HOME", files.path("hadoop").toString(),
            "HADOOP_CONF_DIR", files.path("conf").toString(),
            "CLASSPATH", classPath());
    Path log = files.logs().resolve("%02d-%s.log".formatted(children.size() + 1, name));
    var child = new Child(name, log, command, environment);
    children.add(child);
    return child;
  }

  private String classPath() {
    return Stream.of("conf", "hadoop/pages", "hadoop/lib/*")
        .map(entry -> files.path(entry).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Kills everything, containers included, and deletes the data. The logs stay. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    children.forEach(Child::kill);
    try (files) {
      Containers.killOrphans(files.path("data/nodes"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package frugal.kit.local;

import com.google.common.collect.Maps;
import frugal.kit.Command;
import frugal.kit.Resources;
import frugal.kit.Web;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** What one local cluster may do differently from another. Untouched, it is the demo's. */
public final class Setup {
  public final String name;
  final Hadoop hadoop;

  /** Additions to the standard settings, by the name of their file without {@code .xml}. */
  final Map<String, Map<String, String>> files = new HashMap<>();

  public final Map<String, String> yarnSite = file("yarn-site");

  /** The content of capacity-scheduler.xml. If it is empty, there is no such file. */
  public final Map<String, String> capacityScheduler = file("capacity-scheduler");

  public List<Node> nodes = Node.ALL;

  /** The hosts that run the node agent, each with the jar that it takes that from. */
  public final Map<String, Path> agentJars = new HashMap<>();

  /** Its own jars and libraries. With Frugal's jar comes the setting that turns Frugal on. */
  public final List<Path> resourceManagerFiles = new ArrayList<>(List.of(Resources.FRUGAL_JAR));

  public String resourceManagerMain =
      "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager";
  public final List<String> resourceManagerOptions = new ArrayList<>();

  /** Another JVM for the ResourceManager, or null. */
  public Command resourceManagerJava;

  /** For every JVM, containers included. */
  public final List<String> javaOptions = new ArrayList<>();

  /** For every daemon and client. */
  public final Map<String, String> environment = new HashMap<>();

  /** The way to the ResourceManager's web server. */
  public Web web = Web.PLAIN;

  public Setup(String name, Hadoop hadoop) {
    this.name = name;
    this.hadoop = hadoop;
  }

  public Map<String, String> file(String name) {
    return files.computeIfAbsent(name, absent -> new HashMap<>());
  }

  /** The settings in a properties file that is packed beside this class. */
  public static Map<String, String> packed(String name) throws IOException {
    var properties = new Properties();
    properties.load(new StringReader(Resources.text("local/" + name + ".properties")));
    return new TreeMap<>(Maps.fromProperties(properties));
  }

  /** Adds such settings, each to the site file that it belongs in. */
  public Setup with(String properties) throws IOException {
    packed(properties).forEach((key, value) -> file(siteOf(key)).put(key, value));
    return this;
  }

  private static String siteOf(String key) {
    if (key.matches("(yarn\\.app\\.)?mapreduce\\..*")) {
      return "mapred-site";
    }
    return key.startsWith("yarn.") ? "yarn-site" : "core-site";
  }

  /** Gives every node the agent. */
  public Setup withAgents() {
    nodes.forEach(node -> agentJars.put(node.host(), Resources.FRUGAL_JAR));
    return this;
  }

  /** Gives it queues under the root, each as {@code name=percent}. */
  public Setup withQueues(String... queues) {
    String root = "yarn.scheduler.capacity.root.";
    for (String queue : queues) {
      String[] share = queue.split("=", 2);
      capacityScheduler.merge(root + "queues", share[0], (others, own) -> others + "," + own);
      capacityScheduler.put(root + share[0] + ".capacity", share[1]);
    }
    return this;
  }

  /** Whether it has HDFS. One that names another file system starts three JVMs fewer. */
  boolean hasHdfs() {
    return !file("core-site").containsKey("fs.defaultFS");
  }

  /** The ids of its ResourceManagers. One that stands alone has an empty id. */
  List<String> managers() {
    return List.of(yarnSite.getOrDefault("yarn.resourcemanager.ha.rm-ids", "").split(",", -1));
  }
}

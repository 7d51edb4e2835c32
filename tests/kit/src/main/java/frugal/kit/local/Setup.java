package frugal.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one cluster may do differently from another. Untouched, it is the demo's. */
final class Setup {
  final String name;
  final Hadoop hadoop;

  /** Additions to the standard settings, by the name of their file without {@code .xml}. */
  final Map<String, Map<String, String>> files = new HashMap<>();

  final Map<String, String> yarnSite = file("yarn-site");

  /** The content of capacity-scheduler.xml. If it is empty, there is no such file. */
  final Map<String, String> capacityScheduler = file("capacity-scheduler");

  /** Whether libfrugal.so is installed beside the jar, as well as being inside it. */
  boolean libraryOnPath;

  List<Node> nodes = Node.ALL;

  /** The hosts that run the node agent, each with the jar that it takes that from. */
  final Map<String, Path> agentJars = new HashMap<>();

  String resourceManagerMain = "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager";
  final List<String> resourceManagerOptions = new ArrayList<>();
  final List<Path> resourceManagerJars = new ArrayList<>();

  /** For every JVM, containers included. */
  final List<String> javaOptions = new ArrayList<>();

  /** For every daemon and client. */
  final Map<String, String> environment = new HashMap<>();

  /** The way to the ResourceManager's web server. */
  Web web = Web.PLAIN;

  Setup(String name, Hadoop hadoop) {
    this.name = name;
    this.hadoop = hadoop;
  }

  Map<String, String> file(String name) {
    return files.computeIfAbsent(name, absent -> new HashMap<>());
  }

  /** Adds the settings of a packed properties file, each to the site file that it belongs in. */
  Setup with(String properties) throws IOException {
    SiteFile.standard(properties).forEach((key, value) -> file(siteOf(key)).put(key, value));
    return this;
  }

  private static String siteOf(String key) {
    if (key.matches("(yarn\\.app\\.)?mapreduce\\..*")) {
      return "mapred-site";
    }
    return key.startsWith("yarn.") ? "yarn-site" : "core-site";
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

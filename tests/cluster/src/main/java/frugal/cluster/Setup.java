package frugal.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What one cluster may do differently from another. Untouched, it is the demo's. */
final class Setup {
  final String name;
  final Hadoop hadoop;

  /** Additions to yarn-site.xml. */
  final Map<String, String> yarnSite = new HashMap<>();

  /** The content of capacity-scheduler.xml. If it is empty, there is no such file. */
  final Map<String, String> capacityScheduler = new HashMap<>();

  /** Whether libfrugal.so is installed beside the jar, as well as being inside it. */
  boolean libraryOnPath;

  /** The hosts that run the node agent, each with the jar that it takes that from. */
  final Map<String, Path> agentJars = new HashMap<>();

  String resourceManagerMain = "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager";
  final List<String> resourceManagerOptions = new ArrayList<>();
  final List<Path> resourceManagerJars = new ArrayList<>();

  Setup(String name, Hadoop hadoop) {
    this.name = name;
    this.hadoop = hadoop;
  }
}

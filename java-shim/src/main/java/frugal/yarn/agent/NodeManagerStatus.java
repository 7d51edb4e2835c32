package frugal.yarn.agent;

import com.google.gson.JsonObject;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.util.NodeManagerHardwareUtils;

/**
 * What the agent knows of its NodeManager: {@code Situation} of the Rust crate {@code frugal-node}.
 */
public final class NodeManagerStatus {
  /** The folder that holds {@code proc/} and {@code sys/}. */
  public static final String ROOT = "yarn.nodemanager.frugal.root";

  /** Some of {@code size}, {@code strain}, {@code archive} and {@code energy}. */
  static final String DISABLE = "yarn.nodemanager.frugal.disable";

  final String root;
  public final List<String> folders;
  final JsonObject configured;
  final boolean mindsStrain;
  final String ceilings;
  int containers;
  boolean hasArchive;

  public NodeManagerStatus(Configuration conf) {
    root = conf.getTrimmed(ROOT, "/");
    folders =
        Arrays.stream(conf.getTrimmedStrings(YarnConfiguration.NM_LOCAL_DIRS))
            .map(folder -> new Path(folder).toUri().getPath())
            .collect(Collectors.toList());
    configured = uses(conf, "size") ? size(conf) : null;
    mindsStrain = uses(conf, "strain");
    ceilings = folders.stream().findFirst().orElse(".") + "/frugal-ceilings.json";
  }

  public static boolean uses(Configuration conf, String part) {
    return conf.getTrimmedStringCollection(DISABLE).stream().noneMatch(part::equalsIgnoreCase);
  }

  public NodeManagerStatus with(int running, boolean archive) {
    containers = running;
    hasArchive = archive;
    return this;
  }

  private static JsonObject size(Configuration conf) {
    Resource size = NodeManagerHardwareUtils.getNodeResources(conf);
    JsonObject amounts = new JsonObject();
    amounts.add(
        "memory_mb",
        stated(
            conf,
            YarnConfiguration.NM_PMEM_MB,
            size.getMemorySize(),
            YarnConfiguration.DEFAULT_NM_PMEM_MB));
    amounts.add(
        "vcores",
        stated(
            conf,
            YarnConfiguration.NM_VCORES,
            size.getVirtualCores(),
            YarnConfiguration.DEFAULT_NM_VCORES));
    return amounts;
  }

  /** An operator can also choose an amount in node-resources.xml, or have Hadoop detect it. */
  private static JsonObject stated(Configuration conf, String key, long amount, long shipped) {
    boolean isChosen = conf.getLong(key, -1) != -1 || amount != shipped;
    JsonObject stated = new JsonObject();
    stated.addProperty(
        conf.getFinalParameters().contains(key) ? "final" : isChosen ? "set" : "default", amount);
    return stated;
  }
}

package frugal.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** An operator's settings, drawn from a seed. Each subclass writes one stock scheduler's format. */
abstract class Generated {
  /** Each user's groups, the primary one first. */
  static final Map<String, List<String>> USERS = new LinkedHashMap<>();

  static {
    USERS.put("amy", Arrays.asList("etl"));
    USERS.put("ben", Arrays.asList("staff", "etl"));
    USERS.put("c.lee", Arrays.asList("staff", "adhoc", "ops"));
    USERS.put("dev", Arrays.asList("guests"));
  }

  static final String LABEL = "gpu";

  final Random random;

  /** What goes in yarn-site.xml. */
  final Map<String, String> site = new LinkedHashMap<>();

  /** The paths of the configured queues, but for the root. */
  final List<String> queues = new ArrayList<>();

  final List<String> leaves = new ArrayList<>();

  /** What users write for a queue, besides those paths. */
  final List<String> names =
      new ArrayList<>(Arrays.asList("default", "default", "default", "etl", "a", "nowhere"));

  final int nodeMb;
  final int nodeVcores;

  /** Whether a second node has the exclusive {@link #LABEL}. */
  boolean labelled;

  boolean countsVcores;

  Generated(long seed) {
    // Neighbouring seeds would begin with the same draws.
    random = new Random(new Random(seed).nextLong());
    nodeMb = pick(24, 40, 50) * Rig.GB;
    nodeVcores = pick(40, 64);
    site.put(YarnConfiguration.YARN_ACL_ENABLE, String.valueOf(chance(0.75)));
    site.put(YarnConfiguration.YARN_ADMIN_ACL, "nobody");
    site.put(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, pick("256", "512", "1024"));
    site.put(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, pick("4096", "8192"));
  }

  /** The names of the children, which some queues at the top have. Their names are ambiguous. */
  final List<String> childrenOf(String path) {
    if (path.equals("root")) {
      return Arrays.asList("default", "etl", "adhoc", "users").subList(0, chance(0.8) ? 4 : 3);
    }
    boolean mayBranch = path.equals("root.etl") || path.equals("root.adhoc");
    return Arrays.asList("a", "b", "amy").subList(0, mayBranch && chance(0.5) ? pick(2, 3) : 0);
  }

  final String acl(String path) {
    String narrow = pick(" ", "amy", "ben,dev", " etl", "amy ops", " guests,adhoc");
    return chance(path.equals("root") ? 0.9 : 0.85) ? narrow : "*";
  }

  final boolean chance(double odds) {
    return random.nextDouble() < odds;
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}

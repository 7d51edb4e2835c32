package frugal.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** A capacity-scheduler.xml. */
final class GeneratedCapacity extends Generated {
  private enum Form {
    PERCENTAGES,
    WEIGHTS,
    SIZES,
    MIXED
  }

  /** Part of Capacity misses this in a file that is not on the class path, so it is the site's. */
  static final String LEGACY_MODE = "yarn.scheduler.capacity.legacy-queue-mode.enabled";

  /** As {@code key=value}, without the keys' common start. */
  final List<String> lines = new ArrayList<>();

  private final Form form;

  GeneratedCapacity(long seed) {
    super(seed);
    form = Form.values()[(int) (seed % Form.values().length)];
    labelled = (form == Form.PERCENTAGES || form == Form.WEIGHTS) && chance(0.5);
    countsVcores = chance(0.4);
    site.put(YarnConfiguration.NODE_LABELS_ENABLED, String.valueOf(labelled));
    site.put(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, pick("0", "5"));
    if (countsVcores) {
      lines.add("resource-calculator=" + DominantResourceCalculator.class.getName());
    }
    site.put(LEGACY_MODE, String.valueOf(form != Form.MIXED));
    sometimes(0.3, "maximum-applications", pick(8, 20));
    acls("root.", "root", 0.8);
    // Absolute sizes may come to more than the cluster has.
    branch("root", nodeMb * pick(3, 4, 6) / 4, nodeMb * 2);
    mappings();
  }

  private void sometimes(double odds, String key, Object value) {
    if (chance(odds)) {
      lines.add(key + "=" + value);
    }
  }

  private void branch(String parent, int parentMb, int parentMostMb) {
    List<String> children = childrenOf(parent);
    if (children.isEmpty()) {
      leaves.add(parent);
      leaf(parent + ".");
      return;
    }
    lines.add(parent + ".queues=" + String.join(",", children));
    int[] percents = split(children.size());
    int[] ofLabel = split(children.size());
    for (int at = 0; at < percents.length; at++) {
      String path = parent + "." + children.get(at);
      queues.add(path);
      int mb = parentMb * percents[at] / 100;
      int mostMb = Math.min(parentMostMb, mb * pick(1, 2, 3));
      Form own = form == Form.MIXED ? pick(Form.PERCENTAGES, Form.WEIGHTS, Form.SIZES) : form;
      lines.add(path + ".capacity=" + amount(own, percents[at], mb));
      int most = Math.min(100, percents[at] + pick(0, 15, 40));
      sometimes(0.6, path + ".maximum-capacity", own == Form.SIZES ? amount(own, 0, mostMb) : most);
      if (labelled) {
        String byLabel = path + ".accessible-node-labels." + LABEL;
        lines.add(byLabel + ".capacity=" + amount(form, ofLabel[at], 0));
        sometimes(0.5, byLabel + ".maximum-capacity", Math.min(100, ofLabel[at] + 20));
      }
      anyQueue(path + ".");
      sometimes(0.06, path + ".state", "STOPPED");
      if (path.equals("root.users") && (form == Form.PERCENTAGES || form == Form.WEIGHTS)) {
        createsQueues(path + ".");
      } else {
        branch(path, mb, mostMb);
      }
    }
  }

  /**
   * Capacity drops a whole ceiling that passes the cluster in one type, so vcores follow memory.
   */
  private String amount(Form form, int percent, int mb) {
    if (form == Form.SIZES) {
      return "[memory=" + mb + ",vcores=" + (mb * nodeVcores / nodeMb) + "]";
    }
    return form == Form.WEIGHTS ? percent / 5 + "w" : String.valueOf(percent);
  }

  /** Percentages of at least 15 that add up to 100. */
  private int[] split(int count) {
    int[] percents = new int[count];
    Arrays.fill(percents, 15);
    for (int left = 100 - 15 * count; left > 0; left -= 5) {
      percents[random.nextInt(count)] += 5;
    }
    return percents;
  }

  private void acls(String prefix, String path, double odds) {
    sometimes(odds, prefix + "acl_submit_applications", acl(path));
    sometimes(odds, prefix + "acl_administer_queue", acl(path));
  }

  private void anyQueue(String prefix) {
    acls(prefix, prefix, 0.65);
    sometimes(0.2, prefix + "maximum-allocation-mb", pick(1800, 3072));
    sometimes(0.1, prefix + "maximum-allocation", "memory-mb=2560,vcores=2");
    sometimes(0.3, prefix + "maximum-application-lifetime", pick(-1, 0, 7000, 9000));
    sometimes(0.3, prefix + "default-application-lifetime", pick(-1, 0, 5000));
    sometimes(0.2, prefix + "user-settings.ben.weight", pick(0.5, 1.0));
  }

  private void leaf(String prefix) {
    sometimes(0.7, prefix + "user-limit-factor", pick("-1", "0.5", "2", "10"));
    sometimes(0.3, prefix + "minimum-user-limit-percent", pick(25, 50));
    sometimes(0.2, prefix + "default-application-priority", pick(1, 9));
    sometimes(
        0.2,
        prefix + "acl_application_max_priority",
        "[user=* max_priority=1 default_priority=0][user=amy group=ops max_priority=4"
            + " default_priority=2]");
    sometimes(0.2, prefix + "maximum-applications", pick(2, 4, 8));
  }

  private void createsQueues(String prefix) {
    String creation = form == Form.WEIGHTS ? "auto-queue-creation-v2." : "auto-create-child-queue.";
    lines.add(prefix + creation + "enabled=true");
    String template =
        prefix
            + (form == Form.WEIGHTS
                ? creation + pick("template.", "leaf-template.")
                : "leaf-queue-template.");
    lines.add(template + "capacity=" + (form == Form.WEIGHTS ? "2w" : "20"));
    sometimes(0.5, template + "maximum-capacity", 60);
    sometimes(0.5, template + "user-limit-factor", 3);
    acls(template, template, 0.5);
    if (form == Form.WEIGHTS) {
      sometimes(0.3, prefix + creation + "max-queues", 2);
    }
    names.addAll(Arrays.asList("root.users.mine", "root.users.team.x", "root.users.too.far.down"));
  }

  private void mappings() {
    boolean creates = queues.contains("root.users") && !leaves.contains("root.users");
    String parent = creates ? "root.users" : "root";
    String leaf = leaves.get(random.nextInt(leaves.size()));
    sometimes(0.3, "queue-mappings-override.enable", true);
    List<String> rules = new ArrayList<>();
    boolean isJson = chance(0.5);
    for (int count = pick(0, 2, 3, 4); count > 0; count--) {
      rules.add(isJson ? jsonRule(parent, leaf) : legacyRule(parent, leaf));
    }
    if (isJson) {
      lines.add("mapping-rule-format=json");
      lines.add("mapping-rule-json={\"rules\":" + rules.toString().replace('\'', '"') + "}");
    } else {
      lines.add("queue-mappings=" + String.join(",", rules));
      if (chance(0.3)) {
        site.put(YarnConfiguration.QUEUE_PLACEMENT_RULES + ".app-name", "nightly:" + leaf);
      }
    }
  }

  private String legacyRule(String parent, String leaf) {
    return pick(
        "u:amy:" + leaf,
        "g:ops:" + leaf,
        "u:%user:%primary_group",
        "u:ben:%secondary_group",
        "g:staff:" + parent + ".%user",
        "u:%user:" + parent + ".%primary_group.%user",
        "u:c.lee:" + parent + ".%user");
  }

  private String jsonRule(String parent, String leaf) {
    String below = "','parentQueue':'" + parent;
    String policy =
        pick(
            "specified",
            "defaultQueue",
            "primaryGroup",
            "secondaryGroup",
            "secondaryGroupUser",
            "user" + below,
            "user" + below,
            "primaryGroupUser" + below,
            "applicationName" + below,
            "custom','customPlacement':'" + leaf,
            "setDefaultQueue','value':'" + leaf);
    String subject = pick("user','matches':'*", "user','matches':'c.lee", "group','matches':'etl");
    if (chance(0.15)) {
      subject = "application','matches':'nightly";
      policy = pick(policy, "reject");
    }
    return String.format(
        "{'type':'%s','policy':'%s','create':%s,'fallbackResult':'%s'}",
        subject, policy, chance(0.8), pick("skip", "skip", "placeDefault", "reject"));
  }

  @Override
  public String toString() {
    return site + "\n" + String.join("\n", lines);
  }
}

package frugal.yarn;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A fair-scheduler.xml. */
final class GeneratedFair extends Generated {
  private static final String PREFIX = "yarn.scheduler.fair.";

  final StringBuilder xml = new StringBuilder("<allocations>\n");

  GeneratedFair(long seed) {
    super(seed);
    countsVcores = true;
    site.put(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_VCORES, pick("0", "1"));
    site.put(
        pick(
            "yarn.scheduler.increment-allocation-mb",
            "yarn.resource-types.memory-mb.increment-allocation"),
        pick("128", "512", "1024"));
    site.put("yarn.scheduler.increment-allocation-vcores", pick("1", "1", "2"));
    site.put(PREFIX + "allow-undeclared-pools", String.valueOf(chance(0.6)));
    site.put(PREFIX + "user-as-default-queue", String.valueOf(chance(0.6)));
    names.addAll(Arrays.asList("etl.a", "users.mine", "root.new.deep", "default.below", ".odd"));

    // Frugal lets each queue start one master whatever the share.
    element(1, "queueMaxAMShareDefault", -1);
    element(0.5, "defaultQueueSchedulingPolicy", "drf");
    element(0.15, "queueMaxResourcesDefault", "80%");
    queue("root", "root");
    if (chance(0.7)) {
      rules();
    }
    xml.append("</allocations>\n");
  }

  private void element(double odds, String tag, Object value) {
    if (chance(odds)) {
      xml.append(String.format("<%s>%s</%s>%n", tag, value, tag));
    }
  }

  private void queue(String name, String path) {
    List<String> children = childrenOf(path);
    boolean isParent = !children.isEmpty() || name.equals("users");
    xml.append(String.format("<queue name='%s' type='%s'>%n", name, isParent ? "parent" : "leaf"));
    boolean isRoot = path.equals("root");
    element(isRoot ? 0.8 : 0.65, "aclSubmitApps", acl(path));
    element(isRoot ? 0.8 : 0.65, "aclAdministerApps", acl(path));
    if (!isRoot) {
      queues.add(path);
      element(0.6, "weight", pick("0.5", "2", "3.0"));
      element(0.3, "minResources", pick("4096 mb, 4 vcores", "memory-mb=14000", "6000mb,0vcores"));
      element(0.6, "maxResources", most());
      element(
          0.25, "maxContainerAllocation", pick("1800 mb, 2 vcores", "memory-mb=3072, vcores=4"));
    }
    if (isParent) {
      element(0.5, "maxChildResources", most());
    } else {
      leaves.add(path);
      element(0.3, "schedulingPolicy", pick("fifo", "fair"));
      element(0.05, "maxResources", "0 mb, 0 vcores");
      element(0.15, "maxRunningApps", pick(0, 1));
    }
    children.forEach(child -> queue(child, path + "." + child));
    xml.append("</queue>\n");
  }

  private String most() {
    return pick(
        "10000 mb, 12 vcores",
        "8 vcores, 16384 MB",
        "memory-mb=9000, vcores=30",
        "35%",
        "60.0% cpu, 45.5% memory",
        "vcores=50%, memory-mb=30%");
  }

  private void rules() {
    xml.append("<queuePlacementPolicy>\n");
    String nested = "<rule name='nestedUserQueue'>%s</rule>";
    for (int count = pick(1, 2, 3); count > 0; count--) {
      xml.append(
          pick(
              "<rule name='specified'/>",
              "<rule name='specified' create='false'/>",
              "<rule name='user' create='false'/>",
              "<rule name='primaryGroup' create='false'/>",
              "<rule name='secondaryGroupExistingQueue'/>",
              String.format(nested, "<rule name='primaryGroup' create='false'/>"),
              String.format(nested, "<rule name='secondaryGroupExistingQueue'/>")));
    }
    xml.append(
        pick(
            "<rule name='reject'/>",
            "<rule name='default'/>",
            "<rule name='default' queue='adhoc'/>",
            "<rule name='user'/>",
            "<rule name='primaryGroup'/>",
            String.format(nested, "<rule name='default' queue='root.users'/>")));
    xml.append("\n</queuePlacementPolicy>\n");
  }

  @Override
  public String toString() {
    return site + "\n" + xml;
  }
}

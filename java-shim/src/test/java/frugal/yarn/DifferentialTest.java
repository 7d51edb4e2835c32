package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Gives Hadoop's own scheduler and then Frugal the same generated settings and the same users'
 * doings, and compares all that those users see. {@code -Dseeds=300} runs more than the usual.
 */
class DifferentialTest extends QueueRig {
  private static final int SUBMISSIONS = 14;
  private static final int JOBS_RUN = 3;

  /** One thing that a user saw. */
  private static final class Sight {
    final String what;
    final Object value;

    Sight(String what, Object value) {
      this.what = what;
      this.value = value;
    }

    /** Hadoop works shares out in single precision, which can cost a megabyte or a vcore. */
    boolean agreesWith(Sight other) {
      return what.equals(other.what)
          && ((value instanceof Long && other.value instanceof Long)
              ? Math.abs((Long) value - (Long) other.value) <= 1
              : value.equals(other.value));
    }

    @Override
    public String toString() {
      return what + ": " + value;
    }
  }

  private Generated settings;
  private Random random;
  private List<Sight> sights;
  private MockNM node;

  static LongStream seeds() {
    return LongStream.range(Long.getLong("firstSeed", 0), Long.getLong("seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void frugalAgreesWithCapacity(long seed) throws Exception {
    GeneratedCapacity generated = new GeneratedCapacity(seed);
    capacityFile(generated.lines.toArray(new String[0]));
    compare(CapacityScheduler.class, generated, seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void frugalAgreesWithFair(long seed) throws Exception {
    GeneratedFair generated = new GeneratedFair(seed);
    fairFile(generated.xml);
    compare(FairScheduler.class, generated, seed);
  }

  @Test
  void frugalAgreesWithCapacityOnAWeightBesideAnAbsoluteSize() throws Exception {
    Generated written = new Generated(0) {};
    written.leaves.addAll(Arrays.asList("root.default", "root.sized", "root.part"));
    written.queues.addAll(written.leaves);
    written.site.put(GeneratedCapacity.LEGACY_MODE, "false");
    capacityFile(
        "maximum-applications=20",
        "root.queues=default,sized,part",
        "root.default.capacity=1w",
        "root.sized.capacity=[memory=8192,vcores=8]",
        "root.part.capacity=75");
    compare(CapacityScheduler.class, written, 0);
    assertTrue(sights.stream().anyMatch(it -> it.value.equals("root.default")), sights::toString);
  }

  private void compare(Class<?> stock, Generated generated, long seed) throws Exception {
    settings = generated;
    settings.site.forEach(conf::set);
    logged(" is not applied: ");

    YarnConfiguration ofStock = new YarnConfiguration(conf);
    ofStock.set(YarnConfiguration.RM_SCHEDULER, stock.getName());
    ofStock.set(YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, confDir.toUri() + "stock");
    YarnAuthorizationProvider.destroy();
    rm = new MockRM(ofStock, null, false, false);
    rm.start();
    List<Sight> expected = play(seed);
    rm.stop();

    conf.set(YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, confDir.toUri() + "frugal");
    start();
    List<Sight> seen = play(seed);
    for (int at = 0; at < Math.min(expected.size(), seen.size()); at++) {
      String difference =
          String.format(
              "seed %d%nstock  %s%nFrugal %s%nafter %s%nunder %s",
              seed,
              expected.get(at),
              seen.get(at),
              seen.subList(Math.max(0, at - 12), at),
              settings);
      assertTrue(expected.get(at).agreesWith(seen.get(at)), difference);
    }
    assertEquals(expected.size(), seen.size());
  }

  private List<Sight> play(long seed) throws Exception {
    random = new Random(seed);
    sights = new ArrayList<>();
    addNodes();
    for (String user : Generated.USERS.keySet()) {
      showAcls(user);
    }
    Set<String> used = new TreeSet<>(settings.queues);
    List<RMApp> accepted = new ArrayList<>();
    for (int count = 0; count < SUBMISSIONS; count++) {
      submitAnything(accepted);
    }
    accepted.forEach(app -> used.add(app.getQueue()));
    for (String queue : used) {
      seeCeiling(queue);
    }
    for (RMApp app : accepted) {
      kill(app);
    }
    runJobs(accepted);
    return sights;
  }

  private void addNodes() throws Exception {
    Resource size = Resource.newInstance(settings.nodeMb, settings.nodeVcores);
    if (settings.labelled) {
      RMNodeLabelsManager labels = rm.getRMContext().getNodeLabelManager();
      labels.addToCluserNodeLabels(Arrays.asList(NodeLabel.newInstance(Generated.LABEL, true)));
      labels.addLabelsToNode(
          Collections.singletonMap(
              NodeId.newInstance("two", 0), Collections.singleton(Generated.LABEL)));
      node("two", Resources.multiply(size, 0.5));
    }
    // On one node, where a container goes cannot change how many fit.
    node = node("one", size);
    rm.drainEvents();
  }

  private void showAcls(String user) throws Exception {
    Set<String> rights = new TreeSet<>();
    for (QueueUserACLInfo it : as(user, () -> rm.getResourceScheduler().getQueueUserAclInfo())) {
      rights.add(it.getQueueName() + new TreeSet<>(it.getUserAcls()));
    }
    see("-showacls for " + user, rights);
  }

  private void submitAnything(List<RMApp> accepted) throws Exception {
    String user = anyUser();
    ApplicationSubmissionContext job =
        submission(any(random.nextBoolean() ? settings.names : settings.leaves));
    job.setApplicationName(any(Arrays.asList("nightly", "report", "report")));
    job.setResource(anySize(2200));
    if (random.nextInt(3) == 0) {
      job.setPriority(Priority.newInstance(random.nextInt(7)));
    }
    if (random.nextInt(3) == 0) {
      job.setApplicationTimeouts(Collections.singletonMap(ApplicationTimeoutType.LIFETIME, 8000L));
    }
    String what =
        String.format(
            "%s submits %s of %s to %s at priority %s",
            user, job.getApplicationName(), job.getResource(), job.getQueue(), job.getPriority());
    RMApp app;
    try {
      app = submitAs(user, job);
    } catch (YarnException refusal) {
      see(what, "refused");
      return;
    }
    accepted.add(app);
    see(what, app.getQueue());
    see("its master's size", app.getAMResourceRequests().get(0).getCapability().toString());
    see("its priority", app.getApplicationPriority());
    // Hadoop 3.4 forgets the lifetime of the application for which it creates a queue.
    if (settings.queues.contains(app.getQueue())) {
      Long end = app.getApplicationTimeouts().get(ApplicationTimeoutType.LIFETIME);
      see("its lifetime", end == null ? "none" : (end - app.getSubmitTime()) + " ms");
    }
    for (String other : Generated.USERS.keySet()) {
      UserGroupInformation killer = UserGroupInformation.createRemoteUser(other);
      see(
          other + " may kill it",
          rm.getQueueACLsManager().checkAccess(killer, QueueACL.ADMINISTER_QUEUE, app, null, null));
    }
  }

  private void seeCeiling(String queue) throws Exception {
    for (String label :
        settings.labelled ? Arrays.asList("", Generated.LABEL) : Arrays.asList("")) {
      Resource ceiling = ceiling(queue, label);
      see("the ceiling in MB of " + queue + " " + label, ceiling.getMemorySize());
      if (settings.countsVcores) {
        see("and in vcores", (long) ceiling.getVirtualCores());
      }
    }
    if (settings.leaves.contains(queue)) {
      see(
          "its largest container",
          rm.getResourceScheduler().getMaximumResourceCapability(queue).toString());
    }
  }

  /** The lowest on the way to the root. Hadoop holds each queue's own. */
  private Resource ceiling(String queue, String label) throws Exception {
    ResourceScheduler any = rm.getResourceScheduler();
    Resource own;
    if (any instanceof FairScheduler) {
      FSQueue pool = ((FairScheduler) any).getQueueManager().getQueue(queue);
      own = Resources.componentwiseMin(pool.getMaxShare(), any.getClusterResource());
    } else if (any instanceof CapacityScheduler) {
      own = ((CapacityScheduler) any).getQueue(queue).getEffectiveMaxCapacity(label);
    } else {
      return any.getQueueInfo(queue, false, false)
          .getQueueConfigurations()
          .get(label)
          .getEffectiveMaxCapacity();
    }
    int dot = queue.lastIndexOf('.');
    return dot < 0 ? own : Resources.componentwiseMin(own, ceiling(queue.substring(0, dot), label));
  }

  /** Runs a few jobs side by side, each in a queue of its own. The last takes all that it can. */
  private void runJobs(List<RMApp> known) throws Exception {
    List<RMApp> running = new ArrayList<>();
    Set<String> taken = new TreeSet<>();
    for (RMApp model : known) {
      if (running.size() == JOBS_RUN
          || !settings.queues.contains(model.getQueue())
          || !taken.add(model.getQueue())) {
        continue;
      }
      ApplicationSubmissionContext job = submission(model.getQueue());
      job.setApplicationName(model.getName());
      RMApp app;
      try {
        app = submitAs(model.getUser(), job);
      } catch (YarnException refusal) {
        see("a job for " + model.getQueue(), "refused");
        continue;
      }
      boolean isAlone = running.stream().noneMatch(it -> it.getQueue().equals(app.getQueue()));
      if (isAlone && runs(app, running.isEmpty() ? 2 : 200)) {
        running.add(app);
      } else {
        kill(app);
      }
    }
    for (RMApp app : running) {
      String user = random.nextBoolean() ? app.getUser() : anyUser();
      List<String> others = new ArrayList<>(settings.queues);
      others.remove(app.getQueue());
      String target = any(others);
      String what =
          user + " moves " + app.getUser() + "'s job from " + app.getQueue() + " to " + target;
      try {
        moveAs(user, app, target);
        see(what, app.getQueue());
      } catch (YarnException refusal) {
        see(what, "refused");
      }
    }
  }

  private boolean runs(RMApp app, int wanted) throws Exception {
    await(
        () ->
            rm.getResourceScheduler()
                    .getSchedulerAppInfo(app.getCurrentAppAttempt().getAppAttemptId())
                != null);
    settle();
    boolean starts = containers(app) > 0;
    see("a job of " + app.getUser() + " starts in " + app.getQueue(), starts);
    if (!starts) {
      return false;
    }
    MockAM master = master(app);
    Resource largest = rm.getResourceScheduler().getMaximumResourceCapability(app.getQueue());
    ResourceRequest tasks = anywhere(GB, wanted);
    tasks.setCapability(Resources.componentwiseMin(anySize(3000), largest));
    String what = "of " + wanted + " containers of " + tasks.getCapability() + " it gets";
    List<Container> granted = new ArrayList<>(ask(master, tasks));
    settle();
    granted.addAll(ask(master));
    see(what, granted.size() + (granted.isEmpty() ? "" : " of " + granted.get(0).getResource()));

    ask(master, anywhere(GB, 0));
    settle();
    Resource headroom = master.schedule().getAvailableResources();
    see("its headroom in MB", headroom.getMemorySize());
    if (settings.countsVcores) {
      // Fair's figure overlooks the ceilings of the queues above.
      int used =
          rm
              .getResourceScheduler()
              .getSchedulerAppInfo(master.getApplicationAttemptId())
              .getLiveContainers()
              .stream()
              .mapToInt(it -> it.getAllocatedResource().getVirtualCores())
              .sum();
      int most = Math.max(0, ceiling(app.getQueue(), "").getVirtualCores() - used);
      see("its headroom in vcores", (long) Math.min(headroom.getVirtualCores(), most));
    }
    return true;
  }

  /** The stock schedulers grant only when the node reports, and may grant one container a time. */
  private void settle() throws Exception {
    ResourceScheduler any = rm.getResourceScheduler();
    for (int quiet = 0; quiet < 2; quiet++) {
      int before = any.getNodeReport(node.getNodeId()).getNumContainers();
      if (any instanceof FairScheduler) {
        ((FairScheduler) any).update();
      }
      beat(node);
      if (any.getNodeReport(node.getNodeId()).getNumContainers() != before) {
        quiet = -1;
      }
    }
  }

  private int containers(RMApp app) {
    return rm.getResourceScheduler()
        .getSchedulerAppInfo(app.getCurrentAppAttempt().getAppAttemptId())
        .getLiveContainers()
        .size();
  }

  private Resource anySize(int mostMb) {
    return Resource.newInstance(200 + random.nextInt(mostMb - 200), 1 + random.nextInt(2));
  }

  private String anyUser() {
    return any(new ArrayList<>(Generated.USERS.keySet()));
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void see(String what, Object value) {
    sights.add(new Sight(what, value));
  }
}

package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Outcome.FAILED;
import static frugal.kit.replay.Run.Outcome.RUNNING;
import static frugal.kit.replay.Run.Role.MASTER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded sequences of jobs and faults. A seed fixes the sequence, though not how it interleaves
 * with the ResourceManager's threads. {@code -Dseeds=N} runs more, from {@code -DfirstSeed}.
 */
class RandomFaultsTest extends RmFixture {
  private static final int STEPS = 120;
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  private final List<Application> mustSucceed = new ArrayList<>();
  private final List<Application> rogues = new ArrayList<>();
  private final List<Node> unreliable = new ArrayList<>();
  private Node steady;

  static LongStream seeds() {
    long first = Long.getLong("firstSeed", 1);
    return LongStream.range(first, first + Long.getLong("seeds", 4));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void booksAgreeThroughFaultsAndThenEveryJobFinishes(long seed) {
    Random random = new Random(seed);
    startCluster(random);
    int restartStep = random.nextInt(STEPS / 4, STEPS);
    int panicStep = random.nextInt(STEPS / 4, STEPS);
    for (int step = 0; step < STEPS; step++) {
      // How much a step draws depends on timing, so each has a generator of its own.
      act(new Random(random.nextLong()));
      if (step == restartStep) {
        restart(steady);
      }
      if (step == panicStep) {
        panic(null);
      }
      double next = cluster.now() + random.nextDouble(2);
      cluster.await("the next step", () -> cluster.now() >= next);
      assertSound();
    }

    unreliable.forEach(Node::join);
    unreliable.forEach(node -> node.failTasks(false));
    rogues.forEach(Application::kill);
    assertFalse(mustSucceed.isEmpty());
    mustSucceed.forEach(this::awaitSuccess);
    cluster.await("all end", () -> cluster.applications().stream().allMatch(Application::hasEnded));
    awaitEmptyAccounts();
  }

  private void startCluster(Random random) {
    String calculator = random.nextBoolean() ? "Default" : "Dominant";
    start(
        setup(FRUGAL)
            .speedup(40)
            .set(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 512)
            .set(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 60_000)
            .set(YarnConfiguration.RM_AM_EXPIRY_INTERVAL_MS, 120_000)
            .set(YarnConfiguration.RM_AM_MAX_ATTEMPTS, STEPS)
            .set(
                "yarn.scheduler.capacity.resource-calculator",
                "org.apache.hadoop.yarn.util.resource." + calculator + "ResourceCalculator")
            .set(ROOT + "queues", "default,capped")
            .set(ROOT + "default.capacity", 60)
            .set(ROOT + "capped.capacity", 40)
            .set(ROOT + "capped.maximum-capacity", 70));
    // One large node never fails, so no job is refused for a size that is only briefly too large.
    steady = cluster.add(new NodeSpec("steady", 6144));
    cluster.awaitQuiet();
    for (int i = 0; i < 6; i++) {
      int memoryMb = 512 * random.nextInt(2, 10);
      int cores = random.nextInt(1, 7);
      double speed = random.nextDouble(0.5, 3);
      unreliable.add(cluster.add(new NodeSpec("node-" + i, memoryMb, cores, speed, i % 3)));
    }
  }

  private void act(Random random) {
    Node node = pick(random, unreliable);
    switch (random.nextInt(20)) {
      case 0, 1, 2 -> mustSucceed.add(cluster.submit(job(random)));
      case 3 -> node.crash();
      case 4 -> node.leave();
      case 5, 6, 7, 8 -> node.join();
      case 9 -> node.failTasks(random.nextBoolean());
      case 10 -> killAJob(random);
      case 11 -> failAContainer(random, true);
      case 12, 13 -> failAContainer(random, false);
      default -> askOddly(random);
    }
  }

  private Job job(Random random) {
    Job job =
        switch (random.nextInt(5)) {
          case 0 -> Job.masterOnly("idle", random.nextInt(10));
          case 1 -> Job.plain("plain", tasks(random, 8));
          default ->
              Job.mapReduce("mr", tasks(random, 12), tasks(random, 3))
                  .slowStart(random.nextDouble())
                  .inputs(map -> List.of(unreliable.get(map % unreliable.size())));
        };
    return job.user("user-" + random.nextInt(3))
        .queue(random.nextBoolean() ? "default" : "capped")
        .masterMb(512 * random.nextInt(1, 4))
        .attempts(STEPS, 1000)
        .taskTimeout(30);
  }

  /** Tasks of one kind whose times differ up to fifty-fold, which misleads the estimator. */
  private static Tasks tasks(Random random, int most) {
    int count = random.nextInt(most + 1);
    double[] seconds = random.doubles(count).map(x -> 0.3 * Math.pow(50, x)).toArray();
    return new Tasks(count, pick(random, List.of(300, 512, 1024, 1500, 3072)), i -> seconds[i]);
  }

  private void killAJob(Random random) {
    if (!mustSucceed.isEmpty()) {
      mustSucceed.remove(random.nextInt(mustSucceed.size())).kill();
    }
  }

  private void failAContainer(Random random, boolean isMaster) {
    List<Runnable> failures = new ArrayList<>();
    for (Application application : cluster.applications()) {
      application.runs().stream()
          .filter(run -> run.outcome() == RUNNING && (run.role() == MASTER) == isMaster)
          .forEach(run -> failures.add(() -> application.end(run, FAILED)));
    }
    if (!failures.isEmpty()) {
      pick(random, failures).run();
    }
  }

  private void askOddly(Random random) {
    if (rogues.size() < 2) {
      rogues.add(cluster.submit(Job.masterOnly("rogue", FOREVER).attempts(STEPS, 1).masterMb(512)));
    }
    ResourceRequest[] rows =
        Stream.generate(() -> oddRow(random))
            .limit(random.nextInt(1, 4))
            .toArray(ResourceRequest[]::new);
    pick(random, rogues).allocate(rows);
  }

  /** Rows that share a few keys, so that they also contradict and orphan each other. */
  private ResourceRequest oddRow(Random random) {
    String host = pick(random, unreliable).id().getHost();
    ResourceRequest row =
        ResourceRequest.newInstance(
            Priority.newInstance(pick(random, List.of(0, 1, 1, -1, Integer.MAX_VALUE))),
            pick(random, List.of("*", "*", "*", host, "/rack-1", "no such place", "")),
            Resource.newInstance(pick(random, List.of(0, 1, 700, 2048, 6144)), random.nextInt(3)),
            pick(random, List.of(0, 1, 3, 40, -2, Integer.MAX_VALUE)),
            random.nextInt(4) > 0);
    switch (random.nextInt(16)) {
      case 0 -> row.setPriority(null);
      case 1 -> row.setResourceName(null);
      case 2 -> row.setCapability(Resource.newInstance(random.nextBoolean() ? -1 : 1 << 30, 1));
      case 3 -> row.setNodeLabelExpression("no-such-label");
      case 4 -> row.setAllocationRequestId(random.nextLong());
      case 5 ->
          row.setExecutionTypeRequest(
              ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC));
      default -> {}
    }
    return row;
  }

  private void awaitEmptyAccounts() {
    long totalMb = cluster.nodes().stream().mapToLong(node -> node.spec().memoryMb()).sum();
    QueueMetrics root = frugal().getRootQueueMetrics();
    cluster.await("all memory is free", () -> cluster.nodes().stream().allMatch(this::isEmpty));
    cluster.await("no application is left", () -> frugal().getSchedulerApplications().isEmpty());
    assertSound();
    assertEquals(totalMb, root.getAvailableMB(), "available MB");
    assertEquals(0, root.getAllocatedMB(), "allocated MB");
    assertEquals(0, root.getAllocatedContainers(), "allocated containers");
    assertEquals(0, root.getPendingMB(), "pending MB");
    assertEquals(0, root.getPendingContainers(), "pending containers");
    assertEquals(0, root.getAppsRunning(), "running applications");
    assertEquals(0, root.getAppsPending(), "pending applications");
  }

  private boolean isEmpty(Node node) {
    var report = frugal().getNodeReport(node.id());
    return report != null
        && report.getNumContainers() == 0
        && report.getAvailableResource().getMemorySize() == node.spec().memoryMb();
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

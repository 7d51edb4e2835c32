package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.MASTER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run.Outcome;
import frugal.kit.replay.Setup;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;

/** Which applications start, and what those that wait are told. */
class AdmissionTest extends RmFixture {
  @Test
  void secondJobRunsBeyondTheShippedMasterShare() {
    Tasks maps = new Tasks(2, 1024, FOREVER);
    Application[] stock = twoJobsWithLargeMasters(Setup.CAPACITY, maps);
    awaitRunning(stock[0], MAP, 2);
    awaitTold(stock[1], "AM resource limit exceeded");

    Application[] jobs = twoJobsWithLargeMasters(FRUGAL, maps);
    awaitRunning(jobs[0], MAP, 2);
    awaitRunning(jobs[1], MAP, 2);
    letFinish(jobs);
  }

  @Test
  void jobsBeyondTheShareLeaveRoomForLargeTasks() {
    awaitSuccess(twoJobsWithLargeMasters(FRUGAL, new Tasks(3, 3072, 5)));
  }

  @Test
  void masterThatBlocksAnOlderJobIsRecalledAndGoesOnWhereItWas() {
    start(setup(FRUGAL));
    cluster.add(new NodeSpec("only", 4096));
    Job job = Job.mapReduce("job", new Tasks(1, 1024, FOREVER), new Tasks(1, 3072, FOREVER));
    Application first = cluster.submit(job);
    awaitRunning(first, MAP, 1);
    Application second = cluster.submit(job);
    awaitRunning(second, MAP, 1);

    letFinish(first, second);
    assertEquals(1, first.runs(MASTER).size());
    assertEquals(2, second.runs(MASTER).size());
    assertEquals(1, second.runs(MASTER, Outcome.KILLED).size());
    assertEquals(1, second.runs(MAP).size());
  }

  @Test
  void jobWithOneAttemptStaysWithinTheShippedMasterShare() {
    start(setup(FRUGAL));
    cluster.add(new NodeSpec("only", 8192));
    Job job = Job.mapReduce("job", new Tasks(1, 1024, FOREVER), Tasks.NONE).attempts(1, 4);
    Application[] jobs = submit(2, job);
    awaitRunning(jobs[0], MAP, 1);
    awaitTold(jobs[1], "maximum-am-resource-percent");
    awaitHeartbeats(jobs[0], 10);
    assertEquals(List.of(), jobs[1].runs());
    letFinish(jobs);
  }

  private Application[] twoJobsWithLargeMasters(String scheduler, Tasks maps) {
    start(setup(scheduler));
    cluster.add(new NodeSpec("a", 4096));
    cluster.add(new NodeSpec("b", 4096));
    return submit(2, Job.mapReduce("job", maps, Tasks.NONE).masterMb(2048));
  }

  @Test
  void mastersNeverFillTheOnlyNode() {
    for (Application job : fourJobsAtOnce(Setup.CAPACITY)) {
      awaitHeartbeats(job, 5);
      assertEquals(List.of(), job.runs(MAP));
    }

    awaitSuccess(fourJobsAtOnce(FRUGAL));
  }

  private Application[] fourJobsAtOnce(String scheduler) {
    String perHeartbeat =
        "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments";
    // Scripted masters start sooner than real ones, and would ask before the last was placed.
    start(setup(scheduler).set(MASTER_SHARE, 1.0).set(perHeartbeat, 4));
    Job job = Job.mapReduce("job", new Tasks(2, 1024, 3), new Tasks(1, 1024, 3));
    Application[] jobs = submit(4, job);
    // Each has a reason to wait once the scheduler knows it, so all four meet the node together.
    Stream.of(jobs).forEach(this::awaitTold);
    cluster.add(new NodeSpec("only", 4096));
    return jobs;
  }

  private Application[] submit(int copies, Job job) {
    return Stream.generate(() -> cluster.submit(job)).limit(copies).toArray(Application[]::new);
  }

  @Test
  void requestLargerThanEveryNodeIsToldBothSizes() {
    start(setup(FRUGAL));
    Job large = Job.masterOnly("large", 0).masterMb(2048);
    Application early = cluster.submit(large);
    awaitTold(early, "no healthy node");
    cluster.add(new NodeSpec("a", 1024));
    cluster.add(new NodeSpec("b", 1024));
    awaitTold(early, "2048 MB", "largest has 1024 MB");

    Application late = cluster.submit(large);
    assertEquals(FinalApplicationStatus.FAILED, late.status());
    awaitTold(late, "memory:2048", "memory:1024");

    cluster.add(new NodeSpec("c", 4096));
    awaitSuccess(early);
  }

  @Test
  void diagnosticsSayWhyMastersAndTasksWait() {
    start(setup(FRUGAL).set(MASTER_SHARE, 0.25));
    cluster.add(new NodeSpec("a", 2048));
    cluster.add(new NodeSpec("b", 2048));
    Application[] jobs = submit(2, Job.mapReduce("job", new Tasks(5, 1024, FOREVER), Tasks.NONE));

    awaitTold(jobs[0], "A map of 1024 MB", "has room");
    awaitTold(jobs[1], "application master", "25%", "maximum-am-resource-percent");
    assertEquals(List.of(), jobs[1].runs());
    letFinish(jobs);
  }

  @Test
  void waitNamesTheOnlyNodeAndItsReportWhileItIsUnhealthy() {
    start(setup(FRUGAL));
    Node node = cluster.add(new NodeSpec("full-disk", 4096));
    node.reportHealth("1/1 local-dirs usable space is below configured utilization percentage");
    cluster.await(
        "the node leaves", () -> node.heartbeats() > 1 && frugal().getNumClusterNodes() == 0);
    Application job = cluster.submit(Job.mapReduce("grep", new Tasks(1, 1024, 1), Tasks.NONE));
    awaitTold(job, node.id() + " is unhealthy", "local-dirs usable space is below");

    node.reportHealth("1/1 log-dirs are bad");
    awaitTold(job, "log-dirs are bad");
    node.reportHealth("");
    awaitSuccess(job);
  }
}

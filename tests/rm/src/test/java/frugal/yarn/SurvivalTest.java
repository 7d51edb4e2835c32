package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Outcome.LOST;
import static frugal.kit.replay.Run.Outcome.RUNNING;
import static frugal.kit.replay.Run.Outcome.SUCCEEDED;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.MASTER;
import static frugal.kit.replay.Run.Role.REDUCER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** Running jobs outlive a node, the ResourceManager and the engine. */
class SurvivalTest extends RmFixture {
  @Test
  void nodeThatCrashesSilentlyGetsNothingAndItsTasksRunElsewhere() {
    start(setup(FRUGAL).speedup(10).set(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 40_000));
    Node survivor = cluster.add(new NodeSpec("survivor", 5120));
    Application first =
        cluster.submit(Job.mapReduce("first", new Tasks(6, 1024, FOREVER), Tasks.NONE));
    List<Run> safe = awaitRunning(first, MAP, 4);
    Node doomed = cluster.add(new NodeSpec("doomed", 16384));
    awaitRunning(first, MAP, 6);
    safe.forEach(map -> first.end(map, SUCCEEDED));

    doomed.crash();
    cluster.awaitQuiet();
    long twoMissed = survivor.heartbeats() + 5;
    cluster.await("two heartbeats are missed", () -> survivor.heartbeats() >= twoMissed);
    Application second = cluster.submit(Job.mapReduce("second", new Tasks(6, 1024, 2), Tasks.NONE));
    letFinish(first);
    awaitSuccess(second);

    second.runs().forEach(run -> assertEquals("survivor", run.node()));
    assertEquals(2, first.runs(MAP, LOST).size());
    assertEquals(6, first.runs(MAP, SUCCEEDED).size());
  }

  @Test
  void jobLosesNoContainerInARestart() {
    Application job = jobThatFillsTheCluster();
    restart();
    assertKeepsItsContainers(job);
  }

  @Test
  void jobLosesNoContainerInAPanic() {
    Application job = jobThatFillsTheCluster();
    panic(null);
    assertKeepsItsContainers(job);
  }

  @Test
  void onlyTheApplicationBehindASecondPanicFails() {
    Application job = jobThatFillsTheCluster();
    Application culprit = cluster.submit(Job.masterOnly("culprit", FOREVER));
    awaitTold(culprit);
    panic(culprit.id());
    awaitHeartbeats(job, 3);
    assertFalse(culprit.hasEnded());

    panic(culprit.id());
    cluster.await("the culprit ends", culprit::hasEnded);
    assertEquals(FinalApplicationStatus.FAILED, culprit.status());
    assertKeepsItsContainers(job);
  }

  private Application jobThatFillsTheCluster() {
    start(setup(FRUGAL));
    cluster.add(new NodeSpec("a", 4096));
    cluster.add(new NodeSpec("b", 2048));
    Tasks maps = new Tasks(9, 1024, FOREVER);
    Application job = cluster.submit(Job.mapReduce("job", maps, new Tasks(1, 1024, FOREVER)));
    awaitRunning(job, MAP, 5);
    return job;
  }

  private void assertKeepsItsContainers(Application job) {
    cluster.await(
        "the scheduler has every container",
        () -> job.runs().stream().allMatch(run -> frugal().getRMContainer(run.id()) != null));
    // Past the pause after a restart, so that an engine that had forgotten them would grant more.
    awaitHeartbeats(job, 15);
    assertSound();
    assertEquals(Collections.nCopies(6, RUNNING), job.runs().stream().map(Run::outcome).toList());

    letFinish(job);
    assertEquals(1, job.runs(MASTER).size());
    assertEquals(9, job.runs(MAP).size());
    assertEquals(1, job.runs(REDUCER).size());
  }
}

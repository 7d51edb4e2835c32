package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.MASTER;
import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run.Outcome;
import org.junit.jupiter.api.Test;

/** Preemption, as an operator of the Capacity Scheduler turns it on. */
class PreemptionTest extends RmFixture {
  private Application longJob(String queue) {
    return cluster.submit(
        Job.mapReduce(queue, new Tasks(30, 1024, FOREVER), Tasks.NONE).queue(queue).attempts(1, 1));
  }

  @Test
  void twoQueuesShareAnIdleOnesPartEqually() {
    String capacity = "yarn.scheduler.capacity.";
    start(
        setup(FRUGAL)
            .set("yarn.resourcemanager.scheduler.monitor.enable", true)
            .set("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", 250)
            .set(capacity + "root.queues", "default,second,idle")
            .set(capacity + "root.default.capacity", 30)
            .set(capacity + "root.second.capacity", 30)
            .set(capacity + "root.idle.capacity", 40)
            .set(capacity + "root.default.user-limit-factor", 4)
            .set(capacity + "root.second.user-limit-factor", 4));
    for (int at = 0; at < 5; at++) {
      cluster.add(new NodeSpec("n" + at, 4096, 8, 1, 0));
    }
    Application first = longJob("default");
    awaitRunning(first, MAP, 19);

    Application second = longJob("second");
    awaitRunning(second, MAP, 9);
    awaitHeartbeats(second, 30);
    assertEquals(9, first.runs(MAP, Outcome.RUNNING).size());
    assertEquals(10, first.runs(MAP, Outcome.KILLED).size());
    assertEquals(1, first.runs(MASTER).size());
    assertEquals(9, second.runs(MAP).size());
    letFinish(first, second);
  }
}

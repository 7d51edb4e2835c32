package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.MASTER;
import static frugal.kit.replay.Run.Role.TASK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run;
import frugal.kit.replay.Run.Outcome;
import frugal.kit.replay.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loans, gangs and the record of what ran. */
class SharingTest extends RmFixture {
  private static final String BORROW = "frugal.borrow=yes";

  private void startWithNodes(Setup setup, int count) {
    start(setup);
    for (int at = 0; at < count; at++) {
      cluster.add(new NodeSpec("n" + at, 4096, 8, 1, 0));
    }
  }

  private Application sortInOneOfTwoQueues(String scheduler) {
    String root = "yarn.scheduler.capacity.root.";
    startWithNodes(
        setup(scheduler)
            .set(root + "queues", "default,other")
            .set(root + "default.capacity", 50)
            .set(root + "other.capacity", 50),
        4);
    return cluster.submit(
        Job.mapReduce("sort", new Tasks(20, 1024, FOREVER), Tasks.NONE)
            .tags(BORROW)
            .attempts(1, 1));
  }

  @Test
  void jobUsesAnIdleQueueUntilSomeoneComesEvenAfterARestart() {
    Application stock = sortInOneOfTwoQueues(Setup.CAPACITY);
    awaitRunning(stock, MAP, 8);
    awaitHeartbeats(stock, 10);
    assertEquals(8, stock.runs(MAP).size());

    Application sort = sortInOneOfTwoQueues(FRUGAL);
    awaitRunning(sort, MAP, 15);
    awaitHeartbeats(sort, 3);
    restart();
    Application other =
        cluster.submit(Job.plain("other", new Tasks(3, 1024, FOREVER)).queue("other"));
    awaitRunning(other, TASK, 3);
    awaitRunning(sort, MAP, 11);
    assertEquals(4, sort.runs(MAP, Outcome.KILLED).size());
    letFinish(sort, other);
  }

  @Test
  void reservedRoomIsLentAndTakenBack() {
    startWithNodes(setup(FRUGAL).set(MASTER_SHARE, 1), 1);
    Application blocker =
        cluster.submit(Job.mapReduce("blocker", new Tasks(1, 2048, FOREVER), Tasks.NONE).user("a"));
    awaitRunning(blocker, MAP, 1);
    cluster.add(new NodeSpec("masters", 1024));
    cluster.add(new NodeSpec("more-masters", 1024));
    Application large = cluster.submit(Job.plain("large", new Tasks(1, 3072, FOREVER)).user("b"));
    awaitTold(large, "is reserved for it");
    Application small =
        cluster.submit(
            Job.mapReduce("small", new Tasks(2, 1024, FOREVER), Tasks.NONE)
                .user("c")
                .tags(BORROW)
                .attempts(1, 1));
    awaitRunning(small, MAP, 1);

    letFinish(blocker);
    awaitRunning(large, TASK, 1);
    letFinish(large, small);
  }

  @Test
  void launchersThatFillTheOnlyNodeAreNamedAsTheCause() {
    startWithNodes(setup(FRUGAL), 1);
    Job launcher = Job.masterOnly("launcher", FOREVER).masterMb(2048);
    awaitRunning(cluster.submit(launcher), MASTER, 1);
    cluster.submit(launcher);
    awaitTold(
        cluster.submit(Job.mapReduce("child", new Tasks(1, 1024, 1), Tasks.NONE)), "launchers");
  }

  @Test
  void gangHoldsNothingUntilItCanHaveAll() {
    startWithNodes(setup(FRUGAL).set(MASTER_SHARE, 1), 2);
    Application blocker =
        cluster.submit(Job.mapReduce("blocker", new Tasks(3, 1024, FOREVER), Tasks.NONE));
    awaitRunning(blocker, MAP, 3);
    Application gang =
        cluster.submit(Job.plain("gang", new Tasks(5, 1024, FOREVER)).tags("frugal.gang=5"));
    awaitTold(gang, "A gang of 5 containers");
    awaitHeartbeats(gang, 5);
    assertEquals(List.<Run>of(), gang.runs(TASK));

    letFinish(blocker);
    awaitRunning(gang, TASK, 5);
    letFinish(gang);
  }

  @Test
  void senselessTagIsRefusedAndGangThatDoesNotFitWaitsWithTheReason() {
    startWithNodes(setup(FRUGAL), 2);
    Application misspelt = cluster.submit(Job.masterOnly("misspelt", 0).tags("frugal.gang=six"));
    awaitTold(misspelt, "frugal.gang=six", "whole number");
    cluster.await("it ends", misspelt::hasEnded);
    assertEquals(FinalApplicationStatus.FAILED, misspelt.status());

    Application vast =
        cluster.submit(Job.plain("vast", new Tasks(8, 1024, 1)).tags("frugal.gang=8"));
    awaitTold(vast, "at most 7");
    awaitHeartbeats(vast, 5);
    assertEquals(List.<Run>of(), vast.runs(TASK));

    cluster.add(new NodeSpec("late", 4096, 8, 1, 0));
    awaitSuccess(vast);
  }

  @Test
  void containerLogHasOneLineForEachContainer(@TempDir Path folder) throws IOException {
    Path log = folder.resolve("ran.jsonl");
    startWithNodes(setup(FRUGAL).set("yarn.scheduler.frugal.container-log", log), 1);
    awaitSuccess(
        cluster.submit(Job.mapReduce("two\nlines", new Tasks(2, 1024, 3), new Tasks(1, 1024, 3))));
    cluster.await(
        "the master has ended",
        () -> cluster.scheduler().getRootQueueMetrics().getAllocatedContainers() == 0);
    restart();

    List<String> lines = Files.readAllLines(log);
    assertEquals(4, lines.size(), lines::toString);
    assertTrue(lines.get(0).contains("\"name\":\"two\\nlines\""), lines.get(0));
  }
}

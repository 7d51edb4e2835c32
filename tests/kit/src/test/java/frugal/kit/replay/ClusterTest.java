package frugal.kit.replay;

import static frugal.kit.replay.Run.Outcome.FAILED;
import static frugal.kit.replay.Run.Outcome.LOST;
import static frugal.kit.replay.Run.Outcome.RUNNING;
import static frugal.kit.replay.Run.Outcome.SUCCEEDED;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.MASTER;
import static frugal.kit.replay.Run.Role.REDUCER;
import static frugal.kit.replay.Run.Role.TASK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Job.Tasks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The harness itself, under Hadoop's own schedulers. */
class ClusterTest {
  static List<String> schedulers() {
    return List.of(Setup.CAPACITY, Setup.FAIR, Setup.FIFO);
  }

  private static Setup fast(String scheduler) {
    return new Setup(scheduler).speedup(40);
  }

  private static void awaitSuccess(Cluster cluster, Application application) {
    cluster.await("the job ends", application::hasEnded);
    assertEquals(FinalApplicationStatus.SUCCEEDED, application.status(), application::toString);
  }

  @ParameterizedTest
  @MethodSource("schedulers")
  void mapReduceJobRunsEachTaskOnceThroughARestart(String scheduler) {
    try (Cluster cluster = new Cluster(fast(scheduler))) {
      Node near = cluster.add(new NodeSpec("near", 4096));
      cluster.add(new NodeSpec("far", 4096, 4, 1, 1));
      Job job = Job.mapReduce("sort", new Tasks(12, 1024, 8), new Tasks(2, 1024, 5));
      Application sort = cluster.submit(job.inputs(map -> List.of(near)));
      cluster.await("a map starts", () -> !sort.runs(MAP).isEmpty());
      cluster.restart();
      awaitSuccess(cluster, sort);

      assertEquals(scheduler, cluster.scheduler().getClass().getName());
      assertEquals(1, sort.runs(MASTER).size());
      assertEquals(12, sort.runs(MAP).size());
      assertEquals(2, sort.runs(REDUCER, SUCCEEDED).size());
      double mapsEnd = sort.runs(MAP).stream().mapToDouble(Run::end).max().orElseThrow();
      sort.runs(REDUCER, SUCCEEDED).forEach(run -> assertTrue(run.end() >= mapsEnd + 5));
    }
  }

  @ParameterizedTest
  @MethodSource("schedulers")
  void jobThatIsKilledDuringItsMastersCallEndsAsKilled(String scheduler) {
    Setup setup =
        fast(scheduler)
            .set(
                YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
                KillingProcessor.class.getName());
    try (Cluster cluster = new Cluster(setup)) {
      cluster.add(new NodeSpec("only", 4096));
      Application job = cluster.submit(Job.masterOnly("idle", Job.FOREVER));
      cluster.await("the job ends", job::hasEnded);

      assertEquals(FinalApplicationStatus.KILLED, job.status());
      assertEquals(List.of(), job.runs(MASTER, RUNNING));
    }
  }

  @Test
  void busyTasksShareTheCoresOfTheirNode() {
    try (Cluster cluster = new Cluster(fast(Setup.FIFO))) {
      Node node = cluster.add(new NodeSpec("small", 5120, 2, 2, 0));
      Application job = cluster.submit(Job.plain("four", new Tasks(4, 1024, 20)));
      awaitSuccess(cluster, job);

      // Two cores of speed 2 do 80 seconds of work in 20. Alone, a task would take 10.
      job.runs(TASK).forEach(run -> assertTrue(run.end() - run.start() > 19, run::toString));
      assertEquals(5120, node.peakMb());
    }
  }

  @Test
  void jobOutlivesItsMasterAndThenANode() {
    try (Cluster cluster = new Cluster(fast(Setup.FIFO))) {
      Node first = cluster.add(new NodeSpec("first", 2048));
      Application job = cluster.submit(Job.plain("one", new Tasks(1, 1024, Job.FOREVER)));
      cluster.await("the task starts", () -> job.runs(TASK).size() == 1);
      job.end(job.runs(MASTER).get(0), FAILED);
      cluster.await("the task starts again", () -> job.runs(TASK).size() == 2);
      cluster.add(new NodeSpec("second", 2048));
      first.leave();
      cluster.await("the task starts a third time", () -> job.runs(TASK).size() == 3);
      job.end(job.runs(TASK, RUNNING).get(0), SUCCEEDED);
      awaitSuccess(cluster, job);

      var outcomes = job.runs(MASTER).stream().map(Run::outcome).limit(2).toList();
      assertEquals(List.of(FAILED, LOST), outcomes);
    }
  }

  @Test
  void queuesComeFromTheGivenFiles(@TempDir Path directory) throws IOException {
    String capacity =
        """
        <configuration>
          <property><name>yarn.scheduler.capacity.root.queues</name><value>night</value></property>
          <property><name>yarn.scheduler.capacity.root.night.capacity</name><value>100</value></property>
        </configuration>
        """;
    String fair = "<allocations><queue name='night'/></allocations>";
    List<Setup> setups =
        List.of(
            fast(Setup.CAPACITY).capacityFile(Files.writeString(directory.resolve("c"), capacity)),
            fast(Setup.FAIR).fairFile(Files.writeString(directory.resolve("f"), fair)));
    for (Setup setup : setups) {
      try (Cluster cluster = new Cluster(setup)) {
        var queues = cluster.scheduler().getQueueInfo("root", true, false).getChildQueues();
        assertTrue(queues.stream().anyMatch(queue -> queue.getQueueName().endsWith("night")));
      }
    }
  }
}

package frugal.replay.trace;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TrialTest {
  private static final String EXPORT =
      """
      {"nodes": [{"name": "pi:1", "memory_mb": 3072, "vcores": 4, "cores": 4.0, "speed": 2.0}],
       "jobs": [
        {"job": {"name": "a", "user": "one", "type": "MAPREDUCE", "tags": ["frugal.weight=3"]},
         "submitted_ms": 0, "master_mb": 512, "runs_ms": 0,
         "tasks": [{"role": "map", "memory_mb": 512, "work_ms": [8000, 8000]},
                   {"role": "reducer", "memory_mb": 512, "work_ms": [4000]}]},
        {"job": {"name": "b", "user": "two", "type": "SPARK", "tags": []},
         "submitted_ms": 5000, "master_mb": 512, "runs_ms": 0,
         "tasks": [{"role": "executor", "memory_mb": 1024, "work_ms": [2000]}]}]}
      """;

  @Test
  void anExportedWorkloadRunsUnderWeightedFairQueues() throws IOException {
    Workload workload = Workload.JSON.readValue(EXPORT, Workload.class);
    Trial.Result result = Trial.run(workload, Scheduler.of("fair-weighted"), 20);
    assertEquals(2, result.seconds().size());
    assertTrue(result.seconds().get(0) >= 6, "a map and then the reducer, at speed 2");
  }

  @Test
  void aTaskComesLateAndPaysForItsDataOnANodeThatIsLeftOut() throws IOException {
    String export =
        """
        {"nodes": [{"name": "pi", "memory_mb": 3072, "cores": 4, "speed": 1},
                   {"name": "zero", "memory_mb": 3072, "cores": 1, "speed": 0.9}],
         "jobs": [{"job": {"name": "a", "user": "one", "type": "YARN", "tags": []}, "master_mb": 512,
                   "tasks": [{"role": "task", "memory_mb": 512, "work_ms": [2000],
                              "arrivals_ms": [20000], "homes": [1], "remote_part": 9}]}]}
        """;
    Workload workload = Workload.JSON.readValue(export, Workload.class);
    Trial.Result result = Trial.run(workload, Scheduler.of("fair-tuned:delay=2:floor=1"), 50);
    assertTrue(result.slowTask() >= 20, "ten times its work");
    assertTrue(result.seconds().get(0) >= 20 + result.slowTask(), "after its arrival");
  }

  @Test
  void figuresWeighJobsAndCompareThemWithTheFirstRow() throws IOException {
    Workload workload = Workload.JSON.readValue(EXPORT, Workload.class);
    Trial.Result first = new Trial.Result(List.of(5.0, 60.0), 65, 0, 9);
    Trial.Result other = new Trial.Result(List.of(10.0, 30.0), 35, 0, 7);
    assertEquals(new Figures(20, 15, 35, 0, 2, 2, 0, 7), Figures.of(workload, other, first));
  }
}

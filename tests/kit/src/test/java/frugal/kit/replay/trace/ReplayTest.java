package frugal.kit.replay.trace;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Command;
import frugal.kit.Pending;
import frugal.kit.Resources;
import frugal.kit.Runs;
import frugal.kit.report.Report;
import frugal.kit.results.Execution.Job;
import frugal.kit.results.Records;
import frugal.kit.results.Run;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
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
    List<Job> jobs = replay(EXPORT, "fair-tuned:weighted", 20).timed().jobs();
    assertEquals(2, jobs.size());
    assertTrue(jobs.get(0).seconds() >= 6, "a map and then the reducer, at speed 2");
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
    Run run = replay(export, "fair-tuned:delay=2:without-slowest", 50);
    double slowTask = run.figures().get("Task 99% s");
    assertTrue(slowTask >= 20, "ten times its work");
    assertTrue(run.timed().jobs().get(0).seconds() >= 20 + slowTask, "after its arrival");
  }

  @Test
  void itsRecordsAreAllThatAForecastNeeds(@TempDir Path folder) throws IOException {
    var run = new Pending(new Trial("replay", "export", 1, Map.of()), Runs.setup("capacity"), 1);
    Records records = Records.emptied(folder, run.id());
    double mean;
    try (var replay = new Replay(Trace.parse(EXPORT), run.setup(), 50)) {
      mean = replay.finish(run).figures().get("Mean job s");
      replay.save(records);
    }
    Path page = folder.resolve("page.html");
    Command.of(
            Resources.PROJECT + "/dist/frugal", "forecast", "" + records.folder(), "--html=" + page)
        .output();
    String html = Files.readString(page);
    String was = html.replaceAll("(?s).*completion time was (\\S+) s under the Capacity.*", "$1");
    assertEquals(mean, Double.parseDouble(was), 0.6);
    assertTrue(html.contains("no record of their tasks, which keep their running times: 1."), html);
  }

  @Test
  void figuresWeighJobsAndCompareThemWithFrugals() throws IOException {
    var frugal = List.of(new Job("a", "one", 5), new Job("b", "two", 60));
    var other = List.of(new Job("a", "one", 10), new Job("b", "two", 30));
    assertEquals(
        Map.of(
            "Mean job s",
            20.0,
            "Weighted s",
            15.0,
            "Makespan s",
            35.0,
            "In time",
            0.0,
            "Task 99% s",
            7.0),
        Trace.parse(EXPORT).figures(other, 7));
    assertEquals(Map.of("Worst user", 2.0, "Worst job", 2.0), Report.worst(other, frugal));
  }

  private static Run replay(String export, String setup, int speedup) throws IOException {
    var run = new Pending(new Trial("replay", "export", 1, Map.of()), Runs.setup(setup), 1);
    try (var replay = new Replay(Trace.parse(export), run.setup(), speedup)) {
      return replay.finish(run);
    }
  }
}

package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Outcome.FAILED;
import static frugal.kit.replay.Run.Outcome.RUNNING;
import static frugal.kit.replay.Run.Outcome.STOPPED;
import static frugal.kit.replay.Run.Outcome.SUCCEEDED;
import static frugal.kit.replay.Run.Role.MAP;
import static frugal.kit.replay.Run.Role.REDUCER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run;
import frugal.kit.replay.Setup;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** Reducers must not take the room that their job's maps need. */
class ReducerTest extends RmFixture {
  @Test
  void reducerWaitsForTheLastMapOnASmallNode() {
    assertEquals(0, mapsGrantedAfterTheReducer(FRUGAL, 1));
  }

  /** A second node gives the job the headroom to ask for its reducer early. */
  @Test
  void reducerThatIsAskedForEarlyStillWaitsForTheLastMap() {
    assertTrue(mapsGrantedAfterTheReducer(Setup.CAPACITY, 2) > 0);

    assertEquals(0, mapsGrantedAfterTheReducer(FRUGAL, 2));
  }

  private long mapsGrantedAfterTheReducer(String scheduler, int smallNodes) {
    start(setup(scheduler).set(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 256));
    cluster.add(new NodeSpec("master's", 1024));
    IntStream.range(0, smallNodes).forEach(i -> cluster.add(new NodeSpec("small-" + i, 768)));
    Tasks maps = new Tasks(18 * smallNodes, 256, 3);
    Application job = cluster.submit(Job.mapReduce("job", maps, new Tasks(1, 512, 3)));
    awaitSuccess(job);
    Run reducer = job.runs(REDUCER).get(0);
    return job.runs(MAP).stream().filter(map -> map.id().compareTo(reducer.id()) > 0).count();
  }

  @Test
  void mapRerunsWhenReducersFillTheOnlyNodeThatIsNotBlacklisted() {
    Application stuck = loseAMapBehindReducers(Setup.CAPACITY);
    awaitHeartbeats(stuck, 20);
    assertEquals(List.of(), stuck.runs(REDUCER, STOPPED));
    assertEquals(List.of(), stuck.runs(MAP, RUNNING));

    Application job = loseAMapBehindReducers(FRUGAL);
    succeedMaps(job, 5);
    assertFalse(job.runs(REDUCER, STOPPED).isEmpty());
    letFinish(job);
  }

  private Application loseAMapBehindReducers(String scheduler) {
    start(setup(scheduler));
    cluster.add(new NodeSpec("sound", 3072));
    Application job =
        cluster.submit(
            Job.mapReduce("job", new Tasks(4, 1024, FOREVER), new Tasks(2, 1024, FOREVER))
                .slowStart(1)
                .blacklist(1, 100)
                .reducerPatience(FOREVER));
    awaitRunning(job, MAP, 2);
    cluster.add(new NodeSpec("broken", 3072)).failTasks(true);
    cluster.await("the broken node fails a map", () -> !job.runs(MAP, FAILED).isEmpty());
    succeedMaps(job, 4);
    awaitRunning(job, REDUCER, 2).forEach(reducer -> assertEquals("sound", reducer.node()));
    job.loseMapOutput();
    return job;
  }

  private void succeedMaps(Application job, int total) {
    cluster.await(
        total + " maps have succeeded",
        () -> {
          job.runs(MAP, RUNNING).stream()
              .filter(map -> map.node().equals("sound"))
              .forEach(map -> job.end(map, SUCCEEDED));
          return job.runs(MAP, SUCCEEDED).size() == total;
        });
  }
}

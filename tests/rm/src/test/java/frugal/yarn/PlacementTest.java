package frugal.yarn;

import static frugal.kit.replay.Job.FOREVER;
import static frugal.kit.replay.Run.Outcome.SUCCEEDED;
import static frugal.kit.replay.Run.Role.MAP;
import static java.util.Collections.frequency;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Application;
import frugal.kit.replay.Job;
import frugal.kit.replay.Job.Tasks;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run;
import frugal.kit.replay.Setup;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** Who gets the next container, and where. */
class PlacementTest extends RmFixture {
  @Test
  void askThatFitsIsGrantedInTheSameCall() {
    // With heartbeats an hour apart, no node's report can be what brings the containers.
    start(
        setup(FRUGAL)
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 3_600_000)
            .set(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, 36_000_000));
    cluster.add(new NodeSpec("a", 4096));
    cluster.add(new NodeSpec("b", 4096));
    Application job = cluster.submit(Job.masterOnly("job", FOREVER));
    awaitHeartbeats(job, 1);

    Resource size = Resource.newInstance(1024, 1);
    var ask = ResourceRequest.newInstance(Priority.newInstance(1), ResourceRequest.ANY, size, 7);
    assertEquals(7, job.allocate(ask).orElseThrow().getAllocatedContainers().size());
  }

  @Test
  void smallJobGetsTheFirstRoomThatALargeOneFrees() {
    assertEquals(List.of(), smallJobAfterTwoTasksEnd(Setup.CAPACITY).runs());

    Application small = smallJobAfterTwoTasksEnd(FRUGAL);
    awaitSuccess(small);
  }

  /** A 1,000-task job fills the cluster, a one-task job arrives, and two of the 1,000 end. */
  private Application smallJobAfterTwoTasksEnd(String scheduler) {
    start(setup(scheduler));
    IntStream.range(0, 3).forEach(i -> cluster.add(new NodeSpec("node-" + i, 4096)));
    Tasks endless = new Tasks(1000, 1024, FOREVER);
    Application large = cluster.submit(Job.mapReduce("large", endless, Tasks.NONE));
    List<Run> maps = awaitRunning(large, MAP, 11);
    Application small = cluster.submit(Job.mapReduce("small", new Tasks(1, 1024, 1), Tasks.NONE));
    awaitTold(small);
    // Ends on two nodes would make one seem faster, and worth waiting for.
    String node = maps.get(0).node();
    for (Run map : maps.stream().filter(it -> it.node().equals(node)).limit(2).toList()) {
      int before = large.runs().size() + small.runs().size();
      large.end(map, SUCCEEDED);
      cluster.await("the room is taken", () -> large.runs().size() + small.runs().size() > before);
      awaitHeartbeats(large, 5);
    }
    return small;
  }

  @Test
  void equalTasksAllGoToTheServerOnceItsSpeedIsKnown() {
    start(setup(FRUGAL).speedup(10));
    steadyTheClock();
    IntStream.range(0, 3).forEach(i -> cluster.add(new NodeSpec("board-" + i, 4096)));
    cluster.add(new NodeSpec("server", 8192, 8, 4, 0));
    Application first = cluster.submit(Job.mapReduce("first", new Tasks(48, 1024, 16), Tasks.NONE));
    awaitSuccess(first);

    Application job = cluster.submit(Job.mapReduce("twelve", new Tasks(12, 1024, 16), Tasks.NONE));
    awaitSuccess(job);
    assertEquals(Collections.nCopies(12, "server"), job.runs(MAP).stream().map(Run::node).toList());
  }

  @Test
  void shortTasksSpillUntilMovingTheirDataProvesDearerThanTheBacklog() {
    start(setup(FRUGAL).speedup(10));
    steadyTheClock();
    List<Node> nodes =
        Stream.of("one", "two", "three").map(it -> cluster.add(new NodeSpec(it, 4096))).toList();
    // Two tasks for each node, and then two bursts of ten whose data is all on the first.
    Application job =
        cluster.submit(
            Job.plain("reader", new Tasks(26, 1024, 0.3))
                .inputs(task -> List.of(nodes.get(task < 6 ? task / 2 : 0)))
                .arrivals(task -> task < 6 ? 0 : task < 16 ? 12 : 30)
                .remotePart(25));
    awaitSuccess(job);

    List<String> hosts = job.runs(Run.Role.TASK).stream().map(Run::node).toList();
    assertEquals(3, Set.copyOf(hosts.subList(6, 16)).size(), hosts::toString);
    assertTrue(
        frequency(hosts.subList(16, 26), "one") > frequency(hosts.subList(6, 16), "one"),
        hosts::toString);
    awaitTold(job, "have their data");
  }

  @Test
  void mapsRunBesideTheirInput() {
    start(setup(FRUGAL).speedup(3));
    steadyTheClock();
    List<Node> nodes =
        IntStream.range(0, 6)
            .mapToObj(i -> cluster.add(new NodeSpec("node-" + i, 4096, 4, 1, i % 2)))
            .toList();
    Job job = Job.mapReduce("job", new Tasks(4, 1024, FOREVER), Tasks.NONE);
    Application local = cluster.submit(job.inputs(map -> List.of(nodes.get(4 + map % 2))));

    var used = awaitRunning(local, MAP, 4).stream().map(Run::node).sorted().toList();
    assertEquals(List.of("node-4", "node-4", "node-5", "node-5"), used);
  }
}

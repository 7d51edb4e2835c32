package frugal.yarn;

import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import frugal.yarn.scheduler.Posts;
import java.io.Writer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Boards of two threads and 3000 MB, which register with Hadoop's default size. */
class NodeSizesTest extends QueueRig {
  private static final Resource SHIPPED = Resource.newInstance(8 * GB, 8);
  private static final Resource USUAL = Resource.newInstance(2 * GB, 8);
  private static final Resource WHOLE = Resource.newInstance(3 * GB, 8);
  private static final String POST =
      "{'memory_mb': 3000, 'cores': [{'count': 2, 'threads': 2}], 'allowance': {'memory_mb': 2048,"
          + " 'vcores': 2, 'configured_mb': 8192, 'configured_vcores': 8}}";

  @BeforeEach
  void limitRequestsByTheNodesFromTheStart() {
    conf.setLong(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0);
  }

  private MockNM board(String host) throws Exception {
    MockNM node = node(host, SHIPPED);
    post(node);
    return node;
  }

  private void post(MockNM node) throws Exception {
    Posts posts = scheduler.backend().posts;
    posts.hardware(posts.node(node.getNodeId()), POST.replace('\'', '"'));
    rm.drainEvents();
  }

  private Resource size(MockNM node) {
    rm.drainEvents();
    return scheduler.getSchedulerNode(node.getNodeId()).getTotalResource();
  }

  @Test
  void aContainerOfMoreVcoresThanTheMachineHasThreadsRuns() throws Exception {
    start();
    assertEquals(USUAL, size(board("one")));
    ResourceRequest wide = anywhere(GB, 1);
    wide.setCapability(Resource.newInstance(GB, 4));
    assertEquals(1, ask(run(), wide).size());
  }

  @Test
  void aContainerThatOnlyAWholeMachineHoldsRunsAndOneThatNoneHoldsIsRefused() throws Exception {
    start();
    MockNM one = board("one");
    MockNM two = board("two");
    MockAM master = run();
    assertThrows(InvalidResourceRequestException.class, () -> ask(master, anywhere(3 * GB + 1, 1)));
    assertEquals(USUAL, size(two));

    List<Container> granted = new ArrayList<>(ask(master, anywhere(2500, 1)));
    assertEquals(WHOLE, size(two));
    granted.addAll(ask(master));
    assertEquals(1, granted.size());
    assertEquals(3 * GB, granted.get(0).getResource().getMemorySize());
    post(two);
    assertEquals(WHOLE, size(two));
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("will be rebuilt"));
    assertEquals(WHOLE, size(two));

    kill(app(master));
    await(() -> size(one).equals(USUAL) && size(two).equals(USUAL));
  }

  @Test
  void aBoardKeepsItsReserveWhileALargerNodeHoldsTheContainer() throws Exception {
    start();
    MockNM board = board("one");
    node("large", 6 * GB);
    assertEquals(1, ask(run(), anywhere(2500, 1)).size());
    assertEquals(USUAL, size(board));
  }

  @Test
  void aSizeFromRmadminStandsUntilTheNodeRegistersAgainEvenIfItIsTheNodesOwn() throws Exception {
    start();
    MockNM node = board("one");
    ResourceOption own = ResourceOption.newInstance(SHIPPED, -1);
    rm.getAdminService()
        .updateNodeResource(
            UpdateNodeResourceRequest.newInstance(singletonMap(node.getNodeId(), own)));
    rm.drainEvents();
    post(node);
    assertEquals(SHIPPED, size(node));

    assertEquals(USUAL, size(board("one")));
  }

  @Test
  void soDoesOneFromTheFileOfDynamicResources() throws Exception {
    Configuration file = new Configuration(false);
    file.set("yarn.resource.dynamic.nodes", "one:1234");
    try (Writer out = Files.newBufferedWriter(confDir.resolve("dynamic-resources.xml"))) {
      file.writeXml(out);
    }
    start();
    assertEquals(SHIPPED, size(board("one")));
    assertEquals(USUAL, size(board("two")));
  }

  @Test
  void withAgentsDisabledANodeHasTheSizeInItsSettings() throws Exception {
    conf.set("yarn.scheduler.frugal.disable", "agent");
    start();
    assertEquals(SHIPPED, size(board("one")));

    MockNM resizedBefore = node("two", USUAL);
    post(resizedBefore);
    assertEquals(SHIPPED, size(resizedBefore));
  }
}

package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AsksTest extends Rig {
  private static final String RACK = "/default-rack";

  private MockAM master;

  @BeforeEach
  void runOneJob() throws Exception {
    start();
    node("one", 8 * GB);
    master = master(submit(job().withKeepContainers(true)));
    node("two", 4 * GB);
  }

  /** Past the ResourceManager's own checks, as a processor in front of the scheduler could go. */
  private Allocation allocate(List<ResourceRequest> rows, List<SchedulingRequest> constrained) {
    return scheduler.allocate(
        master.getApplicationAttemptId(), rows, constrained, null, null, null, null);
  }

  private List<Container> askOnlyOn(String host, int count) throws Exception {
    ResourceRequest rack = row(RACK, GB, count);
    ResourceRequest any = anywhere(GB, count);
    rack.setRelaxLocality(false);
    any.setRelaxLocality(false);
    return ask(master, row(host, GB, count), rack, any);
  }

  @Test
  void strictLocalityIsKept() throws Exception {
    assertEquals(Collections.nCopies(4, "two"), hosts(askOnlyOn("two", 6)));
    assertEquals(4, scheduler.getRootQueueMetrics().getAggregateNodeLocalContainersAllocated());
  }

  @Test
  void aWithdrawnAskLeavesNoHostBehind() throws Exception {
    askOnlyOn("three", 2);
    ask(master, anywhere(GB, 0));
    askOnlyOn("four", 2);
    node("three", 4 * GB);
    assertEquals(0, ask(master).size());
  }

  @Test
  void aBlacklistHoldsUntilItIsLifted() throws Exception {
    AllocateRequest request =
        AllocateRequest.newBuilder()
            .askList(Arrays.asList(anywhere(GB, 5)))
            .resourceBlacklistRequest(
                ResourceBlacklistRequest.newInstance(Arrays.asList("one"), null))
            .build();
    assertEquals(
        Collections.nCopies(4, "two"), hosts(master.allocate(request).getAllocatedContainers()));

    request =
        AllocateRequest.newBuilder()
            .resourceBlacklistRequest(
                ResourceBlacklistRequest.newInstance(null, Arrays.asList("one")))
            .build();
    assertEquals(Arrays.asList("one"), hosts(master.allocate(request).getAllocatedContainers()));
  }

  @Test
  void aHostRowWithoutItsRackStillGetsAContainer() throws Exception {
    assertEquals(1, ask(master, row("two", GB, 1), anywhere(GB, 1)).size());
  }

  @Test
  void aNegativeCountIsTakenAsNone() throws Exception {
    assertEquals(0, ask(master, row("two", GB, -1), anywhere(GB, -3)).size());
    assertEquals(0, scheduler.getRootQueueMetrics().getPendingMB());
    assertEquals(1, logged("-1 containers"));
  }

  @Test
  void theLatestSizeUnderOneKeyStands() throws Exception {
    ask(master, anywhere(8 * GB, 2));
    assertEquals(2 * GB, ask(master, anywhere(2 * GB, 1)).get(0).getResource().getMemorySize());
    assertEquals(0, scheduler.getRootQueueMetrics().getPendingMB());
  }

  @Test
  void rowsWithMissingFieldsAreSkipped() {
    List<ResourceRequest> rows =
        Arrays.asList(anywhere(GB, 1), anywhere(GB, 1), anywhere(GB, 1), null, anywhere(GB, 2));
    rows.get(0).setPriority(null);
    rows.get(1).setResourceName(null);
    rows.get(2).setCapability(null);
    assertEquals(2, allocate(rows, null).getContainers().size());
    assertEquals(1, logged("without a priority, a place or a size"));
  }

  @Test
  void absurdAmountsHarmNobodyElse() throws Exception {
    MockAM other = run();
    ResourceRequest huge = anywhere(GB, Integer.MAX_VALUE);
    huge.setCapability(Resource.newInstance(Long.MAX_VALUE, Integer.MIN_VALUE));
    allocate(Arrays.asList(huge), null);
    assertBooksAgree();
    assertEquals(1, ask(other, anywhere(GB, 1)).size());
    assertTrue(scheduler.getRootQueueMetrics().getPendingContainers() > 0);

    ask(master, anywhere(GB, 0));
    assertEquals(0, scheduler.getRootQueueMetrics().getPendingMB());
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void anotherApplicationsContainerCannotBeReleased() throws Exception {
    Container theirs = masterContainer(run());
    release(master, theirs);
    assertNotNull(scheduler.getRMContainer(theirs.getId()));
    assertEquals(1, logged("not its own"));
  }
}

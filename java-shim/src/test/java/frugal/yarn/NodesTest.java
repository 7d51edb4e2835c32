package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.junit.jupiter.api.Test;

class NodesTest extends Rig {
  private MockNM worker;
  private MockAM master;

  /** The master fills its own node, so every task goes to the worker. */
  private void runOneJob() throws Exception {
    start();
    node("head", GB);
    master = run();
    worker = node("worker", 2 * GB);
  }

  private void resize(int memoryMb, int graceMs) {
    ResourceOption size = ResourceOption.newInstance(Resource.newInstance(memoryMb, 8), graceMs);
    rm.getRMContext()
        .getDispatcher()
        .getEventHandler()
        .handle(new RMNodeResourceUpdateEvent(worker.getNodeId(), size));
    rm.drainEvents();
  }

  @Test
  void aLostNodesContainersAreAborted() throws Exception {
    runOneJob();
    List<Container> tasks = ask(master, anywhere(GB, 2));
    launch(worker, tasks.get(0));
    // By the dispatcher, as in a real expiry. MockRM's own way races with the scheduler's answer.
    RMNodeEvent expiry = new RMNodeEvent(worker.getNodeId(), RMNodeEventType.EXPIRE);
    rm.getRMContext().getDispatcher().getEventHandler().handle(expiry);
    rm.drainEvents();

    List<ContainerStatus> ended = master.doHeartbeat().getCompletedContainersStatuses();
    assertEquals(2, ended.size());
    assertEquals(ContainerExitStatus.ABORTED, ended.get(0).getExitStatus());
    assertEquals(GB, scheduler.getClusterResource().getMemorySize());
  }

  @Test
  void anUnhealthyNodeIsUsedAgainOnceItIsWell() throws Exception {
    runOneJob();
    worker.nodeHeartbeat(false);
    rm.drainEvents();
    assertEquals(0, ask(master, anywhere(GB, 1)).size());
    beat(worker);
    assertEquals(1, ask(master).size());
  }

  @Test
  void aNodeThatGrowsTakesMore() throws Exception {
    runOneJob();
    ask(master, anywhere(GB, 5));
    resize(4 * GB, -1);
    assertEquals(2, ask(master).size());
  }

  @Test
  void aNodeThatShrinksWarnsAndThenPreempts() throws Exception {
    runOneJob();
    ask(master, anywhere(GB, 2));
    resize(GB, 600_000);
    assertEquals(
        1, master.doHeartbeat().getPreemptionMessage().getStrictContract().getContainers().size());
    assertBooksAgree();

    resize(GB + 1, 0);
    ContainerStatus ended = master.doHeartbeat().getCompletedContainersStatuses().get(0);
    assertEquals(ContainerExitStatus.PREEMPTED, ended.getExitStatus());
    assertEquals(GB, usedMb(worker));
  }

  @Test
  void aDrainingNodeKeepsItsWorkAndGetsNoMore() throws Exception {
    runOneJob();
    List<Container> tasks = ask(master, anywhere(GB, 3));
    launch(worker, tasks.get(0));
    rm.sendNodeGracefulDecommission(worker, 600);
    rm.drainEvents();
    exit(worker, tasks.get(1), 0);
    assertEquals(0, ask(master).size());
    assertEquals(GB, usedMb(worker));

    rm.sendNodeEvent(worker, RMNodeEventType.RECOMMISSION);
    beat(worker);
    assertEquals(1, ask(master).size());
  }

  @Test
  void labelsSteerRequestsAndContainersFollowTheirNode() throws Exception {
    conf.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);
    conf.set(YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR, confDir.toUri() + "labels");
    runOneJob();
    RMNodeLabelsManager labels = rm.getRMContext().getNodeLabelManager();
    labels.addToCluserNodeLabels(Arrays.asList(NodeLabel.newInstance("ssd", false)));
    ResourceRequest onSsd = anywhere(GB, 1);
    onSsd.setNodeLabelExpression("ssd");
    assertEquals(0, ask(master, onSsd).size());

    labels.replaceLabelsOnNode(
        Collections.singletonMap(worker.getNodeId(), Collections.singleton("ssd")));
    rm.drainEvents();
    assertEquals(Arrays.asList("worker"), hosts(ask(master)));
    QueueMetrics root = scheduler.getRootQueueMetrics();
    assertEquals(GB, root.getPartitionQueueMetrics("ssd").getAllocatedMB());
    assertEquals(GB, root.getPartitionQueueMetrics("ssd").getAvailableMB());
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("will be rebuilt"));
    assertBooksAgree();

    labels.replaceLabelsOnNode(
        Collections.singletonMap(worker.getNodeId(), Collections.emptySet()));
    rm.drainEvents();
    assertEquals(0, root.getPartitionQueueMetrics("ssd").getAllocatedMB());
    assertEquals(2 * GB, root.getAllocatedMB());
  }

  @Test
  void aSilentNodeStaysSilentThroughARebuild() throws Exception {
    heartbeatEvery(50);
    start();
    MockAM unmanaged = MockRM.launchUAM(submit(job().withUnmanagedAM(true)), rm, node("one", GB));
    unmanaged.registerAppAttempt();
    MockNM silent = node("silent", 4 * GB);
    long heardMs = Time.monotonicNow();
    await(() -> Time.monotonicNow() > heardMs + 150);
    assertEquals(0, ask(unmanaged, anywhere(2 * GB, 1)).size());

    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("will be rebuilt"));
    assertEquals(0, ask(unmanaged).size());
    await(
        () -> {
          beat(silent);
          return usedMb(silent) > 0;
        });
  }
}

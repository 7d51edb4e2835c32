package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import frugal.yarn.scheduler.Containers;
import frugal.yarn.scheduler.Events.Outcome;
import frugal.yarn.scheduler.FrugalAttempt;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ContainersTest extends Rig {
  private MockNM node;
  private MockAM master;

  @BeforeEach
  void runOneJob() throws Exception {
    start();
    node = node("one", 4 * GB);
    master = run();
  }

  @Test
  void theCallThatAsksReturnsTheContainersThatFit() throws Exception {
    assertEquals(3, ask(master, anywhere(GB, 5)).size());
    assertEquals(2, wanted(master));
    assertEquals(4 * GB, usedMb(node));
  }

  @Test
  void theDispatcherHearsOfATaskOnlyWhenItIsItsApplicationsFirstOnANode() throws Exception {
    MockNM other = node("two", 4 * GB);
    List<Object> heard = new CopyOnWriteArrayList<>();
    Dispatcher dispatcher = rm.getRMContext().getDispatcher();
    dispatcher.register(RMAppEventType.class, event -> heard.add(event.getType()));
    dispatcher.register(RMAppAttemptEventType.class, event -> heard.add(event.getType()));

    for (int task = 0; task < 7; task++) {
      assertEquals(1, ask(master, anywhere(GB, 1)).size());
      rm.drainEvents();
    }
    assertEquals(1, Collections.frequency(heard, RMAppEventType.APP_RUNNING_ON_NODE));
    assertEquals(0, Collections.frequency(heard, RMAppAttemptEventType.CONTAINER_ALLOCATED));
    assertEquals(
        new HashSet<>(Arrays.asList(node.getNodeId(), other.getNodeId())),
        app(master).getRanNodes());
  }

  @Test
  void aRequestIsRoundedUpToTheMinimumAllocation() throws Exception {
    assertEquals(
        Resource.newInstance(2 * GB, 1), ask(master, anywhere(1408, 1)).get(0).getResource());
  }

  @Test
  void aFinishedContainersRoomGoesToTheNext() throws Exception {
    Container first = ask(master, anywhere(3 * GB, 2)).get(0);
    launch(node, first);
    exit(node, first, 0);
    AllocateResponse response = master.doHeartbeat();
    assertEquals(first.getId(), response.getCompletedContainersStatuses().get(0).getContainerId());
    assertEquals(1, response.getAllocatedContainers().size());
  }

  @Test
  void aReleasedContainerKeepsItsRoomUntilItsNodeConfirms() throws Exception {
    Container first = ask(master, anywhere(3 * GB, 2)).get(0);
    launch(node, first);
    release(master, first);
    release(master, first);
    assertEquals(0, ask(master).size());
    assertBooksAgree();

    exit(node, first, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
    assertEquals(1, ask(master).size());
  }

  @Test
  void aContainerThatIsNeverLaunchedExpires() throws Exception {
    Container unused = ask(master, anywhere(GB, 1)).get(0);
    scheduler.handle(new ContainerExpiredSchedulerEvent(unused.getId()));
    assertEquals(GB, usedMb(node));
  }

  @Test
  void anExpiryThatLostTheRaceWithTheLaunchIsIgnored() throws Exception {
    Container task = ask(master, anywhere(GB, 1)).get(0);
    launch(node, task);
    scheduler.handle(new ContainerExpiredSchedulerEvent(task.getId()));
    assertEquals(RMContainerState.RUNNING, scheduler.getRMContainer(task.getId()).getState());
  }

  @Test
  void grantsOnTheirWayAreNotAskedForTwice() throws Exception {
    ask(master, anywhere(GB, 5));
    ask(master, anywhere(GB, 2));
    node("two", 8 * GB);
    // The master has not heard of the two that the new node took, and wants one more.
    assertEquals(3, ask(master, anywhere(GB, 3)).size());
    assertEquals(0, wanted(master));
  }

  @Test
  void aGrantLostBeforeItIsCollectedIsAskedForAgainOnce() throws Exception {
    ask(master, anywhere(4 * GB, 1));
    MockNM lost = node("two", 4 * GB);
    RMContainer granted =
        scheduler.getNode(lost.getNodeId()).getCopiedListOfRunningContainers().get(0);
    rm.unRegisterNode(lost);
    scheduler.killContainer(granted);
    assertEquals(1, wanted(master));
    assertEquals(0, ask(master).size());

    node("three", 4 * GB);
    assertEquals(Arrays.asList("three"), hosts(ask(master)));
  }

  @Test
  void aGrantThatHadoopHasNoAskForGoesBack() throws Exception {
    ask(master, anywhere(4 * GB, 1));
    FrugalAttempt attempt = scheduler.getApplicationAttempt(master.getApplicationAttemptId());
    attempt.updateResourceRequests(Arrays.asList(anywhere(4 * GB, 0))); // The engine is not told.
    MockNM second = node("two", 4 * GB);
    beat(second);
    beat(second);
    assertEquals(1, logged("Gave back a grant"));
    assertEquals(0, usedMb(second));
    assertEquals(1, ask(master, anywhere(4 * GB, 1)).size());
  }

  @Test
  void theAuditNamesWhatTheEngineWasNotTold() throws Exception {
    FrugalAttempt attempt = scheduler.getApplicationAttempt(master.getApplicationAttemptId());
    attempt.updateResourceRequests(Arrays.asList(anywhere(GB, 2)));
    assertContains(scheduler.audit().get(0), "ask 1/", "Hadoop has 2 wanted", "engine has nothing");
    ask(master, anywhere(GB, 0));
  }

  @Test
  void anOpportunisticContainerIsNotCharged() throws Exception {
    Container extra =
        BuilderUtils.newContainer(
            ContainerId.newContainerId(master.getApplicationAttemptId(), 99),
            node.getNodeId(),
            "one:2",
            Resource.newInstance(3 * GB, 1),
            Priority.newInstance(TASKS),
            null,
            ExecutionType.OPPORTUNISTIC,
            0);
    SchedulerUtils.createOpportunisticRmContainer(rm.getRMContext(), extra, false)
        .handle(new RMContainerEvent(extra.getId(), RMContainerEventType.ACQUIRED));
    assertEquals(3, ask(master, anywhere(GB, 3)).size());
    assertBooksAgree();

    release(master, extra);
    assertNull(scheduler.getRMContainer(extra.getId()));
    assertEquals(4 * GB, usedMb(node));
  }

  @Test
  void onlyAContainersOwnExitCountsForOrAgainstItsNode() {
    assertEquals(Outcome.SUCCEEDED, Containers.outcome(0));
    assertEquals(Outcome.FAILED, Containers.outcome(1));
    assertEquals(Outcome.FAILED, Containers.outcome(ContainerExitStatus.KILLED_EXCEEDED_PMEM));
    assertEquals(Outcome.INTERRUPTED, Containers.outcome(ContainerExitStatus.KILLED_BY_APPMASTER));
  }
}

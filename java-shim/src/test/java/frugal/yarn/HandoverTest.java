package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.junit.jupiter.api.Test;

/** Masters that run elsewhere or succeed each other, and nodes that the operator retires. */
class HandoverTest extends Rig {
  private MockNM home;
  private MockNM leaving;
  private MockAM master;
  private Container task;

  @Test
  void anUnmanagedMasterTakesNoRoomAndItsFirstContainerIsATask() throws Exception {
    start();
    MockNM node = node("one", 2 * GB);
    RMApp app = submit(job().withUnmanagedAM(true));
    await(() -> app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.LAUNCHED);
    master =
        new MockAM(
            rm.getRMContext(),
            rm.getApplicationMasterService(),
            app.getCurrentAppAttempt().getAppAttemptId());
    master.registerAppAttempt();
    assertEquals(0, usedMb(node));

    List<Container> tasks = ask(master, anywhere(GB, 3));
    assertEquals(2, tasks.size());
    assertFalse(scheduler.getRMContainer(tasks.get(0).getId()).isAMContainer());
    rebuild();
    exit(node, tasks.get(0), 0);
    assertEquals(1, ask(master).size());

    master.unregisterAppAttempt();
    awaitState(app, RMAppState.FINISHED);
    assertEquals(0, scheduler.getRootQueueMetrics().getAllocatedMB());
  }

  @Test
  void aSecondMasterInheritsTheRunningContainersAndCanReleaseThem() throws Exception {
    start();
    MockNM node = node("one", 3 * GB);
    RMApp app = submit(job().withKeepContainers(true));
    MockAM first = master(app);
    List<Container> kept = ask(first, anywhere(GB, 2));
    for (Container container : kept) {
      launch(node, container);
    }

    exit(node, masterContainer(first), 1);
    await(() -> app.getAppAttempts().size() == 2);
    rebuild();
    await(() -> app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.ALLOCATED);
    MockAM second = rm.sendAMLaunched(app.getCurrentAppAttempt().getAppAttemptId());
    List<Container> inherited = second.registerAppAttempt().getContainersFromPreviousAttempts();
    assertEquals(new HashSet<>(kept), new HashSet<>(inherited));
    assertEquals(0, ask(second, anywhere(GB, 1)).size());

    release(second, kept.get(0));
    exit(node, kept.get(0), ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
    assertEquals(1, ask(second).size());
    assertEquals(3 * GB, usedMb(node));
  }

  @Test
  void aRetiredNodeFinishesItsWorkGetsNoMoreAndThenLeaves() throws Exception {
    retireANodeWithATask(600);
    List<Container> more = new ArrayList<>(ask(master, anywhere(GB, 3)));
    more.addAll(ask(master));
    assertEquals(Arrays.asList("home"), hosts(more));
    assertEquals(2 * GB, usedMb(leaving));

    exit(leaving, task, 0);
    master.unregisterAppAttempt();
    exit(home, masterContainer(master), 0);
    awaitState(app(master), RMAppState.FINISHED);
    awaitShutdown();
  }

  @Test
  void aTaskThatOutlastsTheGracePeriodIsAbortedWithoutBlame() throws Exception {
    retireANodeWithATask(1);
    awaitShutdown();

    List<ContainerStatus> ended = master.schedule().getCompletedContainersStatuses();
    assertEquals(task.getId(), ended.get(0).getContainerId());
    assertEquals(ContainerExitStatus.ABORTED, ended.get(0).getExitStatus());
    assertEquals(Arrays.asList("home"), hosts(ask(master, anywhere(GB, 1))));
  }

  /** What {@code yarn rmadmin -refreshNodes -g SECONDS -server} does. */
  private void retireANodeWithATask(int graceSeconds) throws Exception {
    Path excluded = Files.createFile(confDir.resolve("excluded"));
    conf.set(YarnConfiguration.RM_NODES_EXCLUDE_FILE_PATH, excluded.toString());
    start();
    home = node("home", 2 * GB);
    master = run();
    leaving = node("leaving", 4 * GB);
    task = ask(master, anywhere(2 * GB, 1)).get(0);
    launch(leaving, task);

    Files.write(excluded, Collections.singleton("leaving"));
    rm.getNodesListManager().refreshNodesGracefully(conf, graceSeconds);
    rm.waitForState(leaving.getNodeId(), NodeState.DECOMMISSIONING);
  }

  private void awaitShutdown() throws Exception {
    await(() -> leaving.nodeHeartbeat(true).getNodeAction() == NodeAction.SHUTDOWN);
    assertNull(scheduler.getNodeReport(leaving.getNodeId()));
    assertEquals(2 * GB, scheduler.getClusterResource().getMemorySize());
  }

  private void rebuild() {
    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged("will be rebuilt"));
    assertBooksAgree();
  }
}

package frugal.yarn;

import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DECREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.INCREASE_RESOURCE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A master resizes one of its two tasks, on a node that has a gigabyte to spare. */
class ResizesTest extends Rig {
  private static final int EXPIRY_MS = 2000;

  private MockNM node;
  private MockAM master;
  private Container task;
  private Container neighbour;

  @BeforeEach
  void runTwoTasks() throws Exception {
    conf.setInt(YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS, EXPIRY_MS);
    start();
    node = node("one", 4 * GB);
    master = run();
    launch(node, masterContainer(master));
    List<Container> tasks = ask(master, anywhere(GB, 2));
    task = tasks.get(0);
    neighbour = tasks.get(1);
    launch(node, task);
    launch(node, neighbour);
  }

  private List<UpdatedContainer> resize(ContainerUpdateType type, int memoryMb) throws Exception {
    return send(type, memoryMb).getUpdatedContainers();
  }

  private AllocateResponse send(ContainerUpdateType type, int memoryMb) throws Exception {
    Resource size = Resource.newInstance(memoryMb, 1);
    UpdateContainerRequest request =
        UpdateContainerRequest.newInstance(task.getVersion(), task.getId(), type, size, null);
    return master.sendContainerUpdateRequest(Collections.singletonList(request));
  }

  @Test
  void aResizeWhoseTokenCannotBeSignedIsRefusedAndTheContainerRunsOn() throws Exception {
    // A token holds its node's address, and this one fails without asking any name server.
    NetUtils.addStaticResolution("one", "[unresolved");
    AllocateResponse answer = send(INCREASE_RESOURCE, 2 * GB);
    assertContains(answer.getUpdateErrors().get(0).getReason(), "cannot sign");
    assertEquals(1, logged("Cannot sign a token"));
    assertEquals(3 * GB, usedMb(node));
    assertBooksAgree();

    NetUtils.addStaticResolution("one", "127.0.0.1");
    assertEquals(1, resize(INCREASE_RESOURCE, 2 * GB).size());
    exit(node, task, 0);
    assertEquals(2 * GB, usedMb(node));
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void anIncreaseThatNeverReachesItsNodeGoesBackToTheSizeThatTheNodeHas() throws Exception {
    exit(node, neighbour, 0);
    task = resize(INCREASE_RESOURCE, 3 * GB).get(0).getContainer();
    node.containerIncreaseStatus(task);
    rm.drainEvents();
    Thread.sleep(EXPIRY_MS * 3 / 2);
    rm.drainEvents();
    assertEquals(4 * GB, usedMb(node), "one that did reach it stays");

    task = resize(DECREASE_RESOURCE, 2 * GB).get(0).getContainer();
    task = resize(INCREASE_RESOURCE, 3 * GB).get(0).getContainer();
    await(() -> usedMb(node) == 3 * GB);
    UpdatedContainer undone = master.schedule().getUpdatedContainers().get(0);
    assertEquals(DECREASE_RESOURCE, undone.getUpdateType());
    assertEquals(2 * GB, undone.getContainer().getResource().getMemorySize());
    assertEquals(3 * GB, scheduler.getRootQueueMetrics().getAllocatedMB());
  }

  @Test
  void aContainerGrowsAndShrinksInTheCallThatAsks() throws Exception {
    task = resize(INCREASE_RESOURCE, 2 * GB).get(0).getContainer();
    ContainerTokenIdentifier token =
        BuilderUtils.newContainerTokenIdentifier(task.getContainerToken());
    assertEquals(1, token.getVersion());
    assertEquals(2 * GB, token.getResource().getMemorySize());
    assertEquals(4 * GB, usedMb(node));
    assertBooksAgree();

    assertEquals(DECREASE_RESOURCE, resize(DECREASE_RESOURCE, GB).get(0).getUpdateType());
    rm.drainEvents();
    assertEquals(2, node.nodeHeartbeat(true).getContainersToUpdate().get(0).getVersion());
    assertEquals(3 * GB, scheduler.getRootQueueMetrics().getAllocatedMB());
    assertEquals(0, scheduler.engine().rebuilds());
  }

  @Test
  void anIncreaseWaitsForRoomOnItsOwnNodeWithAReason() throws Exception {
    node("two", 8 * GB);
    assertEquals(0, resize(INCREASE_RESOURCE, 3 * GB).size());
    assertContains(app(master).getDiagnostics(), "2048 MB waits");

    exit(node, neighbour, 0);
    assertEquals(
        task.getId(), master.schedule().getUpdatedContainers().get(0).getContainer().getId());
    assertEquals(4 * GB, usedMb(node));
    assertEquals(0, scheduler.getRootQueueMetrics().getPendingMB());
  }

  @Test
  void anIncreaseEndsWithItsContainer() throws Exception {
    resize(INCREASE_RESOURCE, 3 * GB);
    exit(node, task, 0);
    assertEquals(0, master.schedule().getUpdatedContainers().size());
    assertEquals(2 * GB, usedMb(node));
    assertEquals(0, scheduler.getRootQueueMetrics().getPendingMB());
  }
}

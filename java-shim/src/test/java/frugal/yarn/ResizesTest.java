package frugal.yarn;

import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DECREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.INCREASE_RESOURCE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A master resizes one of its two tasks, on a node that has a gigabyte to spare. */
class ResizesTest extends Rig {
  private MockNM node;
  private MockAM master;
  private Container task;
  private Container neighbour;

  @BeforeEach
  void runTwoTasks() throws Exception {
    start();
    node = node("one", 4 * GB);
    master = run();
    List<Container> tasks = ask(master, anywhere(GB, 2));
    task = tasks.get(0);
    neighbour = tasks.get(1);
    launch(node, task);
    launch(node, neighbour);
  }

  private List<UpdatedContainer> resize(ContainerUpdateType type, int memoryMb) throws Exception {
    Resource size = Resource.newInstance(memoryMb, 1);
    UpdateContainerRequest request =
        UpdateContainerRequest.newInstance(task.getVersion(), task.getId(), type, size, null);
    return master
        .sendContainerUpdateRequest(Collections.singletonList(request))
        .getUpdatedContainers();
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
    assertEquals(0, scheduler.rebuilds());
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

package frugal.yarn;

import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.junit.jupiter.api.Test;

/** What a master hears before one of its containers is preempted. */
final class WarningsTest extends Rig {
  @Test
  void aMasterThatGivesTheContainerUpItselfLosesNoOther() throws Exception {
    conf.setBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true);
    conf.set("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", "600000");
    heartbeatEvery(500);
    capacityFile(
        "root.queues=default,other",
        "root.default.capacity=50",
        "root.default.user-limit-factor=2",
        "root.other.capacity=50");
    start();
    MockNM node = node("one", 4 * GB);
    RMApp first = submit(job());
    await(() -> beatThen(node, first.getCurrentAppAttempt().getMasterContainer() != null));
    MockAM master = master(first);
    beat(node);
    List<Container> tasks = ask(master, anywhere(GB, 3));
    RMApp late = submit(job().withQueue("other"));

    AtomicReference<PreemptionMessage> warning = new AtomicReference<>();
    await(
        () -> {
          warning.set(master.schedule().getPreemptionMessage());
          return beatThen(node, warning.get() != null);
        });
    assertEquals(
        singletonList(tasks.get(2).getId()),
        warning.get().getStrictContract().getContainers().stream()
            .map(PreemptionContainer::getId)
            .collect(Collectors.toList()));

    release(master, tasks.get(2));
    await(() -> beatThen(node, late.getCurrentAppAttempt().getMasterContainer() != null));
    assertEquals(0, scheduler.getRootQueueMetrics().getAggregatePreemptedContainers());
  }

  private boolean beatThen(MockNM node, boolean outcome) throws Exception {
    beat(node);
    return outcome;
  }
}

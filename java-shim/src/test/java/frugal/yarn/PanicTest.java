package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.yarn.scheduler.EngineService;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.Test;

class PanicTest extends Rig {
  private static final String PANIC = "will be rebuilt";

  @Test
  void aPanicIsLoggedAndLosesNoContainerAskOrBlacklist() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    List<Container> tasks = ask(master, anywhere(GB, 5));
    launch(node, tasks.get(0));
    launch(node, tasks.get(1));
    release(master, tasks.get(1));
    master.allocate(
        AllocateRequest.newBuilder()
            .resourceBlacklistRequest(
                ResourceBlacklistRequest.newInstance(Arrays.asList("two"), null))
            .build());

    EngineFaults.panic(scheduler, null);
    assertEquals(1, logged(PANIC));

    assertEquals(1, logged(EngineFaults.CAUSE));
    assertEquals(1, scheduler.engine().rebuilds());
    assertBooksAgree();
    node("two", 4 * GB);
    assertEquals(0, ask(master).size());

    exit(node, tasks.get(0), 0);
    exit(node, tasks.get(1), ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
    assertEquals(Arrays.asList("one", "one"), hosts(ask(master)));
  }

  @Test
  void anApplicationBehindTwoPanicsFailsAndTheOthersGoOn() throws Exception {
    capacityFile("maximum-am-resource-percent=0.5");
    start();
    MockNM node = node("one", 8 * GB);
    MockAM culprit = run();
    Container task = ask(culprit, anywhere(GB, 1)).get(0);
    MockAM bystander = run();
    launch(node, task);
    RMApp app = app(culprit);

    EngineFaults.panic(scheduler, app.getApplicationId());
    assertEquals(1, ask(culprit, anywhere(GB, 1)).size());
    EngineFaults.panic(scheduler, app.getApplicationId());
    assertBooksAgree();
    awaitState(app, RMAppState.FAILED);
    assertContains(app.getDiagnostics(), "failed twice", EngineFaults.CAUSE);
    assertEquals(2, logged(PANIC));
    assertEquals(2, logged("was serving " + app.getApplicationId()));

    assertEquals(6, ask(bystander, anywhere(GB, 7)).size());
    exit(node, task, ContainerExitStatus.KILLED_AFTER_APP_COMPLETION);
    assertEquals(1, ask(bystander).size());
  }

  @Test
  void aPanicThatKeepsComingIsRationedAndTheRecordsStayCurrent() throws Exception {
    start();
    MockNM node = node("one", 4 * GB);
    MockAM master = run();
    Container task = ask(master, anywhere(GB, 1)).get(0);
    for (int panics = 0; panics < 100; panics++) {
      EngineFaults.panic(scheduler, null);
    }
    assertEquals(EngineService.REBUILD_BURST, scheduler.engine().rebuilds());
    assertEquals(EngineService.REBUILD_BURST + 1, logged(PANIC));
    assertContains(scheduler.audit().get(0), "no engine");

    exit(node, task, 0);
    assertEquals(0, ask(master, anywhere(GB, 2)).size());
    assertEquals(GB, usedMb(node));
    assertEquals(2, wanted(master));
    scheduler = null; // There is no second book to audit.
  }

  @Test
  void theTimerMakesTheRebuildThatHadToWait() throws Exception {
    heartbeatEvery(500);
    start();
    await(
        () -> {
          EngineFaults.panic(scheduler, null);
          return logged(PANIC) > scheduler.engine().rebuilds();
        });
    await(() -> scheduler.engine().rebuilds() == logged(PANIC));
    assertEquals(Collections.emptyList(), scheduler.audit());
  }

  @Test
  void nothingThrownEscapesAnEvent() throws Exception {
    start();
    scheduler.handle(new SchedulerEvent(SchedulerEventType.NODE_UPDATE));
    assertEquals(1, logged("could not finish a change"));
    node("one", 2 * GB);
    assertEquals(1, ask(run(), anywhere(GB, 1)).size());
  }

  @Test
  void aStoppedSchedulerIgnoresLateCalls() throws Exception {
    start();
    MockNM node = node("one", 2 * GB);
    FrugalScheduler stopped = scheduler;
    scheduler = null;
    stopped.stop();
    stopped.serviceStop();
    beat(node);
    assertEquals(0, stopped.engine().rebuilds());
    assertContains(stopped.audit().get(0), "no engine");
  }
}

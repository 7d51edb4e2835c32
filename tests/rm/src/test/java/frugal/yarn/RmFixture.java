package frugal.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.replay.Application;
import frugal.kit.replay.Cluster;
import frugal.kit.replay.Node;
import frugal.kit.replay.Run;
import frugal.kit.replay.Run.Outcome;
import frugal.kit.replay.Run.Role;
import frugal.kit.replay.Setup;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.jupiter.api.AfterEach;

/**
 * A test of Frugal in a real ResourceManager. It ends by checking that Frugal was the scheduler,
 * that both books agree, that the engine failed only when told to, and that no node was overfull.
 */
abstract class RmFixture {
  static final String FRUGAL = FrugalScheduler.class.getName();
  static final String MASTER_SHARE = "yarn.scheduler.capacity.maximum-am-resource-percent";

  Cluster cluster;
  private int forcedPanics;
  private SteadyClock clock;

  static Setup setup(String scheduler) {
    return new Setup(scheduler).speedup(20);
  }

  /** Starts a cluster, in place of any that showed how a stock scheduler fares. */
  void start(Setup setup) {
    if (cluster != null) {
      cluster.close();
    }
    cluster = new Cluster(setup);
  }

  /** For a test that depends on what is learned from the tasks' times. */
  void steadyTheClock() {
    clock = new SteadyClock(cluster);
  }

  FrugalScheduler frugal() {
    return assertInstanceOf(FrugalScheduler.class, cluster.scheduler());
  }

  void panic(ApplicationId blamed) {
    EngineFaults.panic(frugal(), blamed);
    forcedPanics++;
    cluster.await("the engine is rebuilt", () -> frugal().engine().rebuilds() >= forcedPanics);
  }

  void restart(Node... first) {
    assertSound();
    cluster.restart(first);
    forcedPanics = 0;
  }

  void assertSound() {
    assertEquals(List.of(), frugal().audit());
    assertEquals(forcedPanics, frugal().engine().rebuilds(), "rebuilds of the engine");
    for (Node node : cluster.nodes()) {
      assertTrue(node.peakMb() <= node.spec().memoryMb(), node.spec() + " held " + node.peakMb());
    }
  }

  @AfterEach
  void auditAndStop() {
    try {
      assertSound();
    } finally {
      if (clock != null) {
        clock.release();
      }
      cluster.close();
    }
  }

  void awaitSuccess(Application... applications) {
    for (Application application : applications) {
      cluster.await(application.id() + " ends", application::hasEnded);
      assertEquals(FinalApplicationStatus.SUCCEEDED, application.status(), application::toString);
    }
  }

  /** Ends endless tasks as successes, as they start, until their jobs are done. */
  void letFinish(Application... applications) {
    cluster.await(
        "the jobs end",
        () -> {
          for (Application application : applications) {
            application.runs().stream()
                .filter(run -> run.role() != Role.MASTER)
                .forEach(run -> application.end(run, Outcome.SUCCEEDED));
          }
          return Stream.of(applications).allMatch(Application::hasEnded);
        });
    awaitSuccess(applications);
  }

  List<Run> awaitRunning(Application application, Role role, int count) {
    cluster.await(
        application.id() + " runs " + count + " of " + role,
        () -> application.runs(role, Outcome.RUNNING).size() == count);
    return application.runs(role, Outcome.RUNNING);
  }

  /** Waits until its master has called this often more, and the scheduler has caught up. */
  void awaitHeartbeats(Application application, int count) {
    long target = application.heartbeats() + count;
    cluster.await(application.id() + " has called", () -> application.heartbeats() >= target);
    cluster.awaitQuiet();
  }

  /** Waits until one message in its diagnostics has all these words. */
  void awaitTold(Application application, String... words) {
    cluster.await(
        application.id() + " is told " + List.of(words),
        () ->
            application.diagnostics().stream()
                .anyMatch(message -> Stream.of(words).allMatch(message::contains)));
  }
}

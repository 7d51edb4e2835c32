package frugal.kit.replay;

import frugal.kit.replay.Run.Outcome;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;

/** The process in a container: a task or a master. */
final class Worker {
  final Container container;
  final Node node;
  private final Consumer<Worker> onEnd;
  private final long createdMs = System.currentTimeMillis();
  Run run;

  /** What is left, in seconds on a free core of speed 1. */
  double work;

  /** Whether it uses a core. A master does not, nor does a reducer that waits for maps. */
  boolean isBusy;

  /** Whether the scheduler is known to have heard that it started. */
  boolean isAcknowledged;

  Worker(Container container, Node node, Run run, double work, Consumer<Worker> onEnd) {
    this.container = container;
    this.node = node;
    this.run = run;
    this.work = work;
    this.onEnd = onEnd;
  }

  boolean isRunning() {
    return run.outcome() == Outcome.RUNNING;
  }

  void end(double now, Outcome outcome) {
    run = run.ended(now, outcome);
    onEnd.accept(this);
  }

  ContainerStatus status() {
    return switch (run.outcome()) {
      case RUNNING -> NodeLink.running(container);
      case SUCCEEDED -> NodeLink.exited(container, ContainerExitStatus.SUCCESS);
      case FAILED -> NodeLink.exited(container, 1);
      case STOPPED -> NodeLink.exited(container, ContainerExitStatus.KILLED_BY_APPMASTER);
      case KILLED -> NodeLink.exited(container, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
      case LOST, NEVER_STARTED -> throw new IllegalStateException("no node reports " + run);
    };
  }

  /** What its node tells a ResourceManager that has restarted. */
  NMContainerStatus recoveryStatus() {
    return NodeLink.recovered(container, status(), createdMs);
  }
}

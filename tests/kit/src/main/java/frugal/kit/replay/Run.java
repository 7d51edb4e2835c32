package frugal.kit.replay;

import org.apache.hadoop.yarn.api.records.ContainerId;

/** What became of one container that a master used. {@code end} is infinite while it runs. */
public record Run(
    ContainerId id,
    String job,
    Role role,
    String node,
    long memoryMb,
    double start,
    double end,
    Outcome outcome) {

  public enum Role {
    MASTER,
    MAP,
    REDUCER,
    /** A task of a plain job. */
    TASK
  }

  public enum Outcome {
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** Its own master stopped it. */
    STOPPED,
    /** The ResourceManager had its node stop it. */
    KILLED,
    /** Its node went down under it. */
    LOST,
    /** It was granted on a node that was down. */
    NEVER_STARTED
  }

  Run ended(double time, Outcome how) {
    return new Run(id, job, role, node, memoryMb, start, time, how);
  }
}

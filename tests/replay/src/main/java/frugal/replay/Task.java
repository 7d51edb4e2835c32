package frugal.replay;

import java.util.List;

/** One task of a job. It outlives a master, as MapReduce's history does. */
final class Task {
  final Run.Role role;
  final int memoryMb;
  final double seconds;

  /** The hosts that hold its input. */
  final List<String> hosts;

  int failures;

  /** Where it succeeded, or null while it is not done. */
  Node doneOn;

  Task(Run.Role role, int memoryMb, double seconds, List<String> hosts) {
    this.role = role;
    this.memoryMb = memoryMb;
    this.seconds = seconds;
    this.hosts = hosts;
  }

  boolean isDone() {
    return doneOn != null;
  }
}

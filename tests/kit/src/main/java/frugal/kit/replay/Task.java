package frugal.kit.replay;

import java.util.List;

/** One task of a job. It outlives a master, as MapReduce's history does. */
final class Task {
  final Run.Role role;
  final int memoryMb;
  final double seconds;

  /** The hosts that hold its input. */
  final List<String> hosts;

  /** How long after its master's start it is asked for. */
  final double arrival;

  int failures;

  /** When it was first asked for, and how long after that it succeeded. */
  double asked = Job.FOREVER;

  double response;

  /** Where it succeeded, or null while it is not done. */
  Node doneOn;

  Task(Run.Role role, int memoryMb, double seconds, List<String> hosts, double arrival) {
    this.role = role;
    this.memoryMb = memoryMb;
    this.seconds = seconds;
    this.hosts = hosts;
    this.arrival = arrival;
  }

  boolean isRemoteOn(String host) {
    return !hosts.isEmpty() && !hosts.contains(host);
  }

  boolean isDone() {
    return doneOn != null;
  }
}

package frugal.kit.replay.throughput;

import java.util.ArrayList;
import java.util.List;

/** What was seen in one period. */
final class Tally {
  /** Those whose masters were told of their success. */
  long containers;

  long nodeHeartbeats;
  long longestSilenceNanos;

  /** Those among them that were larger than the rest. */
  long large;

  /** The length of each timed call, and how many of those got all of their ask at once. */
  final List<Long> callNanos = new ArrayList<>();

  long asksMet;

  /** From when each paced master's call was due until it was answered. */
  final List<Long> dueNanos = new ArrayList<>();

  static long percentile(List<Long> nanos, int percent) {
    int rank = Math.min(nanos.size() - 1, (int) ((long) nanos.size() * percent / 100));
    return nanos.isEmpty() ? 0 : nanos.stream().sorted().toList().get(rank);
  }

  void add(Tally other) {
    containers += other.containers;
    longestSilenceNanos = Math.max(longestSilenceNanos, other.longestSilenceNanos);
    nodeHeartbeats += other.nodeHeartbeats;
    large += other.large;
    callNanos.addAll(other.callNanos);
    dueNanos.addAll(other.dueNanos);
    asksMet += other.asksMet;
  }
}

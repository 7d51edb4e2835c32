package frugal.kit.replay.throughput;

import java.util.ArrayList;
import java.util.List;

/** What was seen in one period. */
final class Tally {
  /** Those whose masters were told of their success. */
  long containers;

  long longestSilenceNanos;

  /** The length of each call that made a new ask, and how many of those got all of it at once. */
  final List<Long> askNanos = new ArrayList<>();

  long asksMet;

  void add(Tally other) {
    containers += other.containers;
    longestSilenceNanos = Math.max(longestSilenceNanos, other.longestSilenceNanos);
    askNanos.addAll(other.askNanos);
    asksMet += other.asksMet;
  }
}

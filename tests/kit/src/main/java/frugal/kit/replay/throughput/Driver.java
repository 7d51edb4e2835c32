package frugal.kit.replay.throughput;

import frugal.kit.replay.Manager;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * One thread's part of the load. Its nodes and masters take turns, each calling once in a round as
 * on a real cluster.
 */
final class Driver {
  interface Master {
    /** Makes one call, and returns whether it has more to make. */
    boolean heartbeat(Tally tally) throws IOException, YarnException;
  }

  /** The driver waits while this many events are queued: enough that no dispatcher runs dry. */
  private static final int MOST_BACKLOG = 500;

  private static final long PAUSE_NANOS = 100_000;

  /** In the order of their next calls. Any thread may add one. */
  final Queue<Master> masters = new LinkedBlockingQueue<>();

  private final Manager manager;
  private final List<BusyNode> nodes;
  private final long dueNanos;
  private long nodeCalls;

  /** The masters' calls that are due, times the number of nodes. */
  private long owed;

  Driver(Manager manager, List<BusyNode> nodes) {
    this.manager = manager;
    this.nodes = nodes;
    dueNanos = TimeUnit.MILLISECONDS.toNanos(manager.heartbeatMs()) * 4 / 5;
  }

  /** A round starts as soon as the last one ends, and is spread over at least {@code roundMs}. */
  Tally driveUntil(long endNanos, long roundMs) throws IOException, YarnException {
    Tally tally = new Tally();
    long gapNanos = TimeUnit.MILLISECONDS.toNanos(roundMs) / nodes.size();
    long nextNanos = System.nanoTime();
    for (long now = nextNanos; now - endNanos < 0; now = System.nanoTime()) {
      BusyNode node = nodes.get((int) (nodeCalls % nodes.size()));
      if (now - nextNanos < 0) {
        LockSupport.parkNanos(nextNanos - now);
      } else if (manager.backlog() >= MOST_BACKLOG && node.silentNanos() < dueNanos) {
        // A round never takes longer than a real cluster's. That cannot flood the queues, because
        // the scheduler's holds one update for each node, however often the node reports.
        LockSupport.parkNanos(PAUSE_NANOS);
      } else if (owed <= 0 || masters.isEmpty()) {
        tally.longestSilenceNanos = Math.max(tally.longestSilenceNanos, node.silentNanos());
        node.heartbeat();
        nodeCalls++;
        tally.nodeHeartbeats++;
        owed += masters.size();
        nextNanos += gapNanos;
      } else {
        Master master = masters.remove();
        if (master.heartbeat(tally)) {
          masters.add(master);
        }
        owed -= nodes.size();
        if (roundMs > 0) {
          tally.dueNanos.add(System.nanoTime() - nextNanos);
        }
      }
    }
    return tally;
  }
}

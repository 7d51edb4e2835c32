package frugal.kit.replay;

import frugal.kit.replay.Run.Role;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;

/**
 * A master that treats the scheduler as MapReduce's {@code RMContainerAllocator} does. It does not
 * speculate, and it weighs only memory against its headroom.
 */
final class MapReduceMaster extends Master {
  private static final int URGENT_MAP_PRIORITY = 5;
  private static final int REDUCER_PRIORITY = 10;
  private static final int MAP_PRIORITY = 20;

  /** The share of the job's room that reducers may take, or lose at a stroke, while maps wait. */
  private static final double REDUCER_SHARE = 0.5;

  /** The reducers that have not been asked for. */
  private final Deque<Task> heldBack = new ArrayDeque<>();

  private final long mapMb;
  private final long reducerMb;
  private boolean isPastSlowStart;

  MapReduceMaster(Application application, MasterLink link, Timeline timeline) {
    super(application, link, timeline);
    mapMb = job.tasks.memoryMb();
    reducerMb = job.reducers.memoryMb();
  }

  @Override
  void request(Task task, boolean isUrgent) {
    if (task.role == Role.REDUCER) {
      heldBack.add(task);
    } else if (isUrgent) {
      asks.add(task, URGENT_MAP_PRIORITY, List.of(), timeline.now());
    } else {
      List<String> hosts = task.hosts.stream().filter(host -> !blacklist.shuns(host)).toList();
      asks.add(task, MAP_PRIORITY, hosts, timeline.now());
    }
  }

  @Override
  float progress() {
    double maps = shareDone(Role.MAP);
    double reducers = job.reducers.count() == 0 ? maps : shareDone(Role.REDUCER);
    return (float) (0.05 + 0.45 * maps + 0.45 * reducers);
  }

  @Override
  void pace() {
    boolean mapsAreDone = shareDone(Role.MAP) == 1;
    for (Assignment it : assigned.values()) {
      it.worker().node.setBusy(it.worker(), mapsAreDone || it.task().role == Role.MAP);
    }
  }

  @Override
  void take(AllocateResponse response) {
    for (NodeReport report : response.getUpdatedNodes()) {
      if (report.getNodeState().isUnusable()) {
        abandon(report.getNodeId());
      }
    }
    super.take(response);
    if (job.reducers.count() > 0 && !makeRoomForMaps()) {
      rampReducers();
    }
  }

  private void abandon(NodeId node) {
    for (Assignment it : List.copyOf(assigned.values())) {
      if (it.worker().node.id().equals(node)) {
        stop(it);
        request(it.task(), true);
      }
    }
    if (shareDone(Role.REDUCER) < 1) {
      finishedMaps().stream().filter(map -> map.doneOn.id().equals(node)).forEach(this::rerun);
    }
  }

  List<Task> finishedMaps() {
    return application.tasks.stream().filter(t -> t.role == Role.MAP && t.isDone()).toList();
  }

  /** Runs a map again because its output is gone. Reducers wait for it. */
  void rerun(Task map) {
    map.doneOn = null;
    request(map, true);
    pace();
  }

  /** Kills reducers if maps wait, none runs and none seems able to. Returns whether it did. */
  private boolean makeRoomForMaps() {
    List<Asks.Ask> maps = asked(Role.MAP);
    if (maps.isEmpty() || !running(Role.MAP).isEmpty()) {
      return false;
    }
    long stuck =
        maps.stream().filter(ask -> timeline.now() - ask.since() > job.reducerPatience).count();
    if (stuck == 0 && headroomMb - asked(Role.REDUCER).size() * reducerMb < mapMb) {
      stuck = maps.size();
    }
    if (stuck == 0) {
      return false;
    }
    withdrawReducers(Long.MAX_VALUE);
    long wantedMb = Math.min(Math.max(mapMb, (long) (roomMb() * REDUCER_SHARE)), stuck * mapMb);
    List<Assignment> victims =
        running(Role.REDUCER).stream()
            .sorted(Comparator.comparingDouble(it -> it.task().seconds - it.worker().work))
            .limit((wantedMb + reducerMb - 1) / reducerMb)
            .toList();
    for (Assignment victim : victims) {
      stop(victim);
      request(victim.task(), false);
    }
    return true;
  }

  /** Asks for as many reducers as the finished share of maps earns, or as the maps leave room. */
  private void rampReducers() {
    isPastSlowStart |= finishedMaps().size() >= Math.ceil(job.slowStart * job.tasks.count());
    if (heldBack.isEmpty() || !isPastSlowStart) {
      return;
    }
    long more = heldBack.size();
    if (!asked(Role.MAP).isEmpty()) {
      long earnedMb = (long) (roomMb() * Math.min(shareDone(Role.MAP), REDUCER_SHARE));
      long limitMb = Math.max(earnedMb, roomMb() - wanted(Role.MAP) * mapMb);
      more = Math.min(more, (limitMb - wanted(Role.REDUCER) * reducerMb) / reducerMb);
    }
    withdrawReducers(Math.max(0, -more));
    for (long i = 0; i < more; i++) {
      asks.add(heldBack.remove(), REDUCER_PRIORITY, List.of(), timeline.now());
    }
  }

  private void withdrawReducers(long most) {
    for (Asks.Ask ask : asked(Role.REDUCER).stream().limit(most).toList()) {
      asks.remove(ask.task());
      heldBack.add(ask.task());
    }
  }

  private long roomMb() {
    return headroomMb + running(Role.MAP).size() * mapMb + running(Role.REDUCER).size() * reducerMb;
  }

  private int wanted(Role role) {
    return asked(role).size() + running(role).size();
  }

  private List<Asks.Ask> asked(Role role) {
    return asks.stream().filter(ask -> ask.task().role == role).toList();
  }

  private List<Assignment> running(Role role) {
    return assigned.values().stream().filter(it -> it.task().role == role).toList();
  }

  private double shareDone(Role role) {
    return application.tasks.stream()
        .filter(task -> task.role == role)
        .mapToInt(task -> task.isDone() ? 1 : 0)
        .average()
        .orElse(1);
  }
}

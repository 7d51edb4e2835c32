package frugal.kit.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** The tasks that a master has asked containers for, and the rows that say so to the scheduler. */
final class Asks {
  /** A task counts once at each of its places: its hosts, their racks, and anywhere. */
  record Ask(Task task, int priority, Set<String> places, double since) {}

  private record Row(int priority, String place, int memoryMb) {}

  private static final Comparator<Row> AS_MAPREDUCE_SENDS =
      Comparator.comparingInt(Row::priority).thenComparing(Row::place);

  private final Map<Task, Ask> asks = new LinkedHashMap<>();
  private final Map<Row, Integer> counts = new HashMap<>();
  private final Set<Row> changed = new LinkedHashSet<>();

  void add(Task task, int priority, List<String> hosts, double now) {
    Set<String> places = new LinkedHashSet<>(hosts);
    hosts.forEach(host -> places.add(Topology.rackOf(host)));
    places.add(ResourceRequest.ANY);
    Ask ask = new Ask(task, priority, places, now);
    asks.put(task, ask);
    task.asked = Math.min(task.asked, now);
    ask.places.forEach(place -> count(ask, place, 1));
  }

  void remove(Task task) {
    Ask ask = asks.remove(task);
    ask.places.forEach(place -> count(ask, place, -1));
  }

  /** Stops preferring a host. Its rack's row stays. */
  void dropHost(String host) {
    for (Ask ask : asks.values()) {
      if (ask.places.remove(host)) {
        count(ask, host, -1);
      }
    }
  }

  private void count(Ask ask, String place, int change) {
    Row row = new Row(ask.priority, place, ask.task.memoryMb);
    counts.merge(row, change, Integer::sum);
    changed.add(row);
  }

  /** The asks, oldest first. */
  Stream<Ask> stream() {
    return asks.values().stream();
  }

  /** New objects for the rows that the scheduler has not had yet. */
  List<ResourceRequest> changedRows() {
    List<ResourceRequest> rows = new ArrayList<>();
    for (Row row : changed.stream().sorted(AS_MAPREDUCE_SENDS).toList()) {
      Resource size = Resource.newInstance(row.memoryMb, 1);
      Priority priority = Priority.newInstance(row.priority);
      rows.add(ResourceRequest.newInstance(priority, row.place, size, counts.get(row)));
    }
    return rows;
  }

  void sent() {
    changed.clear();
    counts.values().removeIf(count -> count == 0);
  }

  void resend(Ask ask) {
    ask.places.forEach(place -> count(ask, place, 0));
  }

  void resendAll() {
    changed.addAll(counts.keySet());
  }
}

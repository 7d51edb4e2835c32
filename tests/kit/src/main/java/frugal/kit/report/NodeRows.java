package frugal.kit.report;

import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Container;
import frugal.kit.results.Run;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;

/** A node's containers, dealt into as few rows as let none overlap. */
record NodeRows(String node, List<List<Container>> rows) {
  /** The workers in order, idle ones too, and then any other node that ran a container. */
  static List<NodeRows> of(List<Run.Usage> workers, Execution execution) {
    var nodes = new LinkedHashMap<String, NodeRows>();
    workers.forEach(worker -> nodes.computeIfAbsent(worker.name(), NodeRows::empty));
    execution.containers().stream()
        .map(Container::node)
        .sorted()
        .forEach(node -> nodes.computeIfAbsent(node, NodeRows::empty));
    execution.containers().stream()
        .sorted(Comparator.comparingDouble(Container::start))
        .forEach(container -> nodes.get(container.node()).add(container));
    return List.copyOf(nodes.values());
  }

  private static NodeRows empty(String node) {
    var rows = new ArrayList<List<Container>>();
    rows.add(new ArrayList<>());
    return new NodeRows(node, rows);
  }

  private void add(Container container) {
    for (List<Container> row : rows) {
      if (row.isEmpty() || row.get(row.size() - 1).end() <= container.start()) {
        row.add(container);
        return;
      }
    }
    rows.add(new ArrayList<>(List.of(container)));
  }

  /** The node's quota and how much of it the run used, where that is known. */
  String load(List<Run.Usage> workers, Execution execution) {
    return workers.stream()
        .filter(worker -> worker.name().equals(node))
        .map(
            worker ->
                Text.format(
                    "%.2f cores, %.0f%% busy",
                    worker.cores(),
                    100 * worker.cpuSeconds() / worker.cores() / execution.seconds()))
        .findAny()
        .orElse("");
  }
}

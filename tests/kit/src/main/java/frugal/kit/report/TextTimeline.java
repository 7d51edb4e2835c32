package frugal.kit.report;

import static frugal.kit.report.Text.format;

import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Container;
import frugal.kit.results.Run;
import java.util.Arrays;
import java.util.List;

/** A run's containers on its nodes, for a terminal. */
public final class TextTimeline {
  public static final String KEY =
      "[ start, A application master, m map, f reducer fetching, R reducing, x killed or failed";

  private static final int COLUMNS = 100;

  private TextTimeline() {}

  /** Each run, after its lead-in if it had one, and then the key. */
  public static String draw(List<Run> runs) {
    var text = new StringBuilder();
    for (Run run : runs) {
      if (run.leadIn() != null) {
        text.append(format("%s, lead-in: %.1f s\n", run.id(), run.leadIn().seconds()));
        text.append(chart(List.of(), run.leadIn()));
      }
      text.append(format("%s: %.1f s", run.id(), run.score()));
      if (!run.workers().isEmpty()) {
        text.append(format(", %.1f CPU-seconds on %.2f cores", run.cpuSeconds(), run.cores()));
      }
      text.append('\n').append(chart(run.workers(), run.timed())).append('\n');
    }
    return runs.isEmpty() ? "" : text + KEY + "\n";
  }

  public static String chart(List<Run.Usage> workers, Execution execution) {
    List<NodeRows> nodes = NodeRows.of(workers, execution);
    int width = nodes.stream().mapToInt(node -> node.node().length()).max().orElse(1);
    double step = execution.seconds() / COLUMNS;
    var text = new StringBuilder(" ".repeat(width + 2));
    for (int column = 0; column < COLUMNS; column += 10) {
      text.append(format("%-10.0f", column * step));
    }
    text.append('\n');
    for (NodeRows node : nodes) {
      for (int i = 0; i < node.rows().size(); i++) {
        String name = format("%-" + width + "s", i == 0 ? node.node() : "");
        String line =
            name
                + " |"
                + cells(node.rows().get(i), step)
                + "| "
                + (i == 0 ? node.load(workers, execution) : "");
        text.append(line.stripTrailing()).append('\n');
      }
    }
    return text.toString();
  }

  private static String cells(List<Container> row, double step) {
    char[] cells = new char[COLUMNS];
    Arrays.fill(cells, ' ');
    for (Container container : row) {
      // A node's clock may differ from the ResourceManager's.
      int first = Math.max(0, Math.min(COLUMNS - 1, (int) Math.round(container.start() / step)));
      long end = Math.min(COLUMNS, Math.round(container.end() / step));
      cells[first] = '[';
      for (int column = first + 1; column < end; column++) {
        cells[column] = letter(container, column * step);
      }
    }
    return new String(cells);
  }

  private static char letter(Container container, double time) {
    if (!container.useful()) {
      return 'x';
    }
    return switch (container.role()) {
      case AM -> 'A';
      case MAP -> 'm';
      case REDUCE -> time < container.fetched() ? 'f' : 'R';
    };
  }
}

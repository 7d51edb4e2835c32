package frugal.kit.report;

import static frugal.kit.report.Text.format;

import frugal.kit.results.Execution.Container;
import frugal.kit.results.Run;
import frugal.kit.results.Standings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs side by side on one time scale, with a band for each node and a bar for each container. */
public final class SvgTimeline {
  private static final int LABEL_WIDTH = 135;
  private static final int PLOT_WIDTH = 420;
  private static final int PANEL_WIDTH = LABEL_WIDTH + PLOT_WIDTH + 25;
  private static final int TOP = 72;
  private static final int ROW = 13;
  private static final int GAP = 8;

  /** Colours that stay apart for colour-blind readers. */
  private enum Paint {
    AM("application master", "#555555"),
    MAP("map", "#0072b2"),
    FETCH("reducer, fetching", "#f5d08a"),
    REDUCE("reducer, reducing", "#e69f00"),
    LOST("killed or failed", "#cc79a7");

    private final String meaning;
    private final String colour;

    Paint(String meaning, String colour) {
      this.meaning = meaning;
      this.colour = colour;
    }
  }

  private final StringBuilder svg = new StringBuilder();

  /** The rows that each node needs in any panel, so that its band is level across them. */
  private final Map<String, Integer> bandRows = new LinkedHashMap<>();

  private final double longest;
  private final int bottom;

  private SvgTimeline(List<Run> runs) {
    for (Run run : runs) {
      for (NodeRows node : NodeRows.of(run.workers(), run.timed())) {
        // Two rows leave room for the label.
        bandRows.merge(node.node(), Math.max(2, node.rows().size()), Math::max);
      }
    }
    longest = runs.stream().mapToDouble(Run::score).max().orElseThrow();
    bottom = TOP + bandRows.values().stream().mapToInt(rows -> rows * ROW + GAP).sum();
  }

  /** Draws {@code runs}, taking their floors from {@code all}. */
  public static String draw(List<Run> runs, List<Run> all) {
    var picture = new SvgTimeline(runs);
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      picture.svg.append(format("<g transform='translate(%d)'>\n", i * PANEL_WIDTH));
      picture.panel(run);
      Standings.of(run.trial(), all).floor(run).ifPresent(picture::floor);
      picture.svg.append("</g>\n");
    }
    picture.key();
    return format(
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' \
        font-family='sans-serif' font-size='11'>
        <rect width='100%%' height='100%%' fill='white'/>
        %3$s</svg>
        """,
        Math.max(runs.size() * PANEL_WIDTH, 720), picture.bottom + 55, picture.svg);
  }

  private void panel(Run run) {
    text(
        10,
        22,
        "font-size='14' font-weight='bold'",
        format("%s: %.0f s", run.scheduler(), run.score()));
    text(10, 38, "", run.setup().about());
    text(10, 53, "fill='#666'", run.trial().title());
    var bands = new ArrayList<>(bandRows.keySet());
    for (NodeRows node : NodeRows.of(run.workers(), run.timed())) {
      int above = bands.indexOf(node.node());
      int top =
          TOP + bands.stream().limit(above).mapToInt(name -> bandRows.get(name) * ROW + GAP).sum();
      band(node, top, node.load(run.workers(), run.timed()));
    }
    double step = tickStep(longest);
    for (int tick = 0; tick * step <= longest; tick++) {
      bar(x(tick * step), bottom - GAP + 2, 1, 4, "#666");
      text(x(tick * step), bottom + 10, "text-anchor='middle'", format("%.0f s", tick * step));
    }
  }

  private void band(NodeRows node, int top, String load) {
    bar(LABEL_WIDTH, top - 1, PLOT_WIDTH, bandRows.get(node.node()) * ROW + 1, "#f3f3f3");
    text(10, top + 10, "", node.node());
    text(10, top + 22, "fill='#666' font-size='10'", load);
    for (int row = 0; row < node.rows().size(); row++) {
      for (Container container : node.rows().get(row)) {
        container(container, top + row * ROW);
      }
    }
  }

  private void container(Container container, int y) {
    Paint paint =
        switch (container.role()) {
          case AM -> Paint.AM;
          case MAP -> Paint.MAP;
          case REDUCE -> Paint.REDUCE;
        };
    double left = x(container.start());
    // The missing pixel parts a container from the next one in its row.
    double width = Math.max(1, x(container.end()) - left - 1);
    bar(left, y, width, ROW - 1, (container.useful() ? paint : Paint.LOST).colour);
    if (container.useful() && container.fetched() > container.start()) {
      bar(left, y, Math.min(width, x(container.fetched()) - left), ROW - 1, Paint.FETCH.colour);
    }
  }

  private void floor(double seconds) {
    svg.append(
        format(
            "<path d='M%.1f %dV%d' stroke='black' stroke-dasharray='4 3'/>\n",
            x(seconds), TOP - 4, bottom - GAP));
    text(x(seconds), TOP - 7, "text-anchor='middle'", format("floor %.0f s", seconds));
  }

  private void key() {
    int left = 10;
    for (Paint paint : Paint.values()) {
      bar(left, bottom + 28, 18, ROW - 1, paint.colour);
      text(left + 23, bottom + 38, "", paint.meaning);
      left += 45 + 6 * paint.meaning.length();
    }
  }

  /** The least of 1, 2, 5, 10, 20 and so on that gives at most eight ticks. */
  private static double tickStep(double seconds) {
    for (double decade = 1; ; decade *= 10) {
      for (int multiple : List.of(1, 2, 5)) {
        if (seconds / (decade * multiple) < 8) {
          return decade * multiple;
        }
      }
    }
  }

  private double x(double seconds) {
    return LABEL_WIDTH + PLOT_WIDTH * seconds / longest;
  }

  private void bar(double x, int y, double width, int height, String colour) {
    svg.append(
        format(
            "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>\n",
            x, y, width, height, colour));
  }

  private void text(double x, int y, String attributes, String words) {
    String escaped = words.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    svg.append(format("<text x='%.1f' y='%d' %s>%s</text>\n", x, y, attributes, escaped));
  }
}

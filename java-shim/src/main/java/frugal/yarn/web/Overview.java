package frugal.yarn.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.lang3.StringUtils.containsIgnoreCase;

import com.google.gson.annotations.SerializedName;
import frugal.jni.Json;
import frugal.yarn.scheduler.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.time.DurationFormatUtils;

/** The queues, jobs and nodes as markup. Each table is cut short, and a search finds the rest. */
public final class Overview {
  public static final int MOST_ROWS = 50;

  private static final class NodeList {
    List<Node> nodes;
  }

  private static final class Node {
    String name;
    String status;

    @SerializedName("class")
    String rank;

    double index;
    int tasks;
    long memoryMb;
    long usedMemoryMb;
    Hardware hardware;
    Draw draw;
    List<String> notes;
  }

  private static final class Draw {
    double watts;
    boolean isMeasured;
    Integer capMhz;
  }

  private static final class Hardware {
    List<Cores> cores;
    Double celsius;
  }

  private static final class Cores {
    int count;
    Integer maxMhz;
  }

  private final String jobPages;
  private final String search;

  Overview(String jobPages, String search) {
    this.jobPages = jobPages;
    this.search = search;
  }

  Html draw(Status status, String nodeReport, List<Status.Span> spans) {
    List<Node> nodes = Json.GSON.fromJson(nodeReport, NodeList.class).nodes;
    // Jobs that wait, and nodes that need a look, come first.
    status.jobs.sort(Comparator.comparing(job -> job.reason == null));
    nodes.sort(Comparator.comparing(node -> node.status.equals("open") && node.notes.isEmpty()));
    spans.removeIf(span -> !matches(span.job, span.node));
    return Html.of("<style>" + style() + "</style><div class=\"frugal\">")
        .add(
            "<form><input name=\"find\" value=\"{}\" aria-label=\"Find\""
                + " placeholder=\"Find a queue, job, user or node\"></form>{}",
            search,
            summary(status))
        .add(
            "<h2>Queues</h2>{}",
            table(
                "Queue,Jobs,Memory in use,Lent,Guarantee,Ceiling",
                status.queues.stream().filter(queue -> matches(queue.path)),
                Overview::queueRow))
        .add(
            "<h2>Jobs</h2>{}",
            table(
                "Job,Name,User,Queue,Has,Wants,Waits",
                status.jobs.stream().filter(job -> matches(job.id, job.name, job.user, job.queue)),
                this::jobRow))
        .add(
            "<h2>Nodes</h2>{}",
            table(
                "Node,Index,Class,Tasks,Memory in use,Cores,Power,State",
                nodes.stream().filter(node -> matches(node.name, node.rank, node.status)),
                Overview::nodeRow))
        .add("<h2>Recent containers</h2>{}</div>", Timeline.draw(spans, MOST_ROWS));
  }

  private boolean matches(String... texts) {
    return Arrays.stream(texts).anyMatch(text -> containsIgnoreCase(text, search));
  }

  private static String style() {
    try {
      return IOUtils.resourceToString("frugal/page.css", UTF_8, Overview.class.getClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Html summary(Status status) {
    Status.Figures sum = status.figures;
    Html summary =
        Html.of(
            "<p>So far {} containers were granted, {} lent, {} recalled and {} preempted.</p>",
            sum.grants,
            sum.loans,
            sum.recalls,
            sum.preemptions);
    status.faults.forEach(fault -> summary.add("<p class=\"fault\">Audit: {}</p>", fault));
    return summary;
  }

  private static <T> Html table(String headings, Stream<T> all, Function<T, Object[]> cells) {
    List<T> rows = all.collect(Collectors.toList());
    if (rows.isEmpty()) {
      return Html.of("<p>None.</p>");
    }
    Html table = Html.of("<table><tr>");
    Arrays.stream(headings.split(",")).forEach(heading -> table.add("<th>{}</th>", heading));
    for (T row : rows.subList(0, Math.min(MOST_ROWS, rows.size()))) {
      table.add("</tr><tr>");
      Arrays.stream(cells.apply(row)).forEach(cell -> table.add("<td>{}</td>", cell));
    }
    table.add("</tr></table>");
    return rows.size() <= MOST_ROWS
        ? table
        : table.add("<p>{} more. Search to find them.</p>", rows.size() - MOST_ROWS);
  }

  private static Object[] queueRow(Status.Queue queue) {
    return new Object[] {
      queue.path + (queue.stopped ? " (stopped)" : ""),
      queue.jobs,
      bar(queue.usedMb, queue.ceilingMb),
      size(queue.lentMb),
      size(queue.guaranteeMb),
      size(queue.ceilingMb)
    };
  }

  private Object[] jobRow(Status.Job job) {
    Status.Reason reason = job.reason;
    return new Object[] {
      Html.of("<a href=\"{}/{}\">{}</a>", jobPages, job.id, job.id),
      job.name,
      job.user,
      job.queue,
      job.containers,
      job.wanted,
      reason == null ? "" : Html.of("<b>{}</b> {}", time(reason.forMs), reason.text)
    };
  }

  private static Object[] nodeRow(Node node) {
    Hardware hardware = node.hardware;
    String heat =
        hardware == null || hardware.celsius == null
            ? ""
            : ", " + Math.round(hardware.celsius) + " °C";
    return new Object[] {
      node.name,
      String.format(Locale.ROOT, "%.2f", node.index),
      node.rank,
      node.tasks,
      bar(node.usedMemoryMb, node.memoryMb),
      hardware == null
          ? "no agent"
          : hardware.cores.stream().map(Overview::cores).collect(Collectors.joining(", ")),
      node.draw == null ? "" : power(node.draw),
      node.status + heat + (node.notes.isEmpty() ? "" : ". " + String.join(" ", node.notes))
    };
  }

  private static String power(Draw draw) {
    String source = draw.isMeasured ? "measured" : "modelled";
    String cap = draw.capMhz == null ? "" : ", held to " + draw.capMhz + " MHz";
    return String.format(Locale.ROOT, "%.1f W %s%s", draw.watts, source, cap);
  }

  private static String cores(Cores cores) {
    return cores.count + (cores.maxMhz == null ? "" : " at " + cores.maxMhz + " MHz");
  }

  private static Html bar(long usedMb, long ofMb) {
    return Html.of("<meter value=\"{}\" max=\"{}\"></meter> {}", usedMb, ofMb, size(usedMb));
  }

  private static String size(long mb) {
    return String.format(Locale.ROOT, "%,.1f GB", mb / 1024.0);
  }

  static String time(long ms) {
    return DurationFormatUtils.formatDuration(ms, ms < 3_600_000 ? "m:ss" : "H:mm:ss");
  }
}

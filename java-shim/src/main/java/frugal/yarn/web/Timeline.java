package frugal.yarn.web;

import frugal.yarn.scheduler.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Containers as bars: a row for each node, a colour for each job, and the present at the right. */
final class Timeline {
  private static final long LONGEST_MS = 15 * 60_000;

  /** The golden angle keeps the hues of neighbouring jobs apart. */
  private static final int HUE_STEP = 137;

  private Timeline() {}

  static Html draw(List<Status.Span> spans, int mostNodes) {
    TreeMap<String, List<Status.Span>> byNode = new TreeMap<>();
    long windowMs = 1;
    for (Status.Span span : spans) {
      if (span.toMs < LONGEST_MS) {
        byNode.computeIfAbsent(span.node, absent -> new ArrayList<>()).add(span);
        windowMs = Math.max(windowMs, Math.min(span.fromMs, LONGEST_MS));
      }
    }
    if (byNode.isEmpty()) {
      return Html.of("<p>None.</p>");
    }
    while (byNode.size() > mostNodes) {
      byNode.pollLastEntry();
    }
    Html table = Html.of("<table class=\"timeline\">");
    for (Map.Entry<String, List<Status.Span>> node : byNode.entrySet()) {
      table.add("<tr><td>{}</td><td>{}</td></tr>", node.getKey(), lanes(node.getValue(), windowMs));
    }
    return table.add(
        "<tr><td></td><td>{} ago<span class=\"now\">now</span></td></tr></table>"
            + "<p>A colour is a job. Masters are pale, reducers dark, and loans striped.</p>",
        Overview.time(windowMs));
  }

  /** Each container takes the first lane that is free when it starts. */
  private static Html lanes(List<Status.Span> spans, long windowMs) {
    spans.sort(Comparator.comparing(span -> -span.fromMs));
    List<Html> lanes = new ArrayList<>();
    List<Long> freeFromMs = new ArrayList<>();
    for (Status.Span span : spans) {
      int lane = 0;
      while (lane < lanes.size() && freeFromMs.get(lane) < span.fromMs) {
        lane++;
      }
      if (lane == lanes.size()) {
        lanes.add(new Html());
        freeFromMs.add(0L);
      }
      freeFromMs.set(lane, span.toMs);
      lanes.get(lane).add("{}", bar(span, windowMs));
    }
    Html all = new Html();
    lanes.forEach(lane -> all.add("<div>{}</div>", lane));
    return all;
  }

  private static Html bar(Status.Span span, long windowMs) {
    String place =
        String.format(
            Locale.ROOT,
            "right:%.2f%%;width:%.2f%%;--hue:%d",
            100.0 * span.toMs / windowMs,
            100.0 * (Math.min(span.fromMs, windowMs) - span.toMs) / windowMs,
            Math.floorMod(span.job.hashCode() * HUE_STEP, 360));
    return Html.of(
        "<i class=\"{}{}\" style=\"{}\" title=\"{} of {}, {}\"></i>",
        span.role,
        span.loan ? " loan" : "",
        place,
        span.role,
        span.job,
        Overview.time(span.fromMs - span.toMs));
  }
}

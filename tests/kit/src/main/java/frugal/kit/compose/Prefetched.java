package frugal.kit.compose;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a job's input was when its maps came to it, in bytes, from the line that each logs. */
record Prefetched(long firstBlocks, long local, long prefetched, long late, long inVain) {
  static final String MARK = "Frugal prefetch, in bytes:";

  /** Empty if no map prefetched. */
  static Optional<Prefetched> in(String lines) {
    var all =
        new Prefetched(
            sum(lines, "first-block"),
            sum(lines, "local"),
            sum(lines, "prefetched"),
            sum(lines, "late"),
            sum(lines, "in-vain"));
    return lines.contains(MARK) ? Optional.of(all) : Optional.empty();
  }

  private static long sum(String lines, String name) {
    Matcher amounts = Pattern.compile(" " + name + "=(\\d+)").matcher(lines);
    return amounts.results().mapToLong(match -> Long.parseLong(match.group(1))).sum();
  }

  /** The share of what followed each map's first block that the map did not wait for. */
  double atHand() {
    return 1 - (double) late / Math.max(1, local + prefetched + late);
  }

  void addTo(Map<String, Double> figures) {
    figures.put("At hand %", 100 * atHand());
    figures.put("In vain MB", inVain / 0x1p20);
  }
}

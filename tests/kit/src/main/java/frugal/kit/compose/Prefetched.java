package frugal.bench.results;

import java.util.regex.Pattern;

/** Where a job's input was when its maps came to it, in bytes, from the line that each logs. */
public record Prefetched(long firstBlocks, long local, long prefetched, long late, long inVain) {
  public static final String MARK = "Frugal prefetch, in bytes:";

  /** Null if no map prefetched. */
  public static Prefetched in(String lines) {
    if (!lines.contains(MARK)) {
      return null;
    }
    return new Prefetched(
        sum(lines, "first-block"),
        sum(lines, "local"),
        sum(lines, "prefetched"),
        sum(lines, "late"),
        sum(lines, "in-vain"));
  }

  private static long sum(String lines, String name) {
    return Pattern.compile(" " + name + "=(\\d+)")
        .matcher(lines)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }

  /** The share of what followed each map's first block that the map did not wait for. */
  public double atHand() {
    return 1 - (double) late / Math.max(1, local + prefetched + late);
  }
}

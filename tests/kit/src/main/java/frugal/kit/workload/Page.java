package frugal.kit.workload;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/** A page for PageRank. Ranks are whole millionths, so the order of a sum cannot matter. */
record Page(int id, long rank, List<Integer> links) {
  static final long FIRST_RANK = 1_000_000;

  private static final long DAMPING_PERCENT = 85;

  /** The rank of a page to which the others passed so much. */
  static long rankOf(long shares) {
    return ((100 - DAMPING_PERCENT) * FIRST_RANK + DAMPING_PERCENT * shares) / 100;
  }

  /** Reads the id, the rank and the links, with spaces between them. */
  static Page parse(String line) {
    String[] fields = line.split(" ", -1);
    return new Page(
        Integer.parseInt(fields[0]),
        Long.parseLong(fields[1]),
        Arrays.stream(fields).skip(2).map(Integer::valueOf).toList());
  }

  /** What it passes along each link. */
  long share() {
    return rank / links.size();
  }

  Page withRank(long other) {
    return new Page(id, other, links);
  }

  @Override
  public String toString() {
    return id + " " + rank + links.stream().map(link -> " " + link).collect(joining());
  }
}

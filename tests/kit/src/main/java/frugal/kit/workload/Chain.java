package frugal.kit.workload;

import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Five short jobs, each on the output of the one before: rounds of PageRank on 3 MB of links. The
 * ranks must be those worked out here, in memory.
 */
record Chain(double scale) implements Workload {
  private static final int ROUNDS = 5;
  private static final int PAGES = 50_000;
  private static final int LINKS = 8;

  @Override
  public void generate(Client client, Path input) throws IOException {
    int pages = (int) Math.round(PAGES * scale);
    var random = new SplittableRandom(pages);
    client
        .files()
        .writeLines(
            new Path(input, "part-0"),
            IntStream.range(0, pages)
                .mapToObj(
                    id ->
                        new Page(
                            id, Page.FIRST_RANK, random.ints(LINKS, 0, pages).boxed().toList()))
                .map(Page::toString));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    for (int round = 1; round <= ROUNDS; round++) {
      client
          .with(MRJobConfig.NUM_REDUCES, 2)
          .tool(
              Client.jarOf(Chain.class),
              PageRankRound.class.getName(),
              round == 1 ? input : ranks(output, round - 1),
              ranks(output, round))
          .requireSuccess();
    }
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    List<Page> pages = read(files, input);
    for (int round = 1; round <= ROUNDS; round++) {
      long[] shares = new long[pages.size()];
      pages.forEach(page -> page.links().forEach(link -> shares[link] += page.share()));
      pages = pages.stream().map(page -> page.withRank(Page.rankOf(shares[page.id()]))).toList();
    }
    return fingerprint(pages);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    return fingerprint(read(files, ranks(output, ROUNDS)));
  }

  private static Path ranks(Path output, int round) {
    return new Path(output, "round-" + round);
  }

  private static List<Page> read(Hdfs files, Path folder) throws IOException {
    var pages = new ArrayList<Page>();
    files.forEachLine(folder, line -> pages.add(Page.parse(line)));
    pages.sort(Comparator.comparingInt(Page::id));
    return pages;
  }

  private static String fingerprint(List<Page> pages) {
    return "%d pages with checksum %x".formatted(pages.size(), pages.toString().hashCode());
  }
}

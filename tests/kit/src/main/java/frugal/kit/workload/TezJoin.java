package frugal.kit.workload;

import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;

/** Tez's sort-merge join of two tables of 65 MB, which have half of their keys in common. */
record TezJoin(double scale) implements Workload {
  private static final long KEYS = 4_000_000;
  private static final String LEFT = "left";
  private static final String RIGHT = "right";

  @Override
  public void generate(Client client, Path input) throws IOException {
    long keys = Math.round(KEYS * scale);
    write(client.files(), new Path(input, LEFT), LongStream.range(0, keys));
    write(client.files(), new Path(input, RIGHT), LongStream.range(keys / 2, keys / 2 + keys));
  }

  /** The join needs unique keys, and no two seeds start with the same number. */
  private static void write(Hdfs files, Path table, LongStream seeds) throws IOException {
    files.writeLines(
        new Path(table, "part-0"),
        seeds.mapToObj(seed -> HexFormat.of().toHexDigits(new SplittableRandom(seed).nextLong())));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    Path left = new Path(input, LEFT);
    Path right = new Path(input, RIGHT);
    Tez.example(client, "SortMergeJoinExample", left, right, Tez.PARTITIONS, output);
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    long[] left = keys(files, new Path(input, LEFT)).sorted().toArray();
    return fingerprint(
        keys(files, new Path(input, RIGHT)).filter(key -> Arrays.binarySearch(left, key) >= 0));
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    return fingerprint(keys(files, output));
  }

  private static LongStream keys(Hdfs files, Path table) throws IOException {
    var keys = LongStream.builder();
    files.forEachLine(table, line -> keys.add(HexFormat.fromHexDigitsToLong(line)));
    return keys.build();
  }

  private static String fingerprint(LongStream keys) {
    var all = keys.summaryStatistics();
    return "%d keys with checksum %x".formatted(all.getCount(), all.getSum());
  }
}

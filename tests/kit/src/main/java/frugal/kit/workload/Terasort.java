package frugal.bench.client;

import frugal.bench.results.BenchException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ToolRunner;

/** Hadoop's TeraSort. Its output must be the input's rows, in order across all files. */
final class Terasort implements Workload {
  /** 248 MB. */
  private static final long ROWS = 2_600_000;

  private static final int ROW_BYTES = 100;
  private static final int KEY_BYTES = 10;

  @Override
  public boolean generate(Configuration conf, double scale, Path input) throws Exception {
    long rows = Math.round(ROWS * scale);
    conf.setInt(MRJobConfig.NUM_MAPS, Workload.generators(rows * ROW_BYTES));
    return ToolRunner.run(conf, new TeraGen(), new String[] {"" + rows, input.toString()}) == 0;
  }

  @Override
  public boolean run(Configuration conf, Path input, Path output) throws Exception {
    return ToolRunner.run(conf, new TeraSort(), new String[] {input.toString(), output.toString()})
        == 0;
  }

  @Override
  public String fingerprintOfInput(FileSystem files, Path input) throws IOException {
    return fingerprint(files, input, /* sorted= */ false);
  }

  @Override
  public String fingerprintOfOutput(FileSystem files, Path output) throws IOException {
    return fingerprint(files, output, /* sorted= */ true);
  }

  private static String fingerprint(FileSystem files, Path folder, boolean sorted)
      throws IOException {
    long rows = 0;
    long checksum = 0;
    var crc = new CRC32();
    var previous = new byte[ROW_BYTES];
    for (Path part : Workload.parts(files, folder)) {
      try (var in = new BufferedInputStream(files.open(part), 1 << 16)) {
        for (byte[] row = in.readNBytes(ROW_BYTES);
            row.length > 0;
            row = in.readNBytes(ROW_BYTES)) {
          rows++;
          if (row.length < ROW_BYTES) {
            throw new BenchException("%s ends in the middle of a row.".formatted(part));
          }
          if (sorted && Arrays.compareUnsigned(previous, 0, KEY_BYTES, row, 0, KEY_BYTES) > 0) {
            throw new BenchException("Row %d, in %s, is out of order.".formatted(rows, part));
          }
          crc.reset();
          crc.update(row);
          checksum += crc.getValue();
          previous = row;
        }
      }
    }
    return "%d rows with checksum %x".formatted(rows, checksum);
  }
}

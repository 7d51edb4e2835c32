package frugal.kit.workload;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.Path;

/** Hadoop's TeraSort. Its output must be the input's rows, in order across all files. */
public record Terasort(double scale) implements Workload {
  /** 248 MB. */
  private static final long ROWS = 2_600_000;

  private static final int ROW_BYTES = 100;
  private static final int KEY_BYTES = 10;

  @Override
  public void generate(Client client, Path input) throws IOException {
    long rows = Math.round(ROWS * scale);
    client = client.withDefault("mapreduce.job.maps", Workload.generators(rows * ROW_BYTES));
    client.example("teragen", rows, input).requireSuccess();
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    Workload.withReducers(client, scale).example("terasort", input, output).requireSuccess();
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    return fingerprint(files, input, /* sorted= */ false);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    return fingerprint(files, output, /* sorted= */ true);
  }

  /** Fails unless teravalidate's report has the checksum of this fingerprint, and no error. */
  public static void requireAgreement(String fingerprint, String report) {
    if (!report.equals(fingerprint.replaceAll(".* checksum (.*)", "checksum\t$1\n"))) {
      throw new KitException(
          "There are %s, but teravalidate wrote: %s".formatted(fingerprint, report));
    }
  }

  /** The checksum is teravalidate's: the sum of the rows' CRCs, whatever their order. */
  private static String fingerprint(Hdfs files, Path folder, boolean sorted) throws IOException {
    long rows = 0;
    long checksum = 0;
    var crc = new CRC32();
    var previous = new byte[ROW_BYTES];
    for (Path part : files.parts(folder)) {
      try (var in = new BufferedInputStream(files.system().open(part), 1 << 16)) {
        for (byte[] row = in.readNBytes(ROW_BYTES);
            row.length > 0;
            row = in.readNBytes(ROW_BYTES)) {
          rows++;
          if (row.length < ROW_BYTES) {
            throw new KitException("%s ends in the middle of a row.".formatted(part));
          }
          if (sorted && Arrays.compareUnsigned(previous, 0, KEY_BYTES, row, 0, KEY_BYTES) > 0) {
            throw new KitException("Row %d, in %s, is out of order.".formatted(rows, part));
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

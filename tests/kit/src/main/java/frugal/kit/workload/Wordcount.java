package frugal.kit.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.apache.hadoop.fs.Path;

/** Hadoop's WordCount on its random text. Its counts must match ones made here, without Hadoop. */
public class Wordcount implements Workload {
  /** 191 MB. */
  private static final long BYTES = 200_000_000;

  final double scale;

  public Wordcount(double scale) {
    this.scale = scale;
  }

  @Override
  public void generate(Client client, Path input) throws IOException {
    long bytes = Math.round(BYTES * scale);
    String format = "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat";
    client
        .with("mapreduce.randomtextwriter.totalbytes", bytes)
        .withDefault("mapreduce.randomtextwriter.bytespermap", bytes / Workload.generators(bytes))
        .example("randomtextwriter", "-outFormat", format, input)
        .requireSuccess();
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    Workload.withReducers(client, scale).example("wordcount", input, output).requireSuccess();
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    var counts = new HashMap<String, Long>();
    files.forEachLine(
        input,
        line -> {
          for (var words = new StringTokenizer(line); words.hasMoreTokens(); ) {
            counts.merge(words.nextToken(), 1L, Long::sum);
          }
        });
    return fingerprint(counts);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    var counts = new HashMap<String, String>();
    files.forEachLine(
        output,
        line -> {
          String[] fields = line.split("\t", 2);
          if (fields.length < 2 || counts.put(fields[0], fields[1]) != null) {
            throw new KitException("The output has a wrong or repeated line: " + line);
          }
        });
    return fingerprint(counts);
  }

  private static String fingerprint(Map<String, ?> counts) {
    var crc = new CRC32();
    crc.update(new TreeMap<>(counts).toString().getBytes(UTF_8));
    return "%d distinct words with checksum %x".formatted(counts.size(), crc.getValue());
  }
}

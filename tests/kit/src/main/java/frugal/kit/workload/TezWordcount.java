package frugal.kit.workload;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.fs.Path;

/** Tez's OrderedWordCount of 95 MB. It has no combiner, and lists the rarest word first. */
final class TezWordcount extends Variant {
  TezWordcount(double scale) {
    super(new Wordcount(scale / 2));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    Tez.example(client, "OrderedWordCount", input, output, Tez.PARTITIONS);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    var counts = new ArrayList<Long>();
    files.forEachLine(output, line -> counts.add(Long.valueOf(line.split("\t", 2)[1])));
    if (!counts.equals(counts.stream().sorted().toList())) {
      throw new KitException("The words are not in the order of their counts.");
    }
    return super.found(files, output);
  }
}

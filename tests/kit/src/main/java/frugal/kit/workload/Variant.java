package frugal.kit.workload;

import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Another program for the work of a workload, with that workload's input and check. */
abstract class Variant implements Workload {
  private final Workload original;

  Variant(Workload original) {
    this.original = original;
  }

  @Override
  public void generate(Client client, Path input) throws IOException {
    original.generate(client, input);
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    return original.expected(files, input);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    return original.found(files, output);
  }
}

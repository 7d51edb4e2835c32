package frugal.kit.workload;

import frugal.kit.client.Client;
import java.io.IOException;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.fs.Path;

/** Terasort's 248 MB, sorted by {@link SparkSortDriver}. */
final class SparkSort extends Variant {
  private final DeployMode mode;

  SparkSort(double scale, DeployMode mode) {
    super(new Terasort(scale));
    this.mode = mode;
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    mode.submit(
        client,
        "--jars=" + Client.jarOf(TeraSort.class),
        "--class=" + SparkSortDriver.class.getName(),
        Client.jarOf(SparkSort.class),
        input,
        output);
  }
}

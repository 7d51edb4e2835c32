package frugal.kit.workload;

import frugal.kit.Resources;
import frugal.kit.client.Client;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Wordcount of 191 MB in Spark's Python workers. */
final class PySparkWordcount extends Variant {
  private final DeployMode mode;

  PySparkWordcount(double scale, DeployMode mode) {
    super(new Wordcount(scale));
    this.mode = mode;
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    mode.submit(client, Resources.file("spark_wordcount.py"), input, output);
  }
}

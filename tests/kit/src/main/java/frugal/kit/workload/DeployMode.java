package frugal.kit.workload;

import frugal.kit.client.Client;
import java.io.IOException;
import java.util.Locale;

/** Where a Spark job's driver runs: in its client, or in its ApplicationMaster. */
enum DeployMode {
  CLIENT,
  CLUSTER;

  /** Runs spark-submit with these arguments, to the job's end. */
  void submit(Client client, Object... arguments) throws IOException {
    client
        .with("spark.submit.deployMode", name().toLowerCase(Locale.ROOT))
        .spark(arguments)
        .requireSuccess();
  }
}

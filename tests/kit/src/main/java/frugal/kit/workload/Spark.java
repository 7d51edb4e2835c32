package frugal.kit.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.Processes;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** Submits {@link Primes}. Its input is the number of records, and so is a right output. */
record Spark(double scale, boolean isSkewed) implements Workload {
  private static final long RECORDS = 100_000;
  private static final String FILE = "part-0";

  @Override
  public void generate(Client client, Path input) throws IOException {
    client.files().write(new Path(input, FILE), ("" + Math.round(RECORDS * scale)).getBytes(UTF_8));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    for (String part : List.of("spark.driver.", "spark.executor.")) {
      client =
          client
              .with(part + "memory", "512m")
              .with(part + "memoryOverhead", "256m")
              .with(part + "extraJavaOptions", String.join(" ", Processes.QUICK))
              .with(part + "extraClassPath", "/opt/frugal/frugal-yarn.jar");
    }
    client
        .with("spark.submit.deployMode", "cluster")
        .with("spark.yarn.maxAppAttempts", 1)
        .with("spark.yarn.am.waitTime", "10m")
        .with("spark.ui.enabled", false)
        .with("spark.executor.instances", Primes.EXECUTORS)
        .with("spark.scheduler.minRegisteredResourcesRatio", 1)
        .with("spark.scheduler.maxRegisteredResourcesWaitingTime", "5m")
        .with("spark.locality.wait", 0)
        .spark(
            "--name=primes" + (isSkewed ? ", skewed" : ""),
            "--class=frugal.kit.workload.Primes",
            Client.jarOf(Spark.class),
            expected(client.files(), input),
            isSkewed,
            new Path(output, FILE))
        .requireSuccess();
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    return new String(files.read(new Path(input, FILE)), UTF_8);
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    return expected(files, output);
  }
}

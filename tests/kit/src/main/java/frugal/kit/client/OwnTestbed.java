package frugal.bench;

import frugal.bench.Step.Pending;
import frugal.bench.client.Client;
import frugal.bench.client.ClientProcess;
import frugal.bench.results.BenchException;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Trial;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The cluster that HADOOP_CONF_DIR describes. Jobs are submitted to it, and nothing is changed. */
final class OwnCluster implements Cluster {
  static final String NAME = "own";

  private final ClientProcess process;
  private final Client client;

  OwnCluster(Results results) throws IOException {
    String conf = System.getenv("HADOOP_CONF_DIR");
    if (conf == null || !Files.exists(Path.of(conf, "yarn-site.xml"))) {
      throw new BenchException(
          "Set HADOOP_CONF_DIR to the folder that has your cluster's yarn-site.xml.");
    }
    String home = System.getenv("HADOOP_HOME");
    String hadoop = home == null ? "hadoop" : Path.of(home, "bin", "hadoop").toString();
    // The cluster's own jars, on this Java: the one that Hadoop's scripts choose may be too old.
    String classPath =
        String.join(
            File.pathSeparator,
            System.getProperty("java.class.path"),
            conf,
            Command.of(hadoop, "classpath").output());
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    process = new ClientProcess(List.of(java, "-cp", classPath), results.log("client.log"));
    client = process.client();
  }

  @Override
  public void prepare(Trial trial) throws IOException {
    client.generate(trial, Map.of());
  }

  @Override
  public Run measure(Pending run) throws IOException {
    client.run(run.trial(), run.jobSettings(null), Long.MAX_VALUE);
    return new Run(
        run.trial(),
        run.setup(),
        run.round(),
        null,
        List.of(),
        client.validate(run.trial()),
        null,
        null,
        null);
  }

  @Override
  public void close() throws IOException {
    process.close();
  }
}

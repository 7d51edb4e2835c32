package frugal.kit.workload;

import frugal.kit.Command;
import frugal.kit.client.Client;
import frugal.kit.client.Hdfs;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import org.apache.hadoop.fs.Path;

/**
 * {@link TpchDriver} on Parquet tables, with the scale as TPC-H's scale factor. Its answers must be
 * those of one Spark process without YARN. Prices are decimals, so the order of a sum cannot
 * matter.
 */
record Tpch(double scale, DeployMode mode) implements Workload {
  private static final String ANSWERS = "answers";
  private static final String DRIVER = "--class=" + TpchDriver.class.getName();

  @Override
  public void generate(Client client, Path input) throws IOException {
    String tables = Files.createTempDirectory("tpch").toString();
    Command.of("tpchgen-cli", "--format=parquet", "--scale-factor=" + scale)
        .with("--tables=" + String.join(",", TpchDriver.TABLES), "--output-dir=" + tables)
        .output();
    client.files().system().moveFromLocalFile(new Path(tables), input);
    DeployMode.CLIENT.submit(
        client,
        "--master=local[*]",
        DRIVER,
        Client.jarOf(Tpch.class),
        input,
        new Path(input, ANSWERS));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    mode.submit(client, DRIVER, Client.jarOf(Tpch.class), input, output);
  }

  @Override
  public String expected(Hdfs files, Path input) throws IOException {
    return found(files, new Path(input, ANSWERS));
  }

  @Override
  public String found(Hdfs files, Path output) throws IOException {
    var rows = new ArrayList<String>();
    files.forEachLine(output, rows::add);
    return "%d rows with checksum %x".formatted(rows.size(), rows.hashCode());
  }
}

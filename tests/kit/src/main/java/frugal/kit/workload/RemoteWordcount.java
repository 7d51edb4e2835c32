package frugal.kit.workload;

import frugal.kit.KitException;
import frugal.kit.client.Client;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Wordcount whose text is on a few workers only: one file on each, with one replica. */
final class RemoteWordcount extends Wordcount {
  RemoteWordcount(double scale) {
    super(scale);
  }

  @Override
  public void generate(Client client, Path input) throws IOException {
    if (!client.settings().containsKey(Client.SLOWEST)) {
      throw new KitException("wordcount-remote needs a compose cluster.");
    }
    String[] holders = client.settings().get(Client.SLOWEST).split(",", -1);
    var files = (DistributedFileSystem) client.files().system();
    Path spread = new Path(input, "_spread");
    for (String holder : holders) {
      new Wordcount(scale / holders.length).generate(client, spread);
      gather(files, client.files().parts(spread), new Path(input, "part-" + holder), holder);
      files.delete(spread, true);
    }
  }

  private static void gather(DistributedFileSystem files, List<Path> parts, Path into, String host)
      throws IOException {
    InetSocketAddress[] favoured =
        Arrays.stream(files.getDataNodeStats())
            .filter(node -> node.getHostName().equals(host))
            .map(node -> new InetSocketAddress(host, node.getXferPort()))
            .toArray(InetSocketAddress[]::new);
    try (OutputStream out =
        files
            .createFile(files.makeQualified(into))
            .replication((short) 1)
            .favoredNodes(favoured)
            .build()) {
      for (Path part : parts) {
        try (InputStream in = files.open(part)) {
          in.transferTo(out);
        }
      }
    }
    // A favoured node is only a hint.
    for (BlockLocation block : files.getFileBlockLocations(into, 0, Long.MAX_VALUE)) {
      if (!List.of(block.getHosts()).equals(List.of(host))) {
        throw new KitException("HDFS put a block of %s elsewhere: %s".formatted(into, block));
      }
    }
  }
}

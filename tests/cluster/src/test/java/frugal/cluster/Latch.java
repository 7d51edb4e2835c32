package frugal.cluster;

import frugal.kit.local.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A local folder in which a job's containers leave their ids, and then wait while it exists. */
record Latch(Path folder) {
  static Latch closed(Cluster cluster, String name) throws IOException {
    return new Latch(Files.createDirectory(cluster.files().path("data/" + name)));
  }

  Set<String> waiting() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).collect(Collectors.toSet());
    }
  }

  void open() throws IOException {
    if (Files.exists(folder)) {
      Files.move(folder, Path.of(folder + "-open"));
    }
  }

  @Override
  public String toString() {
    return folder.toString();
  }
}

package frugal.kit.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds containers' processes, through the id files that NodeManagers keep. */
public final class Containers {
  private Containers() {}

  /** The container of the master that asked for this one, if both are of one epoch. */
  public static String masterOf(String container) {
    return container.replaceFirst("\\d+$", "000001");
  }

  /** Kills the containers that a crashed NodeManager left running. */
  static void killOrphans(Path nodes) throws IOException {
    if (!Files.exists(nodes)) {
      return;
    }
    try (Stream<Path> tree = Files.walk(nodes)) {
      for (Path file : tree.filter(path -> path.toString().endsWith(".pid")).toList()) {
        kill(file);
      }
    }
  }

  /** Kills the container that this file names, if there is one and it still runs. */
  public static void kill(Path idFile) throws IOException {
    if (!Files.exists(idFile)) {
      return;
    }
    String container = idFile.getFileName().toString().replace(".pid", "");
    ProcessHandle.of(Long.parseLong(Files.readString(idFile).strip()))
        // The id may have gone to another process since.
        .filter(shell -> shell.info().commandLine().orElse("").contains(container))
        .map(shell -> Stream.concat(shell.descendants(), Stream.of(shell)).toList())
        .orElse(List.of())
        .forEach(ProcessHandle::destroyForcibly);
  }
}

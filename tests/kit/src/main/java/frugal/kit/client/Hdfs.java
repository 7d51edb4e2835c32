package frugal.kit.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A cluster's files. */
public record Hdfs(FileSystem system) {
  /** The paths in a folder, in order. */
  public List<Path> list(Path folder) throws IOException {
    return Arrays.stream(system.listStatus(folder)).map(FileStatus::getPath).sorted().toList();
  }

  /** A folder's data files, in the order of their partitions. */
  public List<Path> parts(Path folder) throws IOException {
    return list(folder).stream().filter(file -> file.getName().startsWith("part-")).toList();
  }

  public void forEachLine(Path folder, Consumer<String> action) throws IOException {
    for (Path part : parts(folder)) {
      try (var reader = new BufferedReader(new InputStreamReader(system.open(part), UTF_8))) {
        reader.lines().forEach(action);
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  public void writeLines(Path file, Stream<String> lines) throws IOException {
    try (var out = new BufferedWriter(new OutputStreamWriter(system.create(file), UTF_8))) {
      for (var each = lines.iterator(); each.hasNext(); ) {
        out.append(each.next()).append('\n');
      }
    }
  }

  public byte[] read(Path file) throws IOException {
    try (InputStream in = system.open(file)) {
      return in.readAllBytes();
    }
  }

  public void write(Path file, byte[] content) throws IOException {
    try (OutputStream out = system.create(file)) {
      out.write(content);
    }
  }
}

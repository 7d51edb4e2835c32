package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.Daemon;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the record of what ran, on a thread of its own, so that no disk holds scheduling up. */
final class ContainerLog {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerLog.class);

  /** A file that would pass this size replaces the one before it, whose name ends in ".1". */
  static final long FILE_BYTES = 64 << 20;

  private static final int QUEUED_LINES = 50_000;
  private static final int CLOSING_SECONDS = 5;

  private final long fileBytes;
  private final ThreadPoolExecutor writer =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(QUEUED_LINES),
          Daemon::new,
          (line, pool) -> complain("the disk does not keep up"));

  private volatile String name;
  private volatile boolean complained;

  ContainerLog(long fileBytes) {
    this.fileBytes = fileBytes;
  }

  void writeTo(String file) {
    name = file;
    complained = false;
  }

  void add(String line) {
    String file = name;
    writer.execute(() -> append(file, (line + "\n").getBytes(UTF_8)));
  }

  private void append(String name, byte[] line) {
    try {
      Path file = Paths.get(name);
      if (Files.exists(file) && Files.size(file) + line.length > fileBytes) {
        Files.move(file, Paths.get(name + ".1"), REPLACE_EXISTING);
      }
      if (!Files.exists(file)) {
        // It names every user's jobs.
        Files.createFile(file, asFileAttribute(fromString("rw-r-----")));
      }
      Files.write(file, line, APPEND);
    } catch (IOException | InvalidPathException e) {
      complain(e.toString());
    }
  }

  private void complain(String cause) {
    if (!complained) {
      complained = true;
      LOG.warn("The container log {} is missing lines: {}", name, cause);
    }
  }

  /** Waits a little for the lines that are queued. */
  void close() {
    writer.shutdown();
    try {
      writer.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

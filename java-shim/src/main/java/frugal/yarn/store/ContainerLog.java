package frugal.yarn.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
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
public final class ContainerLog {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerLog.class);

  /** A file that would pass this size replaces the one before it, whose name ends in ".1". */
  public static final long FILE_BYTES = 64 << 20;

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

  public ContainerLog(long fileBytes) {
    this.fileBytes = fileBytes;
  }

  public void writeTo(String file) {
    name = file;
    complained = false;
  }

  public void add(String line) {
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
      try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
        appendWhole(channel, line);
      }
    } catch (IOException | InvalidPathException e) {
      complain(e.toString());
    }
  }

  /** Leaves all of the line or none of it, and begins it anew after one that a crash cut short. */
  static void appendWhole(SeekableByteChannel file, byte[] line) throws IOException {
    long size = file.size();
    ByteBuffer bytes = ByteBuffer.allocate(1 + line.length);
    ByteBuffer last = ByteBuffer.allocate(1);
    if (size > 0 && file.position(size - 1).read(last) == 1 && last.get(0) != '\n') {
      bytes.put((byte) '\n');
    }
    ByteBuffer text = ByteBuffer.wrap(bytes.put(line).array(), 0, bytes.position());
    try {
      file.position(size);
      while (text.hasRemaining()) {
        file.write(text);
      }
    } catch (IOException full) {
      file.truncate(size);
      throw full;
    }
  }

  private void complain(String cause) {
    if (!complained) {
      complained = true;
      LOG.warn("The container log {} is missing lines: {}", name, cause);
    }
  }

  /** Waits a little for the lines that are queued. */
  public void close() {
    writer.shutdown();
    try {
      writer.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}

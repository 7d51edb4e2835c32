package frugal.prefetch;

import java.io.IOException;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.impl.OpenFileParameters;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One map's split, as its record reader is to see it. Hadoop's readers ask their split's path for a
 * file system, so a path of our own puts an {@link AheadStream} under one and under nothing else.
 */
public final class Prefetch {
  /** The job's own input format. */
  public static final String FORMAT = "mapreduce.frugal.prefetch.format";

  static final String BUDGET_MB = "mapreduce.frugal.prefetch.mb";

  private static final Logger LOG = LoggerFactory.getLogger(Prefetch.class);

  private final Path file;
  private final FileSystem files;
  private final AheadStream.Plan plan = new AheadStream.Plan();
  private AheadStream stream;

  Prefetch(Path file, long start, long length, Configuration conf) throws IOException {
    this.file = file;
    files = file.getFileSystem(conf);
    plan.start = start;
    plan.end = start + length;
    plan.budgetBytes = conf.getLong(BUDGET_MB, 0) << 20;
  }

  /** Puts the job's own format back under its key, for mappers such as Streaming's that look. */
  static <T> Class<? extends T> unwrap(Configuration conf, String key, Class<T> kind) {
    conf.set(key, conf.get(FORMAT));
    return conf.getClass(key, null, kind);
  }

  Path path() {
    return new Detour(new Opener());
  }

  private FSDataInputStream open() throws IOException {
    FileStatus status = files.getFileStatus(file);
    NavigableMap<Long, Boolean> isLocalFrom = new TreeMap<>();
    isLocalFrom.put(0L, false);
    String host = System.getenv(Environment.NM_HOST.name());
    for (BlockLocation block :
        files.getFileBlockLocations(status, plan.start, plan.end - plan.start + Chunk.BYTES)) {
      isLocalFrom.put(block.getOffset(), Arrays.asList(block.getHosts()).contains(host));
    }
    plan.isLocal = position -> isLocalFrom.floorEntry(position).getValue();
    plan.blockBytes = status.getBlockSize();
    stream = new AheadStream(files.open(file), () -> files.open(file), plan);
    return new FSDataInputStream(stream);
  }

  /** Hadoop counts only what is read while the reader is being called, so its count is replaced. */
  void report(Counter bytesRead) {
    if (stream != null) {
      bytesRead.setValue(stream.bytesRead());
      LOG.info("Frugal prefetch, in bytes: {}", stream.tally());
    }
  }

  private final class Detour extends Path {
    private static final long serialVersionUID = 1;

    private final transient FileSystem opener;

    Detour(FileSystem opener) {
      super(file.toUri());
      this.opener = opener;
    }

    @Override
    public FileSystem getFileSystem(Configuration unused) {
      return opener;
    }
  }

  private final class Opener extends FilterFileSystem {
    Opener() {
      super(files);
    }

    @Override
    public FSDataInputStream open(Path unused, int bufferBytes) throws IOException {
      return Prefetch.this.open();
    }

    @Override
    public FutureDataInputStreamBuilder openFile(Path path) {
      return createDataInputStreamBuilder(this, path);
    }

    @Override
    protected CompletableFuture<FSDataInputStream> openFileWithOptions(
        Path path, OpenFileParameters unused) throws IOException {
      return CompletableFuture.completedFuture(Prefetch.this.open());
    }
  }
}

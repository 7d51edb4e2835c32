package frugal.prefetch;

import java.io.EOFException;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSExceptionMessages;
import org.apache.hadoop.fs.FSInputStream;

/** A whole file, of which one stretch is about to be read. What is remote of that is fetched. */
final class AheadStream extends FSInputStream {
  private final FSDataInputStream direct;
  private final LongPredicate isLocal;
  private final long firstBlockEnd;
  private final Fetcher fetcher;
  private final Chunk own = new Chunk();

  private long position;
  private Chunk chunk;

  /** Where {@link #chunk} starts in the file, or -1 if it holds nothing. */
  private long chunkStart = -1;

  /** The start of the last chunk that was counted. A reader may step back over a boundary. */
  private long counted = -1;

  private long firstBytes;
  private long localBytes;
  private long prefetchedBytes;
  private long lateBytes;
  private long takenBytes;

  /** A stretch of a file, and how much of it may be held at once. */
  static final class Plan {
    long start;
    long end;
    long blockBytes;
    long budgetBytes;
    LongPredicate isLocal;
  }

  AheadStream(FSDataInputStream direct, Callable<FSDataInputStream> another, Plan plan) {
    this.direct = direct;
    isLocal = plan.isLocal;
    firstBlockEnd = Math.min(plan.end, plan.start + plan.blockBytes);
    long first = Chunk.startOf(plan.start);
    long[] remote =
        LongStream.range(0, (plan.end - first + Chunk.BYTES - 1) / Chunk.BYTES)
            .map(nth -> first + nth * Chunk.BYTES)
            .filter(isLocal.negate())
            .toArray();
    fetcher = new Fetcher(remote, (int) Math.min(remote.length, plan.budgetBytes / Chunk.BYTES));
    fetcher.start(another);
  }

  @Override
  public int read() throws IOException {
    int offset = offset();
    if (offset == chunk.length) {
      return -1;
    }
    position++;
    return chunk.bytes[offset] & 0xff;
  }

  @Override
  public int read(byte[] into, int at, int most) throws IOException {
    if (most == 0) {
      return 0;
    }
    int offset = offset();
    if (offset == chunk.length) {
      return -1;
    }
    int count = Math.min(most, chunk.length - offset);
    System.arraycopy(chunk.bytes, offset, into, at, count);
    position += count;
    return count;
  }

  /** Has the chunk of the present position at hand, and returns where in it that is. */
  private int offset() throws IOException {
    long start = Chunk.startOf(position);
    if (start != chunkStart) {
      load(start);
    }
    if (position - start > chunk.length) {
      throw new EOFException(FSExceptionMessages.CANNOT_SEEK_PAST_EOF);
    }
    return (int) (position - start);
  }

  private void load(long start) throws IOException {
    chunkStart = -1;
    boolean inTime = fetcher.hasFetched(start);
    chunk = fetcher.take(start);
    if (chunk == null) {
      own.fill(direct, start);
      chunk = own;
    }
    chunkStart = start;
    if (start > counted) {
      counted = start;
      count(inTime);
    }
  }

  private void count(boolean inTime) {
    boolean isFetched = chunk != own;
    takenBytes += isFetched ? chunk.length : 0;
    if (chunkStart < firstBlockEnd) {
      firstBytes += chunk.length;
    } else if (isLocal.test(chunkStart)) {
      localBytes += chunk.length;
    } else if (isFetched && inTime) {
      prefetchedBytes += chunk.length;
    } else {
      lateBytes += chunk.length;
    }
  }

  long bytesRead() {
    return firstBytes + localBytes + prefetchedBytes + lateBytes;
  }

  /** Where the input was when the reader came to it, in bytes. */
  String tally() {
    return String.format(
        Locale.ROOT,
        "first-block=%d local=%d prefetched=%d late=%d in-vain=%d",
        firstBytes,
        localBytes,
        prefetchedBytes,
        lateBytes,
        fetcher.fetchedBytes() - takenBytes);
  }

  @Override
  public void seek(long to) throws IOException {
    if (to < 0) {
      throw new EOFException(FSExceptionMessages.NEGATIVE_SEEK);
    }
    position = to;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public int available() throws IOException {
    int offset = offset();
    return chunk.length - offset;
  }

  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }

  @Override
  public void close() throws IOException {
    fetcher.stop();
    direct.close();
  }
}

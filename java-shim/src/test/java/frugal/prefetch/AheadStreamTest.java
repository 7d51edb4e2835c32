package frugal.prefetch;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.junit.jupiter.api.Test;

/** The stream over a file in memory, whose fetches can be watched and made to fail. */
class AheadStreamTest {
  private static final int BLOCK = 4 * Chunk.BYTES;

  private final byte[] file = new byte[5 * BLOCK + 1234];
  private final AtomicLong fetched = new AtomicLong();

  AheadStreamTest() {
    new Random(0).nextBytes(file);
  }

  /** Counts what it gives, and fails once that is too much. */
  private final class Source extends FSInputStream {
    private final AtomicLong given;
    private final long most;
    private int position;

    Source(AtomicLong given, long most) {
      this.given = given;
      this.most = most;
    }

    @Override
    public int read(byte[] into, int at, int wanted) throws IOException {
      if (given.get() >= most) {
        throw new IOException("the node is gone");
      }
      int count =
          new ByteArrayInputStream(file, position, file.length)
              .read(into, at, Math.min(wanted, 100_000));
      position += Math.max(0, count);
      given.addAndGet(Math.max(0, count));
      return count;
    }

    @Override
    public int read() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void seek(long to) throws EOFException {
      if (to > file.length) {
        throw new EOFException();
      }
      position = (int) to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }

  /** The second block is local. */
  private AheadStream open(long start, long end, long budget, long failsAfter) {
    AheadStream.Plan plan = new AheadStream.Plan();
    plan.start = start;
    plan.end = end;
    plan.blockBytes = BLOCK;
    plan.budgetBytes = budget;
    plan.isLocal = position -> position / BLOCK == 1;
    return new AheadStream(
        new FSDataInputStream(new Source(new AtomicLong(), Long.MAX_VALUE)),
        () -> new FSDataInputStream(new Source(fetched, failsAfter)),
        plan);
  }

  @Test
  void anyReadsGiveTheFilesBytesWhateverTheFetcherDoes() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      int start = random.nextInt(file.length);
      int end = start + random.nextInt(file.length - start + 1);
      long failsAfter = fetched.get() + random.nextInt(2 * file.length);
      try (AheadStream in = open(start, end, random.nextInt(2 * BLOCK), failsAfter)) {
        in.seek(start);
        for (int step = 0; step < 60; step++) {
          if (random.nextInt(10) == 0) {
            in.seek(random.nextInt(file.length + 1));
          }
          int at = (int) in.getPos();
          assertEquals(at == file.length ? -1 : file[at++] & 0xff, in.read(), "seed " + seed);
          byte[] bytes = new byte[Math.min(random.nextInt(Chunk.BYTES), file.length - at)];
          new FSDataInputStream(in).readFully(bytes);
          assertArrayEquals(Arrays.copyOfRange(file, at, at + bytes.length), bytes, "seed " + seed);
        }
      }
    }
  }

  @Test
  void onlyRemoteBytesAreFetchedAndNeverMoreThanTheBudgetAhead() throws IOException {
    try (AheadStream in = open(0, 4L * BLOCK, BLOCK, Long.MAX_VALUE)) {
      long remoteRead = 0;
      for (long at = 0; at < 4L * BLOCK; at += Chunk.BYTES) {
        in.seek(at);
        assertEquals(file[(int) at] & 0xff, in.read());
        remoteRead += at / BLOCK == 1 ? 0 : Chunk.BYTES;
        assertTrue(fetched.get() < remoteRead + BLOCK);
      }
      assertEquals(3L * BLOCK, fetched.get());
      assertEquals(4L * BLOCK, in.bytesRead());
      String first = "first-block=" + BLOCK + " local=" + BLOCK;
      assertTrue(in.tally().startsWith(first) && in.tally().endsWith("in-vain=0"), in.tally());
    }
  }

  @Test
  void whatTheReaderFetchesForItselfIsLate() throws IOException {
    try (AheadStream in = open(0, 4L * BLOCK, BLOCK, 0)) {
      new FSDataInputStream(in).readFully(new byte[4 * BLOCK]);
      assertTrue(in.tally().contains("prefetched=0 late=" + 2 * BLOCK), in.tally());
    }
  }

  @Test
  void aFileThatHasShrunkIsAnErrorAndNotAnEmptySplit() throws IOException {
    try (AheadStream in = open(file.length + 10L, file.length + 20L, BLOCK, Long.MAX_VALUE)) {
      in.seek(file.length + 10L);
      assertThrows(EOFException.class, in::read);
    }
  }
}

package frugal.prefetch;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;

/** A reusable buffer for one of a file's equal parts. Only the file's last is short. */
final class Chunk {
  /** Under half of G1's smallest region, above which an array wastes the rest of one. */
  static final int BYTES = 256 << 10;

  final byte[] bytes = new byte[BYTES];
  int length;

  /** The start of the chunk that holds a position. */
  static long startOf(long position) {
    return position - position % BYTES;
  }

  void fill(FSDataInputStream in, long start) throws IOException {
    in.seek(start);
    length = 0;
    while (length < BYTES) {
      int count = in.read(bytes, length, BYTES - length);
      if (count < 0) {
        return;
      }
      length += count;
    }
  }
}

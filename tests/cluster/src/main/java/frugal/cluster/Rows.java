package frugal.cluster;

import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * A summary of Terasort's rows, worked out without Hadoop.
 *
 * @param checksum the sum of the rows' CRCs, as teravalidate defines it; their order does not
 *     matter
 */
record Rows(int count, long checksum, boolean sorted) {
  private static final int ROW_BYTES = 100;
  private static final int KEY_BYTES = 10;

  static Rows of(byte[] data) {
    long checksum = 0;
    boolean sorted = true;
    for (int row = 0; row < data.length; row += ROW_BYTES) {
      var crc = new CRC32();
      crc.update(data, row, Math.min(ROW_BYTES, data.length - row));
      checksum += crc.getValue();
      int next = row + ROW_BYTES;
      if (next + KEY_BYTES <= data.length) {
        sorted &=
            Arrays.compareUnsigned(data, row, row + KEY_BYTES, data, next, next + KEY_BYTES) <= 0;
      }
    }
    return new Rows(data.length / ROW_BYTES, checksum, sorted);
  }

  /**
   * Fails unless the output is the input in order and teravalidate agrees. Says what was checked.
   */
  static String check(int count, Rows input, Rows output, String validation) {
    var expected = new Rows(count, input.checksum(), true);
    if (!output.equals(expected)) {
      throw new ClusterException("Terasort wrote %s instead of %s.".formatted(output, expected));
    }
    if (!validation.equals("checksum\t%x\n".formatted(input.checksum()))) {
      throw new ClusterException(
          "Teravalidate should report only the checksum %x, but wrote: %s"
              .formatted(input.checksum(), validation));
    }
    return "%,d rows in order; checksum %x matches the input's".formatted(count, input.checksum());
  }
}

package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.util.Random;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Files of Terasort's rows, which are also lines of text. Their blocks decide their splits. */
enum TrapInputs {
  TINY(10, 1 << 20, 10),
  FOUR_SPLITS(42_000, 1 << 20, Integer.MAX_VALUE),
  /** Enough to be worth cutting, and to spill three times from a small sort buffer. */
  ONE_LONG_SPLIT(320_000, 64 << 20, 50);

  static final int KEY_BYTES = 10;
  static final int ROW_BYTES = 100;

  private final int rows;
  private final int blockBytes;
  private final int keys;

  TrapInputs(int rows, int blockBytes, int keys) {
    this.rows = rows;
    this.blockBytes = blockBytes;
    this.keys = keys;
  }

  String path() {
    return "/inputs/" + name();
  }

  void writeIfAbsent(FileSystem files) throws IOException {
    var file = new Path(path());
    if (files.exists(file)) {
      return;
    }
    var random = new Random(1);
    byte[] rest = (".".repeat(ROW_BYTES - KEY_BYTES - 1) + "\n").getBytes(UTF_8);
    try (var out =
        new BufferedOutputStream(files.create(file, false, 1 << 16, (short) 1, blockBytes))) {
      out.write("the-header".getBytes(UTF_8));
      out.write(rest);
      for (int row = 1; row < rows; row++) {
        out.write(Long.toString(1_000_000_000L + random.nextInt(keys)).getBytes(UTF_8));
        out.write(rest);
      }
    }
  }
}

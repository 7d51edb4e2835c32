package org.apache.hadoop.fs;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local disk, which fails as Hadoop's does when full. Only this package can make that error.
 */
public final class FillingDisk extends DelegateToFileSystem {
  public static final String SCHEME = "filling";

  /** How many of the next files find it full. */
  public static final AtomicInteger FAILURES = new AtomicInteger();

  FillingDisk(URI uri, Configuration conf) throws IOException, URISyntaxException {
    super(uri, new Files(), conf, SCHEME, false);
  }

  private static final class Files extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create(SCHEME + ":///");
    }

    @Override
    protected OutputStream createOutputStreamWithMode(Path file, boolean append, FsPermission mode)
        throws IOException {
      OutputStream real = super.createOutputStreamWithMode(file, append, mode);
      if (FAILURES.getAndDecrement() <= 0) {
        return real;
      }
      return new FilterOutputStream(real) {
        @Override
        public void write(int next) {
          throw new FSError(new IOException("No space left on device"));
        }

        @Override
        public void write(byte[] bytes, int from, int length) {
          write(0);
        }
      };
    }
  }
}

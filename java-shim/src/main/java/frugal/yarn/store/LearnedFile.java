package frugal.yarn.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.jni.EngineException;
import frugal.jni.Native;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.Options.CreateOpts;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.local.RawLocalFs;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.thirdparty.com.google.common.io.ByteStreams;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file of what is learned: a local one, or on any file system that Hadoop can reach. */
public final class LearnedFile {
  public static final String SETTING = "yarn.scheduler.frugal.learned-file";

  /** Frugal never writes half as much. */
  private static final int LONGEST_BYTES = 16 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(LearnedFile.class);

  private final Configuration conf;
  private final Check check;
  private final FsPermission permission;

  /** Empty if nothing is to be kept. */
  private final String name;

  private String written = "";
  private boolean isRead;

  /** Returns what is to be used of a file's text, and throws if nothing can be. */
  private interface Check {
    String apply(String text) throws EngineException;
  }

  static LearnedFile ofEstimates(Configuration daemon) {
    return new LearnedFile(daemon, "", Native::load, FsPermission.getFileDefault());
  }

  /** It names every user's jobs. */
  static LearnedFile ofHistory(Configuration daemon) {
    return new LearnedFile(
        daemon, ".history", Native::loadHistory, FsPermission.valueOf("-rw-r-----"));
  }

  private LearnedFile(Configuration daemon, String suffix, Check check, FsPermission permission) {
    String set = daemon.get(SETTING, "${hadoop.tmp.dir}/yarn/frugal/learned.json").trim();
    name = set.isEmpty() ? "" : set + suffix;
    this.check = check;
    this.permission = permission;
    conf = new Configuration(daemon);
    // A checksum file beside it would make two files to copy or delete.
    conf.set("fs.AbstractFileSystem.file.impl", RawLocalFs.class.getName());
  }

  /** Its checked text, the first time that it can be reached. */
  Optional<String> readOnce() throws IOException {
    Optional<String> text = isRead || name.isEmpty() ? Optional.empty() : read();
    isRead = true;
    return text;
  }

  /** One that cannot be used is set aside. */
  private Optional<String> read() throws IOException {
    Path file = new Path(name);
    try (InputStream in = files().open(file)) {
      byte[] bytes = ByteStreams.toByteArray(ByteStreams.limit(in, LONGEST_BYTES));
      written = check.apply(new String(bytes, UTF_8));
      return Optional.of(written);
    } catch (FileNotFoundException e) {
      // Java says the same of a file that it may not read.
      if (files().util().exists(file)) {
        throw e;
      }
      return Optional.empty();
    } catch (EngineException e) {
      Path aside = file.suffix(".damaged");
      files().rename(file, aside, Rename.OVERWRITE);
      LOG.warn("Frugal starts to learn anew, and has set {} aside: {}", aside, e.getMessage());
      return Optional.empty();
    }
  }

  void write(String text) throws IOException {
    if (name.isEmpty() || text.equals(written)) {
      return;
    }
    // Two ResourceManagers may share the file, and each rename puts a whole one in place.
    Path draft = new Path(name).suffix("." + UUID.randomUUID());
    EnumSet<CreateFlag> flags = EnumSet.of(CreateFlag.CREATE);
    try {
      try (OutputStream out =
          files().create(draft, flags, CreateOpts.createParent(), CreateOpts.perms(permission))) {
        out.write(text.getBytes(UTF_8));
      }
      files().rename(draft, new Path(name), Rename.OVERWRITE);
    } finally {
      files().delete(draft, false);
    }
    written = text;
  }

  /** A name without a scheme is local, whatever the cluster's default file system. */
  private FileContext files() throws IOException {
    return FileContext.getFileContext(FsConstants.LOCAL_FS_URI, conf);
  }

  @Override
  public String toString() {
    return name;
  }
}

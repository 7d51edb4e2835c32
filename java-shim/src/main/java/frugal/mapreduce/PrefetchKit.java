package frugal.mapreduce;

import frugal.prefetch.OldPrefetchingFormat;
import frugal.prefetch.Prefetch;
import frugal.prefetch.PrefetchingFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.ClassUtil;

/**
 * Sends the package {@code frugal.prefetch} with a job, so that nodes need nothing of Frugal's. The
 * whole jar would take a slow link seconds.
 */
final class PrefetchKit {
  private static final String PACKAGE = "frugal/prefetch/";

  private PrefetchKit() {}

  /** Writes it into a folder that lasts as long as the job, and has it stand in for the format. */
  static void install(JobConf conf, Path folder, String format) throws IOException {
    FileSystem files = folder.getFileSystem(conf);
    Path kit = files.makeQualified(new Path(folder, "frugal-prefetch.zip"));
    try (ZipFile jar = new ZipFile(ClassUtil.findContainingJar(Prefetch.class));
        ZipOutputStream out = new ZipOutputStream(files.create(kit))) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(PACKAGE)) {
          out.putNextEntry(new ZipEntry(entry.getName()));
          try (InputStream in = jar.getInputStream(entry)) {
            IOUtils.copy(in, out);
          }
        }
      }
    }

    // As an archive, since many jobs read every one of their cached files.
    FileStatus written = files.getFileStatus(kit);
    add(conf, MRJobConfig.CACHE_ARCHIVES, kit.toUri());
    add(conf, MRJobConfig.CACHE_ARCHIVES_SIZES, written.getLen());
    add(conf, MRJobConfig.CACHE_ARCHIVES_TIMESTAMPS, written.getModificationTime());
    add(conf, MRJobConfig.CACHE_ARCHIVES_VISIBILITIES, false);
    add(conf, MRJobConfig.CLASSPATH_ARCHIVES, kit);

    conf.set(Prefetch.FORMAT, format);
    if (conf.getUseNewMapper()) {
      conf.set(PrefetchingFormat.KEY, PrefetchingFormat.class.getName());
    } else {
      conf.set(OldPrefetchingFormat.KEY, OldPrefetchingFormat.class.getName());
    }
  }

  private static void add(JobConf conf, String list, Object item) {
    String others = conf.get(list, "");
    conf.set(list, others.isEmpty() ? item.toString() : others + "," + item);
  }
}

package frugal.mapreduce;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;

/** The splits and settings that Hadoop has staged for a job, and their replacement. */
final class StagedJob {
  /** A job with more is told of only by their number. */
  private static final int MOST_SPLITS = 20_000;

  final int maps;
  long inputBytes;

  /** Empty unless every one is a plain stretch of a file. */
  final List<Split> splits = new ArrayList<>();

  private final Path folder;
  private final Path drafts;
  private final JobConf conf;
  private final FileSystem files;
  private final List<Path> inputs = new ArrayList<>();
  private final List<String> prepared = new ArrayList<>();

  StagedJob(JobID id, Path folder, JobConf conf) throws IOException {
    this.folder = folder;
    this.drafts = new Path(folder, "frugal");
    this.conf = conf;
    this.files = folder.getFileSystem(conf);
    TaskSplitMetaInfo[] all = SplitMetaInfoReader.readSplitMetaInfo(id, files, conf, folder);
    maps = all.length;
    for (TaskSplitMetaInfo split : all) {
      inputBytes += Math.max(0, split.getInputDataLength());
    }
    if (maps <= MOST_SPLITS) {
      read(all);
    }
  }

  private void read(TaskSplitMetaInfo[] all) throws IOException {
    Class<?> plain =
        conf.getUseNewMapper() ? FileSplit.class : org.apache.hadoop.mapred.FileSplit.class;
    CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
    Map<Path, Integer> numbers = new HashMap<>();
    try (FSDataInputStream in = files.open(JobSubmissionFiles.getJobSplitFile(folder))) {
      for (TaskSplitMetaInfo place : all) {
        in.seek(place.getStartOffset());
        if (!Text.readString(in).equals(plain.getName())) {
          splits.clear();
          return;
        }
        // Both classes are written alike.
        FileSplit stretch = new FileSplit();
        stretch.readFields(in);
        if (numbers.putIfAbsent(stretch.getPath(), inputs.size()) == null) {
          inputs.add(stretch.getPath());
        }
        Split split = new Split();
        split.file = numbers.get(stretch.getPath());
        split.start = stretch.getStart();
        split.length = stretch.getLength();
        split.hosts = place.getLocations();
        split.compressed = codecs.getCodec(stretch.getPath()) != null;
        splits.add(split);
      }
    }
  }

  boolean readsHdfs() {
    return inputs.stream().allMatch(input -> "hdfs".equals(input.toUri().getScheme()));
  }

  /** Writes the settings, and the new splits if there are any, beside the staged ones. */
  void prepare(List<Split> replacements) throws IOException, InterruptedException {
    if (!replacements.isEmpty()) {
      write(replacements);
      conf.setInt(MRJobConfig.NUM_MAPS, replacements.size());
      prepared.add(MRJobConfig.JOB_SPLIT);
      prepared.add(MRJobConfig.JOB_SPLIT_METAINFO);
    }
    FsPermission permission = new FsPermission(JobSubmissionFiles.JOB_FILE_PERMISSION);
    try (OutputStream out =
        FileSystem.create(files, JobSubmissionFiles.getJobConfPath(drafts), permission)) {
      conf.writeXml(out);
    }
    prepared.add(MRJobConfig.JOB_CONF_FILE);
  }

  private void write(List<Split> replacements) throws IOException, InterruptedException {
    FileSplit[] current =
        replacements.stream()
            .map(it -> new FileSplit(inputs.get(it.file), it.start, it.length, it.hosts))
            .toArray(FileSplit[]::new);
    if (conf.getUseNewMapper()) {
      JobSplitWriter.createSplitFiles(drafts, conf, files, current);
      return;
    }
    InputSplit[] old = new InputSplit[current.length];
    for (int at = 0; at < old.length; at++) {
      old[at] = new org.apache.hadoop.mapred.FileSplit(current[at]);
    }
    JobSplitWriter.createSplitFiles(drafts, conf, files, old);
  }

  void replace() throws IOException {
    for (String name : prepared) {
      Path staged = new Path(folder, name);
      if (!files.delete(staged, false) || !files.rename(new Path(drafts, name), staged)) {
        throw new IOException("Frugal cannot replace " + staged);
      }
    }
  }
}

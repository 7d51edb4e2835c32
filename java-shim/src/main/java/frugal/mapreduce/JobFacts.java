package frugal.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.annotations.SerializedName;
import frugal.prefetch.OldPrefetchingFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;

/** What the ResourceManager is told: {@code Job} of the Rust crate {@code frugal-tuning}. */
final class JobFacts {
  /** Only what the rules read is sent, since a job's settings can hold secrets. */
  private static final Pattern READ =
      Pattern.compile(
          String.join(
              "|",
              "mapreduce\\.frugal\\..*",
              "mapreduce\\.(map|reduce)\\.(memory\\.mb|java\\.opts|cpu\\.vcores|resource\\..*)",
              "mapreduce\\.admin\\.(map|reduce)\\.child\\.java\\.opts",
              "mapred\\.(child\\.java\\.opts|output\\.committer\\.class)",
              "yarn\\.app\\.mapreduce\\.am\\.(resource\\..*|.*command-opts|scheduler\\.heart.*)",
              "mapreduce\\.job\\.(heap\\..*|ubertask\\..*|reduce\\.slowstart\\..*)",
              "mapreduce\\.(job|job\\.am|map|reduce)\\.node-label-expression",
              "mapreduce\\.outputcommitter\\.factory\\..*|mapreduce\\.application\\.framework\\.path",
              "mapreduce\\.map\\.(speculative|maxattempts|failures\\.maxpercent|skip\\.maxrecords)",
              "mapreduce\\.(task|job)\\.local-fs\\..*\\.bytes|mapreduce\\.task\\.spill\\.files\\..*",
              "mapreduce\\.input\\.linerecordreader\\.line\\.maxlength",
              "(mapred|mapreduce\\.job)\\.partitioner\\.class|map\\.sort\\.class",
              "mapreduce\\.job\\..*\\.(comparator|consumer\\.plugin)\\.class",
              "mapreduce\\.(job|map)\\.output\\.(key|value)\\.class",
              "yarn\\.nodemanager\\.(env-whitelist|runtime\\.linux\\.type)",
              "mapreduce\\.job\\.(maps|max\\.map|running\\.map\\.limit|map\\.output\\.collector.*)",
              "mapreduce\\.job\\.(classloader|user\\.classpath\\.first)",
              "mapreduce\\.input\\.fileinputformat\\.split\\.(min|max)size",
              "mapreduce\\.(task\\.io\\.sort\\.mb|map\\.sort\\.spill\\.percent)",
              "mapreduce\\.reduce\\.(shuffle\\.)?input\\.buffer\\.percent",
              "mapreduce\\.(map\\.output|output\\.fileoutputformat)\\.compress(\\.codec)?",
              "textinputformat\\.record\\.delimiter|io\\.skip\\.checksum\\.errors",
              "yarn\\.nodemanager\\.(vmem-.*|resource\\.memory\\.enforced|elastic-memory-c.*)"));

  /** Their values are sent only if they may hold a JVM's options. */
  private static final Pattern ENVIRONMENT =
      Pattern.compile("(mapred|yarn\\.app\\.mapreduce|yarn\\.nodemanager).*[.-]env(\\..*)?");

  private static final Pattern JVM_OPTIONS = Pattern.compile("JAVA_(TOOL_)?OPTIONS");
  private static final String RUNTIME = "YARN_CONTAINER_RUNTIME_TYPE";

  /** What Streaming, Pipes and Hadoop's other wrappers are to run. Only a digest is sent. */
  private static final String PROGRAM =
      String.join(
          "|",
          "^stream\\.(map|combine|reduce)\\.streamprocessor$",
          "^mapreduce\\.(pipes\\.executable|mapper\\.multithreadedmapper\\.mapclass)$",
          "^mapreduce\\.aggregate\\.descriptor\\.",
          "^(mapreduce\\.)?chain\\.(mapper|reducer)\\.(mapper|reducer)\\.class");

  static final class Setting {
    String key;
    String value;
    String source;

    @SerializedName("final")
    boolean isFinal;
  }

  final List<Setting> settings = new ArrayList<>();
  String name;
  String mapper;
  String combiner;
  String reducer;
  String inputFormat;
  String outputFormat;
  boolean hasOwnExamples;
  String program;
  String outputScheme;
  int maps;
  int reducers;
  long inputBytes;
  List<Split> splits;
  boolean readsHdfs;
  int archives;
  Collection<String> tags;

  /** Notes which settings there are, and whose. It reads no value, so it cannot fail on one. */
  JobFacts(Configuration conf) {
    Set<String> finals = conf.getFinalParameters();
    for (Map.Entry<String, String> entry : conf) {
      Setting setting = new Setting();
      setting.key = entry.getKey();
      if (READ.matcher(setting.key).matches() || ENVIRONMENT.matcher(setting.key).matches()) {
        String[] sources = conf.getPropertySources(setting.key);
        setting.source =
            sources == null || sources.length == 0
                ? "mapred-default.xml"
                : String.join(",", sources);
        setting.isFinal = finals.contains(setting.key);
        settings.add(setting);
      }
    }
  }

  /** What Hadoop takes a list of options to be when no file gives it. */
  static String unwritten(String key) {
    boolean isTasks = key.startsWith("mapreduce.admin.");
    String masters = key.equals(MRJobConfig.MR_AM_COMMAND_OPTS) ? "-Xmx1024m" : "";
    return isTasks ? MRJobConfig.DEFAULT_MAPRED_ADMIN_JAVA_OPTS : masters;
  }

  void complete(JobConf conf, StagedJob staged) throws IOException {
    for (Setting setting : settings) {
      setting.value = conf.get(setting.key, "");
      if (ENVIRONMENT.matcher(setting.key).matches()
          && !JVM_OPTIONS.matcher(setting.key + setting.value).find()) {
        setting.value = setting.value.contains(RUNTIME) ? RUNTIME : "";
      }
    }
    name = conf.getJobName();
    reducers = conf.getNumReduceTasks();
    tags = conf.getTrimmedStringCollection(MRJobConfig.JOB_TAGS);
    archives = conf.getStringCollection(MRJobConfig.CACHE_ARCHIVES).size();
    maps = staged.maps;
    inputBytes = staged.inputBytes;
    splits = staged.splits;
    readsHdfs = staged.readsHdfs();
    outputScheme = outputScheme(conf);
    program = program(conf);
    readClasses(conf);
    for (String type : new String[] {mapper, combiner, reducer, inputFormat, outputFormat}) {
      hasOwnExamples |= type != null && Examples.isCopy(type, conf.getClassLoader());
    }
    for (Setting helper : settings) {
      hasOwnExamples |= Examples.isCopy(helper.value, conf.getClassLoader());
    }
  }

  private static String outputScheme(JobConf conf) {
    Path output = FileOutputFormat.getOutputPath(conf);
    String usual = FileSystem.getDefaultUri(conf).getScheme();
    return output == null ? "" : Objects.toString(output.toUri().getScheme(), usual);
  }

  private static String program(JobConf conf) {
    Map<String, String> parts = new TreeMap<>(conf.getValByRegex(PROGRAM));
    return parts.isEmpty() ? null : Hashing.sha256().hashString(parts.toString(), UTF_8).toString();
  }

  /** Hadoop has two interfaces, and each has its own settings and defaults. */
  private void readClasses(JobConf conf) {
    String old = "org.apache.hadoop.mapred.";
    String current = "org.apache.hadoop.mapreduce.";
    if (conf.getUseNewMapper()) {
      mapper = conf.get(MRJobConfig.MAP_CLASS_ATTR, current + "Mapper");
      inputFormat =
          conf.get(MRJobConfig.INPUT_FORMAT_CLASS_ATTR, current + "lib.input.TextInputFormat");
    } else {
      // A runner of the job's own may do anything with its mapper.
      String plain = conf.get("mapred.mapper.class", old + "lib.IdentityMapper");
      mapper = conf.get("mapred.map.runner.class", plain);
      inputFormat = conf.get(OldPrefetchingFormat.KEY, old + "TextInputFormat");
    }
    if (reducers == 0 ? conf.getUseNewMapper() : conf.getUseNewReducer()) {
      reducer = conf.get(MRJobConfig.REDUCE_CLASS_ATTR, current + "Reducer");
      outputFormat =
          conf.get(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, current + "lib.output.TextOutputFormat");
    } else {
      reducer = conf.get("mapred.reducer.class", old + "lib.IdentityReducer");
      outputFormat = conf.get("mapred.output.format.class", old + "TextOutputFormat");
    }
    combiner = conf.get("mapred.combiner.class", conf.get(MRJobConfig.COMBINE_CLASS_ATTR));
  }
}

package frugal.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The hook between a staged job and a stand-in for the endpoint, which answers as it is told. */
class TunedJobTest {
  private static final JobID ID = new JobID("1", 1);
  private static final String MAP_FLAGS = MRJobConfig.MAPRED_MAP_ADMIN_JAVA_OPTS;
  private static final String ADVICE =
      ("{'changes': [{'key': 'mapreduce.map.java.opts', 'value': '-Xmx1g', 'appends': true},"
              + "{'key': '"
              + MAP_FLAGS
              + "', 'value': '-Dx', 'appends': true}], 'tags': ['a', 'b'],"
              + "'splits': [{'file': 0, 'start': 0, 'length': 30, 'hosts': ['fast']}]}")
          .replace('\'', '"');

  @TempDir File staging;
  private final JobConf conf = new JobConf(new YarnConfiguration());
  private final List<String> posts = new CopyOnWriteArrayList<>();
  private HttpServer endpoint;
  private volatile int status = 200;
  private volatile String answer = ADVICE;

  @BeforeEach
  void serve() throws IOException {
    endpoint = HttpServer.create(NetUtils.createSocketAddr("127.0.0.1", 0), 0);
    endpoint.createContext(
        "/",
        call -> {
          boolean isPost = call.getRequestMethod().equals("POST");
          if (isPost) {
            posts.add(IOUtils.toString(call.getRequestBody(), UTF_8));
          }
          call.sendResponseHeaders(isPost ? status : 200, 0);
          call.getResponseBody().write(answer.getBytes(UTF_8));
          call.close();
        });
    endpoint.start();
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, "127.0.0.1:" + endpoint.getAddress().getPort());
    conf.setUseNewMapper(true);
  }

  @AfterEach
  void stopServing() {
    endpoint.stop(0);
  }

  @Test
  void theStagedFilesChangeAndTheLiveSettingsDoNot() throws Exception {
    conf.set("mapreduce.map.java.opts", "-Dhost=${env.NM_HOST:-client}");
    TunedJob job = tune();

    Configuration staged = new Configuration(false);
    staged.addResource(new Path(folder(), "job.xml"));
    assertEquals("-Dhost=${env.NM_HOST:-client} -Xmx1g", staged.getRaw("mapreduce.map.java.opts"));
    assertEquals(MRJobConfig.DEFAULT_MAPRED_ADMIN_JAVA_OPTS + " -Dx", staged.get(MAP_FLAGS));
    assertEquals("1", staged.get(MRJobConfig.NUM_MAPS));
    assertEquals(Arrays.asList("a", "b"), job.tags());
    assertNull(conf.get(MAP_FLAGS));
    assertOneSplitOnTheFastNode();
  }

  @Test
  void aJobOfTheOlderInterfaceGetsSplitsOfItsOwnClass() throws Exception {
    conf.setUseNewMapper(false);
    tune();
    assertOneSplitOnTheFastNode();
    assertTrue(posts.get(0).contains("org.apache.hadoop.mapred.lib.IdentityMapper"));
  }

  @Test
  void thePostSaysWhoseEachSettingIsAndHoldsNoPathOrSecret() throws Exception {
    conf.set("mapreduce.jdbc.password", "hunter2");
    conf.set("mapreduce.map.env", "TOKEN=hunter2");
    conf.set("mapreduce.reduce.env", "JAVA_TOOL_OPTIONS=-Xint");
    conf.set("mapred.child.env", "TOKEN=hunter2,YARN_CONTAINER_RUNTIME_TYPE=docker");
    conf.set("stream.map.streamprocessor", "upload --password hunter2");
    conf.set("mapreduce.map.memory.mb", "700");
    tune();

    String post = posts.get(0).replace('"', '\'');
    assertFalse(post.contains("hunter2") || post.contains("/input"), post);
    assertTrue(post.contains("-Xint") && post.contains("'length':10"), post);
    assertTrue(post.contains("'value':'YARN_CONTAINER_RUNTIME_TYPE'"), post);
    assertTrue(post.contains("'value':'700','source':'programmatically'"), post);
    assertTrue(post.contains("sort.mb','value':'100','source':'mapred-default.xml'"), post);
  }

  @Test
  void withoutSoundAdviceTheJobIsLeftAsItWasStaged() throws Exception {
    String[] answers = {"<html>", "null", ADVICE.replace("\"file\": 0", "\"file\": 7"), ADVICE};
    for (String bad : answers) {
      answer = bad;
      status = bad.equals(ADVICE) ? 404 : 200;
      assertUntuned(tune());
    }
    assertEquals(answers.length, posts.size());
  }

  @Test
  void oneSettingKeepsTheHookFromEvenAsking() throws Exception {
    conf.set(TunedJob.DISABLE, "ALL");
    assertUntuned(tune());
    assertEquals(0, posts.size());
  }

  /** The rules take a setting that is not posted to be off, which is seldom the safe side. */
  @Test
  void everySettingThatTheRulesNameIsPosted() throws Exception {
    Pattern literal = Pattern.compile("\"((mapreduce|mapred|map|yarn|io)\\.[a-z][a-z.-]*)\"");
    Set<String> keys = new TreeSet<>();
    for (File source : FileUtils.listFiles(new File("../rust-core/tuning/src"), null, true)) {
      Matcher found = literal.matcher(FileUtils.readFileToString(source, UTF_8));
      while (found.find()) {
        keys.add(found.group(1));
      }
    }
    // These only begin the names of settings.
    keys.removeAll(Arrays.asList("mapreduce.map", "mapreduce.reduce", "yarn.app.mapreduce.am"));
    assertTrue(keys.contains(MRJobConfig.MAP_FAILURES_MAX_PERCENT), keys::toString);
    keys.forEach(key -> conf.setIfUnset(key, "1"));

    posted()
        .getAsJsonArray("settings")
        .forEach(setting -> keys.remove(setting.getAsJsonObject().get("key").getAsString()));
    assertEquals(Collections.emptySet(), keys);
  }

  @Test
  void streamingJobsDifferByTheirCommands() throws Exception {
    assertFalse(posted().has("program"));
    conf.set("stream.map.streamprocessor", "cat");
    String first = posted().get("program").getAsString();
    assertEquals(first, posted().get("program").getAsString());
    conf.set("stream.reduce.streamprocessor", "wc");
    assertNotEquals(first, posted().get("program").getAsString());
  }

  @Test
  void thePostNamesTheOutputsFileSystem() throws Exception {
    assertEquals("", posted().get("output_scheme").getAsString());
    conf.set(FileOutputFormat.OUTDIR, "/out");
    assertEquals("file", posted().get("output_scheme").getAsString());
    conf.set(FileOutputFormat.OUTDIR, "s3a://bucket/out");
    assertEquals("s3a", posted().get("output_scheme").getAsString());
  }

  @Test
  void aCopyOfAnExampleIsNotTakenForHadoops(@TempDir File hadoops, @TempDir File own)
      throws Exception {
    String type = "org/apache/hadoop/examples/WordCount$TokenizerMapper";
    String mark = "META-INF/maven/org.apache.hadoop/hadoop-mapreduce-examples/pom.properties";
    FileUtils.touch(new File(hadoops, mark));
    FileUtils.touch(new File(hadoops, type + ".class"));
    conf.set(MRJobConfig.MAP_CLASS_ATTR, type.replace('/', '.'));
    URL[] classPath = {hadoops.toURI().toURL(), own.toURI().toURL()};
    try (URLClassLoader loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
      conf.setClassLoader(loader);
      assertFalse(posted().get("has_own_examples").getAsBoolean());
      FileUtils.touch(new File(own, type + ".class"));
      assertTrue(posted().get("has_own_examples").getAsBoolean());
    }
  }

  private JsonObject posted() throws Exception {
    tune();
    return new Gson().fromJson(posts.get(posts.size() - 1), JsonObject.class);
  }

  private Path folder() {
    return new Path(staging.toURI());
  }

  /** Stages three splits of one file as Hadoop's submitter would, and tunes the job. */
  private TunedJob tune() throws Exception {
    TunedJob job = new TunedJob(ID, conf);
    FileSplit[] splits = new FileSplit[3];
    org.apache.hadoop.mapred.InputSplit[] old = new org.apache.hadoop.mapred.InputSplit[3];
    for (int at = 0; at < splits.length; at++) {
      splits[at] = new FileSplit(new Path("/input"), 10L * at, 10, new String[] {"slow"});
      old[at] = new org.apache.hadoop.mapred.FileSplit(splits[at]);
    }
    if (conf.getUseNewMapper()) {
      JobSplitWriter.createSplitFiles(folder(), conf, folder().getFileSystem(conf), splits);
    } else {
      JobSplitWriter.createSplitFiles(folder(), conf, folder().getFileSystem(conf), old);
    }
    Files.write(staging.toPath().resolve("job.xml"), "as staged".getBytes(UTF_8));
    job.tune(folder());
    return job;
  }

  private void assertOneSplitOnTheFastNode() throws IOException {
    List<Split> splits = new StagedJob(ID, folder(), conf).splits;
    assertEquals(1, splits.size());
    assertEquals(30, splits.get(0).length);
    assertArrayEquals(new String[] {"fast"}, splits.get(0).hosts);
  }

  private void assertUntuned(TunedJob job) throws IOException {
    assertSame(conf, job.settings());
    assertEquals(Collections.emptyList(), job.tags());
    assertEquals(3, new StagedJob(ID, folder(), conf).splits.size());
    assertEquals("as staged", Files.readAllLines(staging.toPath().resolve("job.xml")).get(0));
  }
}

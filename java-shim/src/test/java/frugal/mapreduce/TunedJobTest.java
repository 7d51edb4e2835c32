package frugal.mapreduce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper;
import org.apache.hadoop.mapreduce.lib.map.RegexMapper;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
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
              + "', 'value': '-Dx', 'appends': true}], 'tag': 'frugal-tuned:maps=1',"
              + "'splits': [{'file': 0, 'start': 0, 'length': 30, 'hosts': ['fast']}]}")
          .replace('\'', '"');

  @TempDir File staging;
  private final JobConf conf = new JobConf(new YarnConfiguration());
  private final List<String> posts = new CopyOnWriteArrayList<>();
  private HttpServer endpoint;
  private volatile int status = 200;
  private volatile String answer = ADVICE;

  static final class Remembers extends Mapper<Text, Text, Text, Text> {
    final List<String> seen = new ArrayList<>();
  }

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
    assertEquals(Optional.of("frugal-tuned:maps=1"), job.tag());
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
    conf.set("mapreduce.map.memory.mb", "700");
    tune();

    String post = posts.get(0).replace('"', '\'');
    assertFalse(post.contains("hunter2") || post.contains("/input"), post);
    assertTrue(post.contains("-Xint") && post.contains("'length':10"), post);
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

  @Test
  void aClassIsJudgedByWhatItCouldCarryBetweenRecords() {
    assertEquals(Code.State.NONE, stateOf(Mapper.class.getName()));
    assertEquals(Code.State.NONE, stateOf(TokenCounterMapper.class.getName()));
    assertEquals(Code.State.GATHERS, stateOf(RegexMapper.class.getName()), "a static variable");
    assertEquals(Code.State.FIELDS, stateOf("org.apache.hadoop.mapred.lib.RegexMapper"));
    assertEquals(Code.State.GATHERS, stateOf(Remembers.class.getName()));
    assertEquals(Code.State.GATHERS, stateOf(MultithreadedMapper.class.getName()));
    assertEquals(Code.State.GATHERS, stateOf("only.in.TheJobsJar"));
  }

  private Code.State stateOf(String name) {
    return Code.of(conf, name).state;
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
    assertEquals(Optional.empty(), job.tag());
    assertEquals(3, new StagedJob(ID, folder(), conf).splits.size());
    assertEquals("as staged", Files.readAllLines(staging.toPath().resolve("job.xml")).get(0));
  }
}

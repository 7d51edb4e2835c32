package frugal.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Submits {@link Primes}. Its input is the number of records, and so is a right output. */
record Spark(boolean isSkewed) implements Workload {
  private static final long RECORDS = 100_000;
  private static final String FILE = "part-0";
  private static final String QUICK_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";
  private static final List<String> SETTINGS =
      List.of(
          "spark.master=yarn",
          "spark.submit.deployMode=cluster",
          "spark.yarn.jars=local:/opt/spark/*",
          "spark.yarn.maxAppAttempts=1",
          "spark.yarn.am.waitTime=10m",
          "spark.ui.enabled=false",
          "spark.executor.instances=" + Primes.EXECUTORS,
          "spark.scheduler.minRegisteredResourcesRatio=1",
          "spark.scheduler.maxRegisteredResourcesWaitingTime=5m",
          "spark.locality.wait=0",
          "spark.driver.extraClassPath=/opt/frugal/frugal-yarn.jar",
          "spark.executor.extraClassPath=/opt/frugal/frugal-yarn.jar");

  @Override
  public boolean generate(Configuration conf, double scale, Path input) throws IOException {
    try (var out = input.getFileSystem(conf).create(new Path(input, FILE))) {
      out.write(Long.toString(Math.round(RECORDS * scale)).getBytes(UTF_8));
    }
    return true;
  }

  @Override
  public boolean run(Configuration conf, Path input, Path output) throws Exception {
    var settings = new ArrayList<>(SETTINGS);
    for (String part : List.of("spark.driver.", "spark.executor.")) {
      settings.addAll(List.of(part + "memory=512m", part + "memoryOverhead=256m"));
      settings.add(part + "extraJavaOptions=" + QUICK_JVM);
    }
    settings.add("spark.yarn.tags=" + conf.get(MRJobConfig.JOB_TAGS));
    conf.getPropsWithPrefix("spark.").forEach((k, v) -> settings.add("spark." + k + "=" + v));

    var command = new ArrayList<>(List.of(("java " + QUICK_JVM).split(" ")));
    command.addAll(List.of("-cp", System.getenv("HADOOP_CONF_DIR") + ":/opt/spark/*"));
    command.add("org.apache.spark.deploy.SparkSubmit");
    settings.forEach(setting -> command.add("--conf=" + setting));
    command.add("--name=primes" + (isSkewed ? ", skewed" : ""));
    command.add("--class=frugal.bench.client.Primes");
    command.add(Spark.class.getProtectionDomain().getCodeSource().getLocation().getPath());
    command.add(fingerprintOfInput(input.getFileSystem(conf), input));
    command.addAll(List.of(Boolean.toString(isSkewed), new Path(output, FILE).toString()));
    Process submit = new ProcessBuilder(command).redirectErrorStream(true).start();
    submit.getInputStream().transferTo(System.err);
    return submit.waitFor() == 0;
  }

  @Override
  public String fingerprintOfInput(FileSystem files, Path input) throws IOException {
    try (InputStream in = files.open(new Path(input, FILE))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  public String fingerprintOfOutput(FileSystem files, Path output) throws IOException {
    return fingerprintOfInput(files, output);
  }
}

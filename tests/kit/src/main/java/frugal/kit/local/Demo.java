package frugal.kit.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.client.Jobs;
import frugal.kit.report.TextTimeline;
import frugal.kit.results.Execution;
import frugal.kit.results.Trial;
import frugal.kit.workload.Terasort;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** {@code make demo}. */
@CommandLine.Command(name = "demo", description = "Terasort and wordcount on local daemons.")
public final class Demo implements Callable<Integer> {
  private static final double SCALE = 0.08;

  @Parameters(arity = "0..1", paramLabel = "HADOOP", description = "3.3.6, 3.4.2 or 3.5.0.")
  String version;

  @Override
  public Integer call() throws IOException {
    Hadoop hadoop = Hadoop.named(version);
    System.out.printf(
        "Starting Hadoop %s: HDFS, a ResourceManager and three NodeManagers%n", hadoop.version());
    try (Cluster cluster = Cluster.start(new Setup("demo", hadoop))) {
      cluster.requireFrugal();
      System.out.println("The scheduler is frugal.yarn.FrugalScheduler, with libfrugal.so loaded");
      String rows = show(cluster.jobs(), "terasort");
      cluster.runExample("teravalidate", Jobs.OUTPUT.toString(), "/report");
      Terasort.requireAgreement(
          rows, new String(cluster.hdfs().read(new Path("/report/part-r-00000")), UTF_8));
      System.out.println("Teravalidate agrees.");
      show(cluster.jobs(), "wordcount");
      System.out.printf("%n%s%nThe logs are in %s%n", TextTimeline.KEY, cluster.files().logs());
    }
    return 0;
  }

  private static String show(Jobs jobs, String job) throws IOException {
    var trial = new Trial("local", job, SCALE, Map.of());
    String checked = jobs.prepare(trial, Map.of());
    jobs.run(trial, Map.of("mapreduce.job.reduces", "2"), Duration.ofMinutes(5));
    Execution timed = jobs.validate(trial);
    System.out.printf(
        "%n%s: %.1f s%n%s", job, timed.seconds(), TextTimeline.chart(List.of(), timed));
    System.out.println("The output is right: " + checked);
    return checked;
  }
}

package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.yarn.YarnUncaughtExceptionHandler;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * The stock ResourceManager, with a way for a test to reach its scheduler. Each line of input is a
 * tag and a command: {@code look}, {@code panic}, or {@code panic APPLICATION_ID}. The answer is a
 * line with that tag and the scheduler's state afterwards.
 */
public final class ProbedResourceManager {
  private ProbedResourceManager() {}

  public static void main(String[] arguments) throws IOException {
    // As in the stock main method, an Error on any thread ends the process.
    Thread.setDefaultUncaughtExceptionHandler(new YarnUncaughtExceptionHandler());
    var manager = new ResourceManager();
    try {
      manager.init(new GenericOptionsParser(new YarnConfiguration(), arguments).getConfiguration());
      manager.start();
      serve(manager);
    } catch (RuntimeException e) {
      // The daemon's other threads would keep the process alive, and the test waiting.
      throw new AssertionError(e);
    }
  }

  private static void serve(ResourceManager manager) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      // A failover replaces it.
      var scheduler = (FrugalScheduler) manager.getResourceScheduler();
      String[] words = line.split(" ", -1);
      if (words[1].equals("panic")) {
        EngineFaults.panic(scheduler, words.length > 2 ? ApplicationId.fromString(words[2]) : null);
      }
      Map<String, Object> state =
          Map.of(
              "audit", scheduler.audit(),
              "rebuilds", scheduler.engine().rebuilds(),
              "containers", containers(manager, scheduler));
      System.out.println(words[0] + " " + new Gson().toJson(state));
    }
  }

  private static List<String> containers(ResourceManager manager, FrugalScheduler scheduler) {
    return manager.getRMContext().getRMApps().values().stream()
        .map(application -> application.getCurrentAppAttempt())
        .filter(Objects::nonNull)
        .map(attempt -> scheduler.getSchedulerAppInfo(attempt.getAppAttemptId()))
        .filter(Objects::nonNull)
        .flatMap(report -> report.getLiveContainers().stream())
        .map(container -> container.getContainerId().toString())
        .toList();
  }
}

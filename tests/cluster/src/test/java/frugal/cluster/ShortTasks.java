package frugal.cluster;

import com.google.gson.Gson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * An unmanaged master that runs batches of short containers, one batch after another. Its arguments
 * are its tag, then for each batch the host with each task's data, or {@code *}, with commas
 * between.
 */
public final class ShortTasks {
  /** How many of a batch's tasks ran on each host, and every reason that it was given to wait. */
  record Batch(Map<String, Integer> hosts, Set<String> reasons) {}

  static final String REPORT = "Batch: ";

  private static final long CALL_MS = 1000;
  private static final String NEAR = "sleep 0.3";
  private static final String FAR = "sleep 8";

  private final YarnClient client = YarnClient.createYarnClient();
  private final AMRMClient<ContainerRequest> manager = AMRMClient.createAMRMClient();
  private final NMClient nodes = NMClient.createNMClient();
  private final ApplicationId id;

  private ShortTasks(String tag) throws IOException, YarnException, InterruptedException {
    var conf = new YarnConfiguration();
    client.init(conf);
    client.start();
    ApplicationSubmissionContext context =
        client.createApplication().getApplicationSubmissionContext();
    context.setApplicationName(tag);
    context.setApplicationTags(Set.of(tag));
    context.setUnmanagedAM(true);
    context.setAMContainerSpec(command(NEAR));
    id = client.submitApplication(context);
    while (client.getApplicationAttempts(id).stream()
        .noneMatch(
            it -> it.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED)) {
      Thread.sleep(CALL_MS / 10);
    }
    UserGroupInformation.getCurrentUser().addToken(client.getAMRMToken(id));
    for (var service : List.of(manager, nodes)) {
      service.init(conf);
      service.start();
    }
    manager.registerApplicationMaster("", -1, "");
  }

  public static void main(String[] arguments)
      throws IOException, YarnException, InterruptedException {
    var master = new ShortTasks(arguments[0]);
    for (String batch : Arrays.asList(arguments).subList(1, arguments.length)) {
      System.out.println(REPORT + new Gson().toJson(master.run(batch.split(",", -1))));
    }
    master.manager.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
    System.exit(0);
  }

  private Batch run(String[] homes) throws IOException, YarnException, InterruptedException {
    var waiting = new ArrayList<ContainerRequest>();
    for (String home : homes) {
      String[] hosts = home.equals("*") ? null : new String[] {home};
      waiting.add(
          new ContainerRequest(Resource.newInstance(256, 1), hosts, null, Priority.newInstance(0)));
    }
    waiting.forEach(manager::addContainerRequest);
    var batch = new Batch(new TreeMap<>(), new TreeSet<>());
    for (int done = 0; done < homes.length; ) {
      Thread.sleep(CALL_MS);
      AllocateResponse response = manager.allocate(0);
      for (Container container : response.getAllocatedContainers()) {
        String host = container.getNodeId().getHost();
        ContainerRequest task =
            waiting.stream().filter(it -> isNear(it, host)).findFirst().orElse(waiting.get(0));
        waiting.remove(task);
        manager.removeContainerRequest(task);
        nodes.startContainer(container, command(isNear(task, host) ? NEAR : FAR));
        batch.hosts.merge(host, 1, Integer::sum);
      }
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        if (status.getExitStatus() != 0) {
          throw new IOException("A task failed: " + status);
        }
        done++;
      }
      batch.reasons.add(client.getApplicationReport(id).getDiagnostics());
    }
    return batch;
  }

  private static boolean isNear(ContainerRequest task, String host) {
    return task.getNodes() == null || task.getNodes().contains(host);
  }

  private static ContainerLaunchContext command(String line) {
    return ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(line), null, null, null);
  }
}

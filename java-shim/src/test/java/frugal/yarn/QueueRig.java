package frugal.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.BeforeEach;

/** A rig whose users are those of {@link Generated}, and act through the client's protocol. */
abstract class QueueRig extends Rig {
  /** Hadoop finds groups by one way for ACLs, and by another for placement. */
  @BeforeEach
  void defineUsers() {
    StringBuilder mapping = new StringBuilder();
    Generated.USERS.forEach(
        (user, groups) -> {
          UserGroupInformation.createUserForTesting(user, groups.toArray(new String[0]));
          mapping.append(user).append('=').append(String.join(",", groups)).append(';');
        });
    conf.set(CommonConfigurationKeys.HADOOP_USER_GROUP_STATIC_OVERRIDES, mapping.toString());
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(conf);
  }

  /** Replaces the allocation file in one step, as it may be read at any time. */
  Path fairFile(CharSequence xml) throws IOException {
    Path file = confDir.resolve("pools.xml");
    Path draft = Files.write(confDir.resolve("draft.xml"), xml.toString().getBytes(UTF_8));
    conf.set("yarn.scheduler.fair.allocation.file", file.toString());
    return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  <T> T as(String user, PrivilegedExceptionAction<T> action) throws Exception {
    try {
      return UserGroupInformation.createRemoteUser(user).doAs(action);
    } catch (UndeclaredThrowableException wrapped) {
      throw (Exception) wrapped.getCause();
    } finally {
      rm.drainEvents();
    }
  }

  ApplicationSubmissionContext submission(String queue) throws Exception {
    ApplicationSubmissionContext job = Records.newRecord(ApplicationSubmissionContext.class);
    job.setApplicationId(rm.getNewAppId().getApplicationId());
    job.setQueue(queue);
    job.setResource(Resource.newInstance(GB, 1));
    job.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    return job;
  }

  /** Returns an accepted application, or throws what its user is told. */
  RMApp submitAs(String user, ApplicationSubmissionContext job) throws Exception {
    as(
        user,
        () -> rm.getClientRMService().submitApplication(SubmitApplicationRequest.newInstance(job)));
    RMApp app = rm.getRMContext().getRMApps().get(job.getApplicationId());
    await(() -> app.getState() == RMAppState.ACCEPTED || app.getState() == RMAppState.FAILED);
    if (app.getState() == RMAppState.FAILED) {
      throw new YarnException(Objects.toString(app.getDiagnostics()));
    }
    return app;
  }

  RMApp submitAs(String user, String queue) throws Exception {
    return submitAs(user, submission(queue));
  }

  void moveAs(String user, RMApp app, String queue) throws Exception {
    MoveApplicationAcrossQueuesRequest move =
        MoveApplicationAcrossQueuesRequest.newInstance(app.getApplicationId(), queue);
    as(user, () -> rm.getClientRMService().moveApplicationAcrossQueues(move));
  }

  void kill(RMApp app) throws Exception {
    rm.killApp(app.getApplicationId());
    awaitState(app, RMAppState.KILLED);
  }
}

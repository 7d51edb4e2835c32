package frugal.yarn.queue;

import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import frugal.yarn.queue.Authorizer.Caller;
import java.util.List;
import java.util.function.Predicate;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceStateChangeListener;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.security.QueueACLsManager;

/**
 * Puts to the authorization provider the questions that Hadoop puts for a stock scheduler. It takes
 * no lock.
 */
public final class QueueAccess {
  private final CurrentSettings current;
  private final Queues queues;

  public QueueAccess(CurrentSettings current, Queues queues) {
    this.current = current;
    this.queues = queues;
  }

  /**
   * Whether a user may submit to a leaf.
   *
   * @param missing the queues that would be created for it, down to that leaf
   */
  boolean maySubmit(
      UserGroupInformation user,
      ApplicationId id,
      String applicationName,
      String path,
      List<Settings.QueueConfig> missing) {
    Settings.Config config = current.get().config;
    boolean isFair = config.format == Settings.Format.FAIR;
    // The Fair Scheduler does not look at who acts on a user's behalf.
    UserGroupInformation judged =
        isFair && user.getRealUser() != null
            ? UserGroupInformation.createRemoteUser(user.getShortUserName())
            : user;
    Caller caller = new Caller(judged).about(id, applicationName);
    if (missing.isEmpty()) {
      return maySubmit(caller, path);
    }
    if (isFair) {
      // The ResourceManager asks before the queue is created, and the scheduler afterwards.
      return (!config.guardsAdministration || maySubmit(caller, nearest(path)))
          && maySubmit(caller, path);
    }
    if (!HadoopVersions.HAS_TEMPLATE_ACLS) {
      return maySubmit(caller, nearest(path));
    }
    return eitherRight(
        right ->
            queues.authorizer.allows(caller, right, path)
                || Authorizer.templatesAllow(caller, right, missing));
  }

  private boolean maySubmit(Caller caller, String path) {
    return eitherRight(right -> queues.authorizer.allows(caller, right, path));
  }

  private static boolean eitherRight(Predicate<QueueACL> isHeld) {
    return isHeld.test(QueueACL.SUBMIT_APPLICATIONS) || isHeld.test(QueueACL.ADMINISTER_QUEUE);
  }

  public boolean check(UserGroupInformation user, QueueACL right, String queueName) {
    return check(new Caller(user), right, queueName);
  }

  private boolean check(Caller caller, QueueACL right, String queueName) {
    return !current.get().config.guardsAdministration
        || queues.authorizer.allows(caller, right, nearest(queueName));
  }

  /** For a queue that is gone, as a finished application's may be, the nearest above it decides. */
  private String nearest(String name) {
    FrugalQueue nearest = queues.find(name);
    for (String path = name; nearest == null && path != null && path.contains("."); ) {
      path = path.substring(0, path.lastIndexOf('.'));
      nearest = queues.find(path);
    }
    return (nearest == null ? queues.get(0) : nearest).getQueueName();
  }

  /**
   * Of a view, a kill or a move, Hadoop tells a third-party scheduler only the user and the queue.
   * Another provider may also go by the application and the caller's addresses, so this takes the
   * place of the manager that drops them.
   */
  public void install(RMContext context, Configuration conf) {
    if (!needsManager()) {
      return;
    }
    QueueACLsManager manager = new Manager(context, conf);
    try {
      FieldUtils.writeField(context.getResourceManager(), "queueACLsManager", manager, true);
      FieldUtils.writeField(context.getClientRMService(), "queueACLsManager", manager, true);
    } catch (IllegalAccessException | RuntimeException e) {
      throw new YarnRuntimeException(
          "On this Hadoop, Frugal cannot tell yarn.authorization-provider all that it may go by",
          e);
    }
  }

  /**
   * The same, as soon as the ResourceManager is initialised. One without a standby serves its REST
   * API while it recovers applications, which is before the scheduler starts.
   */
  public void installEarly(RMContext context, Configuration conf) {
    ResourceManager daemon = context.getResourceManager();
    if (!needsManager() || !daemon.isInState(Service.STATE.INITED)) {
      return;
    }
    daemon.registerServiceListener(
        new ServiceStateChangeListener() {
          @Override
          public void stateChanged(Service initialised) {
            daemon.unregisterServiceListener(this);
            install(context, conf);
          }
        });
  }

  private boolean needsManager() {
    return !queues.authorizer.isHadoops() && current.get().config.guardsAdministration;
  }

  private final class Manager extends QueueACLsManager {
    Manager(RMContext context, Configuration conf) {
      super(context.getScheduler(), conf);
    }

    @Override
    public boolean checkAccess(
        UserGroupInformation user,
        QueueACL right,
        RMApp app,
        String address,
        List<String> forwardedFor) {
      return checkAccess(user, right, app, address, forwardedFor, app.getQueue());
    }

    @Override
    public boolean checkAccess(
        UserGroupInformation user,
        QueueACL right,
        RMApp app,
        String address,
        List<String> forwardedFor,
        String queueName) {
      Caller caller = new Caller(user, address, forwardedFor);
      return check(caller.about(app.getApplicationId(), app.getName()), right, queueName);
    }
  }
}

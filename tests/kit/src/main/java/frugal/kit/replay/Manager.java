package frugal.kit.replay;

import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.EventDispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.NodeAttributesManagerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Hadoop's ResourceManager in this JVM, with its own threads and event queues. It has a web server
 * only if the set-up asks, its state store is in memory, and callers reach its services without
 * RPC. Hadoop keeps metrics and resource types in static fields, so a JVM can hold only one at a
 * time.
 */
public final class Manager implements AutoCloseable {
  /** What stands for the nodes when the ResourceManager starts or stops an application master. */
  public interface Launcher {
    void launch(Container container, MasterLink link);

    void stop(Container container);
  }

  private final Setup setup;
  private final Launcher launcher;
  private final AtomicReference<Throwable> fatal = new AtomicReference<>();
  private volatile Daemon daemon;
  private int restarts;

  /** Starts it. The launcher is called on its central dispatcher, and must not block. */
  public Manager(Setup setup, Launcher launcher) {
    this.setup = setup;
    this.launcher = launcher;
    start(new RMState());
  }

  private void start(RMState stored) {
    YarnConfiguration conf = setup.configuration(restarts);
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    ResourceUtils.resetResourceTypes(conf);
    daemon = new Daemon();
    daemon.init(conf);
    store().getState().getApplicationState().putAll(stored.getApplicationState());
    store()
        .storeOrUpdateAMRMTokenSecretManagerState(stored.getAMRMTokenSecretManagerState(), false);
    daemon.start();
  }

  /** Replaces it, even if it is closed, with a new one that has only what the state store held. */
  public void restart() {
    daemon.stop();
    restarts++;
    start(store().getState());
  }

  private MemoryRMStateStore store() {
    return (MemoryRMStateStore) context().getStateStore();
  }

  public RMContext context() {
    return daemon.getRMContext();
  }

  ApplicationClientProtocol client() {
    return daemon.getClientRMService();
  }

  /** The events that wait in the central queue and in the scheduler's. */
  public int backlog() {
    return ((AsyncDispatcher) context().getDispatcher()).getEventQueueSize()
        + daemon.schedulerQueue.getEventQueueSize();
  }

  /** Returns once no event has waited at two looks in a row. */
  public void awaitIdle() throws InterruptedException {
    for (int idle = 0; idle < 2; idle = backlog() == 0 ? idle + 1 : 0) {
      checkAlive();
      Thread.sleep(1);
    }
  }

  /** The wall time between a node's heartbeats. */
  public long heartbeatMs() {
    return Long.parseLong(daemon.getConfig().get(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS));
  }

  /** Throws if the scheduler let an exception escape, which would end a real ResourceManager. */
  public void checkAlive() {
    if (fatal.get() != null) {
      throw new IllegalStateException("the scheduler ended the ResourceManager", fatal.get());
    }
  }

  public ApplicationId newApplicationId() throws IOException, YarnException {
    return client().getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
  }

  public void submit(ApplicationId id, Job job) throws IOException, YarnException {
    var request = SubmitApplicationRequest.newInstance(job.submission(id));
    as(UserGroupInformation.createRemoteUser(job.user), () -> client().submitApplication(request));
  }

  /** Makes a call as this user, with the exceptions that a remote caller would get. */
  static <T> T as(UserGroupInformation user, Callable<T> call) throws IOException, YarnException {
    try {
      return user.doAs((PrivilegedExceptionAction<T>) call::call);
    } catch (UndeclaredThrowableException e) {
      if (e.getCause() instanceof YarnException refusal) {
        throw refusal;
      }
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    daemon.stop();
  }

  private final class Daemon extends ResourceManager {
    private EventDispatcher<SchedulerEvent> schedulerQueue;

    @Override
    protected void startWepApp() {
      if (setup.hasWebServer()) {
        super.startWepApp();
      }
    }

    /** Without the store, whose default directory every ResourceManager on a host shares. */
    @Override
    protected NodeAttributesManager createNodeAttributesManager() {
      var attributes =
          new NodeAttributesManagerImpl() {
            @Override
            protected void initNodeAttributeStore(Configuration conf) {}
          };
      attributes.setRMContext(rmContext);
      return attributes;
    }

    @Override
    protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
      schedulerQueue = new EventDispatcher<>(this::schedule, "SchedulerEventDispatcher");
      return schedulerQueue;
    }

    /** Keeps for {@link #checkAlive} what would otherwise exit the JVM. */
    private void schedule(SchedulerEvent event) {
      try {
        scheduler.handle(event);
      } catch (RuntimeException | Error e) {
        if (isInState(STATE.STARTED)) {
          fatal.compareAndSet(null, e);
        }
      }
    }

    @Override
    protected ApplicationMasterLauncher createAMLauncher() {
      return new ApplicationMasterLauncher(rmContext) {
        @Override
        public synchronized void handle(AMLauncherEvent event) {
          RMAppAttemptImpl attempt = (RMAppAttemptImpl) event.getAppAttempt();
          if (event.getType() == AMLauncherEventType.LAUNCH) {
            launch(attempt);
          } else {
            launcher.stop(attempt.getMasterContainer());
          }
        }
      };
    }

    private void launch(RMAppAttemptImpl attempt) {
      var id = attempt.getAppAttemptId();
      attempt.setAMRMToken(rmContext.getAMRMTokenSecretManager().createAndGetAMRMToken(id));
      var launched =
          new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED, System.currentTimeMillis());
      rmContext.getDispatcher().getEventHandler().handle(launched);
      var link = new MasterLink(Manager.this, id, attempt.getAMRMTokenKeyId());
      launcher.launch(attempt.getMasterContainer(), link);
    }
  }
}

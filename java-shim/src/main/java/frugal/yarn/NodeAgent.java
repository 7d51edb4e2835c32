package frugal.yarn;

import frugal.client.Heartbeat;
import frugal.jni.NativeLibrary;
import frugal.yarn.agent.NodeManagerStatus;
import frugal.yarn.agent.NodePacer;
import frugal.yarn.agent.NodeReporter;
import frugal.yarn.agent.cds.ClassArchive;
import java.nio.ByteBuffer;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceStateChangeListener;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerContext;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The auxiliary service {@code frugal}, which tells the scheduler what its machine is made of, runs
 * a {@link NodePacer} and keeps a {@link ClassArchive}. Its work is on threads of its own, and no
 * failure there reaches the NodeManager.
 */
public final class NodeAgent extends AuxiliaryService {
  private static final Logger LOG = LoggerFactory.getLogger(NodeAgent.class);

  private final ServiceStateChangeListener listener = this::serviceChanged;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile Context node;
  private volatile ClassArchive archive;
  private volatile NodePacer pacer;

  public NodeAgent() {
    super("frugal");
  }

  /**
   * Hadoop hands an auxiliary service neither its node's id nor its keys, but it does announce the
   * NodeManager itself, once that has registered.
   */
  @Override
  protected void serviceInit(Configuration conf) throws Exception {
    registerGlobalListener(listener);
    super.serviceInit(conf);
  }

  private void serviceChanged(Service service) {
    if (service instanceof NodeManager && service.isInState(STATE.STARTED) && isHost(service)) {
      node = ((NodeManager) service).getNMContext();
      try {
        startThreads();
      } catch (RuntimeException | LinkageError e) {
        LOG.warn("Frugal's agent is off, and the NodeManager runs on. {}", e.toString());
      }
    }
  }

  private void startThreads() {
    NativeLibrary.load();
    Configuration conf = getConfig();
    NodeManagerStatus status = new NodeManagerStatus(conf);
    ClassArchive classes =
        new ClassArchive(
            Paths.get(status.folders.get(0), "frugal").toAbsolutePath(),
            Heartbeat.ms(conf),
            this::usedMb,
            this::offeredMb);
    if (NodeManagerStatus.uses(conf, "archive")) {
      start(classes, "Frugal archive");
      archive = classes;
    }
    start(
        new NodeReporter(
            conf,
            node.getNodeId(),
            node.getNMTokenSecretManager()::getCurrentKey,
            () -> status.with((int) running().count(), classes.isReady())),
        "Frugal agent");
    pacer =
        new NodePacer(
            conf, node.getNodeId(), node.getNMTokenSecretManager()::getCurrentKey, this::jobs);
    start(pacer, "Frugal pacer");
  }

  /** The applications that this node holds, each with its containers' first processes, or null. */
  private Map<String, List<Integer>> jobs() {
    Map<String, List<Integer>> jobs = new HashMap<>();
    node.getApplications().keySet().forEach(id -> jobs.put(id.toString(), new ArrayList<>()));
    for (ContainerId id : running().map(Container::getContainerId).toArray(ContainerId[]::new)) {
      List<Integer> leaders = jobs.get(id.getApplicationAttemptId().getApplicationId().toString());
      int process = NumberUtils.toInt(node.getContainerExecutor().getProcessId(id));
      if (leaders != null) {
        leaders.add(process > 0 ? process : null);
      }
    }
    return jobs;
  }

  private void start(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  private Stream<Container> running() {
    return node.getContainers().values().stream()
        .filter(container -> container.getContainerState() != ContainerState.DONE);
  }

  private long usedMb() {
    return running().mapToLong(container -> container.getResource().getMemorySize()).sum();
  }

  private long offeredMb() {
    return node.getContainerManager().getContainersMonitor().getPmemAllocatedForContainers() >> 20;
  }

  /** Comes on the NodeManager's dispatcher, before the container's command is read. */
  @Override
  public void initializeContainer(ContainerInitializationContext starting) {
    if (pacer != null) {
      pacer.wake();
    }
    find(starting).ifPresent(container -> archive.starting(container));
  }

  @Override
  public void stopContainer(ContainerTerminationContext ended) {
    find(ended).ifPresent(container -> archive.ended(container));
  }

  private Optional<Container> find(ContainerContext named) {
    return Optional.ofNullable(
        archive == null ? null : node.getContainers().get(named.getContainerId()));
  }

  /** A test cluster runs several NodeManagers in one process, each with its own folders. */
  private boolean isHost(Service nodeManager) {
    String folders = nodeManager.getConfig().get(YarnConfiguration.NM_LOCAL_DIRS);
    return Objects.equals(folders, getConfig().get(YarnConfiguration.NM_LOCAL_DIRS));
  }

  @Override
  protected void serviceStop() throws Exception {
    unregisterGlobalListener(listener);
    threads.forEach(Thread::interrupt);
    if (pacer != null) {
      pacer.stop();
    }
    super.serviceStop();
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext application) {}

  @Override
  public void stopApplication(ApplicationTerminationContext application) {}

  /** Anything but null would be put in the environment of every container. */
  @Override
  public ByteBuffer getMetaData() {
    return null;
  }
}

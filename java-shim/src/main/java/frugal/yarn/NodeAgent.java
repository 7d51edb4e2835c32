package frugal.yarn;

import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceStateChangeListener;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;

/**
 * The auxiliary service {@code frugal}, which tells the scheduler what its machine is made of. All
 * its work is on a thread of its own, and no failure there reaches the NodeManager.
 */
public final class NodeAgent extends AuxiliaryService {
  private final ServiceStateChangeListener listener = this::serviceChanged;
  private volatile Thread reporter;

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
      Context node = ((NodeManager) service).getNMContext();
      Runnable work =
          new NodeReporter(
              getConfig(), node.getNodeId(), node.getNMTokenSecretManager()::getCurrentKey);
      reporter = new Thread(work, "Frugal agent");
      reporter.setDaemon(true);
      reporter.start();
    }
  }

  /** A test cluster runs several NodeManagers in one process, each with its own folders. */
  private boolean isHost(Service nodeManager) {
    String folders = nodeManager.getConfig().get(YarnConfiguration.NM_LOCAL_DIRS);
    return Objects.equals(folders, getConfig().get(YarnConfiguration.NM_LOCAL_DIRS));
  }

  @Override
  protected void serviceStop() throws Exception {
    unregisterGlobalListener(listener);
    if (reporter != null) {
      reporter.interrupt();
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

package frugal.yarn.scheduler;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppRunningOnNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;

/**
 * The ResourceManager's context for any container but a master's. Each container sends three events
 * to the one central dispatcher, and this keeps back those that would change nothing there.
 */
@SuppressWarnings("rawtypes") // Hadoop's interfaces have them.
final class TaskContext implements Dispatcher, EventHandler<Event> {
  private final RMContext context;

  private TaskContext(RMContext context) {
    this.context = context;
  }

  /** A proxy, since the interface differs between Hadoop's releases. */
  static RMContext of(RMContext context) {
    Dispatcher dispatcher = new TaskContext(context);
    InvocationHandler calls =
        (proxy, method, arguments) -> {
          try {
            return method.getReturnType() == Dispatcher.class
                ? dispatcher
                : method.invoke(context, arguments);
          } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
          }
        };
    Class<?>[] types = {RMContext.class};
    return (RMContext) Proxy.newProxyInstance(RMContext.class.getClassLoader(), types, calls);
  }

  @Override
  public void handle(Event event) {
    if (isNews(event)) {
      context.getDispatcher().getEventHandler().handle(event);
    }
  }

  private boolean isNews(Event event) {
    if (event instanceof RMAppRunningOnNodeEvent) {
      // An application keeps its nodes until it ends, to have them clean up.
      RMAppRunningOnNodeEvent running = (RMAppRunningOnNodeEvent) event;
      RMApp app = context.getRMApps().get(running.getApplicationId());
      return app == null || !app.getRanNodes().contains(running.getNodeId());
    }
    // An attempt acts on this only while it waits for its master's container.
    return event.getType() != RMAppAttemptEventType.CONTAINER_ALLOCATED;
  }

  @Override
  public EventHandler<Event> getEventHandler() {
    return this;
  }

  @Override
  public void register(Class<? extends Enum> type, EventHandler handler) {
    context.getDispatcher().register(type, handler);
  }
}

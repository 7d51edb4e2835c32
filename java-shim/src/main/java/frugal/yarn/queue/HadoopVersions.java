package frugal.yarn.queue;

import frugal.yarn.conf.Settings;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Queue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerQueueManager;

/** The calls that differ between Hadoop 3.3 and later releases, so that one jar serves them all. */
public final class HadoopVersions {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.publicLookup();

  /** Hadoop 3.4 began to count unmanaged applications, with a last argument on three calls. */
  private static final boolean COUNTS_UNMANAGED = has(SchedulerApplication.class, "isUnmanagedAM");

  private static final MethodHandle NEW_APPLICATION;
  private static final MethodHandle SUBMIT_APP;
  private static final MethodHandle SUBMIT_APP_ATTEMPT;

  /** Whether a queue's report has a path, a weight and more, which Hadoop 3.4 added. */
  private static final boolean REPORTS_MORE = has(QueueInfo.class, "setMaxParallelApps");

  /**
   * From 3.4 a submission is judged by the queue that it would create, and before by its parent.
   */
  static final boolean HAS_TEMPLATE_ACLS =
      has(CapacitySchedulerQueueManager.class, "getPermissionsForDynamicQueue");

  static {
    MethodType text = MethodType.methodType(void.class, String.class);
    MethodType application =
        MethodType.methodType(void.class, Queue.class, String.class, Priority.class);
    try {
      NEW_APPLICATION =
          flagged(LOOKUP.findConstructor(SchedulerApplication.class, here(application)));
      SUBMIT_APP = flagged(LOOKUP.findVirtual(QueueMetrics.class, "submitApp", here(text)));
      SUBMIT_APP_ATTEMPT =
          flagged(LOOKUP.findVirtual(QueueMetrics.class, "submitAppAttempt", here(text)));
    } catch (ReflectiveOperationException e) {
      throw new YarnRuntimeException("Frugal does not know Hadoop " + VersionInfo.getVersion(), e);
    }
  }

  private HadoopVersions() {}

  private static boolean has(Class<?> type, String method) {
    return Arrays.stream(type.getMethods()).anyMatch(known -> known.getName().equals(method));
  }

  /** A signature as this Hadoop has it. */
  private static MethodType here(MethodType plain) {
    return COUNTS_UNMANAGED ? plain.appendParameterTypes(boolean.class) : plain;
  }

  /** A call that takes the last argument on every Hadoop. */
  private static MethodHandle flagged(MethodHandle call) {
    int count = call.type().parameterCount();
    return COUNTS_UNMANAGED ? call : MethodHandles.dropArguments(call, count, boolean.class);
  }

  @SuppressWarnings("unchecked")
  public static <A extends SchedulerApplicationAttempt> SchedulerApplication<A> newApplication(
      Queue queue, String user, Priority priority, boolean unmanaged) {
    return (SchedulerApplication<A>) call(NEW_APPLICATION, queue, user, priority, unmanaged);
  }

  public static void submitApp(QueueMetrics metrics, String user, boolean unmanaged) {
    call(SUBMIT_APP, metrics, user, unmanaged);
  }

  public static void submitAppAttempt(QueueMetrics metrics, String user, boolean unmanaged) {
    call(SUBMIT_APP_ATTEMPT, metrics, user, unmanaged);
  }

  /** A call is linked only when it is first made, so these do no harm where they are missing. */
  static void describeFurther(QueueInfo info, Settings.QueueConfig queue) {
    if (REPORTS_MORE) {
      info.setSchedulerType("FrugalScheduler");
      info.setQueuePath(queue.path);
      info.setWeight(queue.weight == null ? -1 : queue.weight);
      info.setMaxParallelApps(queue.maxRunning == null ? Integer.MAX_VALUE : queue.maxRunning);
    }
  }

  private static Object call(MethodHandle handle, Object... arguments) {
    try {
      return handle.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new YarnRuntimeException(e);
    }
  }
}

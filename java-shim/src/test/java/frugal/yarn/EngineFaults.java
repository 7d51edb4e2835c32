package frugal.yarn;

import frugal.jni.Batch;
import frugal.jni.Engine;
import frugal.jni.Wire;
import frugal.yarn.scheduler.EngineService;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** Makes a scheduler's engine fail. The tests of other modules link to this file. */
final class EngineFaults {
  /** What the library says of the failure. */
  static final String CAUSE = "0 is not a record's tag";

  private EngineFaults() {}

  /**
   * Has the library throw from its next step, as it does for a panic while it serves this
   * application or, if that is null, none.
   */
  static void panic(FrugalScheduler scheduler, ApplicationId blamed) {
    int suspect =
        blamed == null
            ? Wire.NONE
            : scheduler.getSchedulerApplications().get(blamed).getCurrentAppAttempt().app.number;
    replace(
        scheduler,
        real ->
            intercept(
                real,
                (method, arguments) -> {
                  if (method.equals("step")) {
                    ((Batch) arguments[1]).put(0);
                  }
                  return method.equals("suspect") ? suspect : null;
                }));
  }

  /** Sees each call before the engine does. An answer other than null takes the engine's place. */
  interface Interceptor {
    Object before(String method, Object[] arguments);
  }

  static Engine intercept(Engine real, Interceptor interceptor) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Object answer = interceptor.before(method.getName(), arguments);
          try {
            return answer == null ? method.invoke(real, arguments) : answer;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Engine)
        Proxy.newProxyInstance(
            Engine.class.getClassLoader(), new Class<?>[] {Engine.class}, handler);
  }

  /** Wraps the present engine, if there is one, and takes a step. */
  static void replace(FrugalScheduler scheduler, UnaryOperator<Engine> wrap) {
    EngineService service = scheduler.engine();
    service.change(
        () -> {
          try {
            Engine real = (Engine) FieldUtils.readField(service, "engine", true);
            FieldUtils.writeField(service, "engine", real == null ? null : wrap.apply(real), true);
          } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
          }
        });
  }
}

package frugal.yarn.scheduler;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.thirdparty.com.google.common.base.Suppliers;

/** The engine's reports, for any thread. Each is JSON, or null while there is no engine. */
public final class Reports {
  private static final long AUDIT_KEPT_S = 5;

  private final EngineService engine;
  private final Supplier<List<String>> recentAudit;

  public Reports(EngineService engine) {
    this.engine = engine;
    recentAudit = Suppliers.memoizeWithExpiration(engine::audit, AUDIT_KEPT_S, TimeUnit.SECONDS);
  }

  public String get(String topic, String request) {
    return engine.report(topic, request);
  }

  /** An audit pauses scheduling, so callers share one for a while. */
  public List<String> recentAudit() {
    return recentAudit.get();
  }
}

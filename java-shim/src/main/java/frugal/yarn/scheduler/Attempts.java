package frugal.yarn.scheduler;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;

/** The accepted applications and their latest attempts, in Hadoop's own table. Needs no lock. */
public final class Attempts {
  private final Map<ApplicationId, SchedulerApplication<FrugalAttempt>> records;

  public Attempts(ConcurrentMap<ApplicationId, SchedulerApplication<FrugalAttempt>> records) {
    this.records = records;
  }

  void add(FrugalApp app) {
    records.put(app.id, app.record);
  }

  void remove(FrugalApp app) {
    records.remove(app.id);
  }

  public Stream<FrugalAttempt> all() {
    return records.values().stream()
        .map(SchedulerApplication::getCurrentAppAttempt)
        .filter(Objects::nonNull);
  }

  /** Null unless this very attempt is the latest. */
  FrugalAttempt current(ApplicationAttemptId id) {
    FrugalAttempt attempt = latest(id);
    return attempt != null && attempt.getApplicationAttemptId().equals(id) ? attempt : null;
  }

  /** The attempt that answers for a container, which it may have inherited; or null. */
  FrugalAttempt holderOf(ContainerId id) {
    return latest(id.getApplicationAttemptId());
  }

  /** Null unless the container is live. */
  RMContainer container(ContainerId id) {
    FrugalAttempt holder = holderOf(id);
    return holder == null ? null : holder.getRMContainer(id);
  }

  private FrugalAttempt latest(ApplicationAttemptId id) {
    SchedulerApplication<FrugalAttempt> record = records.get(id.getApplicationId());
    return record == null ? null : record.getCurrentAppAttempt();
  }
}

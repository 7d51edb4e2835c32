package frugal.yarn.scheduler;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A master's call to {@code allocate}: what it says, and then what it is told. */
public final class Allocations {
  private static final Logger LOG = LoggerFactory.getLogger(Allocations.class);

  private final Cluster cluster;
  private final EngineService engine;

  public Allocations(Cluster cluster, EngineService engine) {

    this.cluster = cluster;
    this.engine = engine;
  }

  /** Any of the lists may be null, and so may the updates. */
  public Optional<Allocation> answer(
      ApplicationAttemptId id,
      List<ResourceRequest> asks,
      List<SchedulingRequest> schedulingRequests,
      List<ContainerId> releases,
      List<String> blacklistAdditions,
      List<String> blacklistRemovals,
      ContainerUpdates updates) {
    FrugalAttempt attempt = cluster.attempts.current(id);
    if (attempt == null) {
      LOG.warn("{} called allocate, but is not a current attempt", id);
      return Optional.empty();
    }
    Runnable hear =
        () -> {
          if (attempt.isStopped()) {
            return;
          }
          if (!attempt.isWaitingForAMContainer()) {
            cluster.events.appHeartbeat(attempt.app);
          }
          release(attempt, emptyIfNull(releases));
          cluster.asks.update(attempt, emptyIfNull(asks));
          cluster.asks.updateBlacklist(
              attempt, emptyIfNull(blacklistAdditions), emptyIfNull(blacklistRemovals));
          if (updates != null) {
            cluster.resizes.take(attempt, updates);
          }
          emptyIfNull(schedulingRequests).forEach(it -> cluster.asks.update(attempt, it));
        };
    try {
      engine.changeOrThrow(hear, attempt);
    } catch (YarnException fault) {
      // A master sends a failed call's asks again. The call for its own container comes from
      // Hadoop's dispatcher, which nothing may be thrown at.
      if (!attempt.isWaitingForAMContainer()) {
        throw new YarnRuntimeException(fault.getMessage(), fault);
      }
    }
    // Hadoop discards the answer to the call that asks for the master's container, and calls again.
    boolean discarded = attempt.isWaitingForAMContainer() && !emptyIfNull(asks).isEmpty();
    return discarded || attempt.isStopped() ? Optional.empty() : Optional.of(attempt.collect());
  }

  private static <T> List<T> emptyIfNull(List<T> list) {
    return list == null ? Collections.emptyList() : list;
  }

  /** Hadoop does not check whose containers these are if the application keeps its containers. */
  private void release(FrugalAttempt attempt, List<ContainerId> ids) {
    for (ContainerId id : ids) {
      ApplicationAttemptId holder = id == null ? null : id.getApplicationAttemptId();
      if (holder != null && attempt.app.id.equals(holder.getApplicationId())) {
        cluster.base.releaseContainer(attempt, id);
      } else {
        attempt.complain("a release of a container that is not its own, which was ignored");
      }
    }
  }
}

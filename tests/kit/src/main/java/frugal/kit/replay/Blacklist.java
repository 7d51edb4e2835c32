package frugal.kit.replay;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;

/** The hosts on which a job's tasks keep failing. It is ignored once it holds too many. */
final class Blacklist {
  private final Job job;
  private final Map<String, Integer> failures = new HashMap<>();
  private final Set<String> hosts = new HashSet<>();
  private Set<String> sent = Set.of();
  private boolean isIgnored;

  Blacklist(Job job) {
    this.job = job;
  }

  /** Counts a failure, and returns whether it is the one that lists the host. */
  boolean failedOn(String host) {
    return failures.merge(host, 1, Integer::sum) >= job.blacklistFailures && hosts.add(host);
  }

  void clusterHas(int nodes) {
    if (nodes > 0) {
      isIgnored = hosts.size() * 100 / nodes >= job.blacklistPercent;
    }
  }

  boolean shuns(String host) {
    return inForce().contains(host);
  }

  private Set<String> inForce() {
    return isIgnored ? Set.of() : hosts;
  }

  ResourceBlacklistRequest changes() {
    return ResourceBlacklistRequest.newInstance(
        List.copyOf(Sets.difference(inForce(), sent)),
        List.copyOf(Sets.difference(sent, inForce())));
  }

  void sent() {
    sent = Set.copyOf(inForce());
  }

  void resendAll() {
    sent = Set.of();
  }
}

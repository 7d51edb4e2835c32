package frugal.yarn.scheduler;

import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import frugal.yarn.queue.FrugalQueue;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;

/** The minimum and maximum allocation, and how a request is rounded. Needs no lock. */
public final class AllocationLimits {
  private final CurrentSettings settings;
  private final ClusterNodeTracker<FrugalNode> tracker;
  private volatile long largestOfferMb;

  AllocationLimits(CurrentSettings settings, ClusterNodeTracker<FrugalNode> tracker) {
    this.settings = settings;
    this.tracker = tracker;
  }

  /** Notes the most memory that a node with an agent would offer if asked. */
  void setLargestOfferMb(long mb) {
    largestOfferMb = mb;
  }

  Resource minimum() {
    return settings.get().minimumAllocation;
  }

  /** Hadoop goes by the largest node's present size, but a node with an agent can offer more. */
  public Resource maximum() {
    Resource largest = tracker.getMaxAllowedAllocation();
    long mb = Math.min(largestOfferMb, settings.get().maximumAllocation.getMemorySize());
    if (mb > largest.getMemorySize()) {
      largest = Resource.newInstance(largest);
      largest.setMemorySize(mb);
    }
    return largest;
  }

  /** The cluster's, if the queue is null. */
  public Resource maximum(FrugalQueue queue) {
    return queue == null ? maximum() : queue.largestContainer(maximum());
  }

  /**
   * What a queue's requests are cut down to. Draining nodes shrink to nothing, and requests must
   * not follow. Capacity refuses a request over its queue's limit, but may round one up beyond it.
   */
  Resource largestRequest(FrugalQueue queue) {
    Settings current = settings.get();
    Resource ofNodes = maximum();
    Resource largest = ofNodes.getMemorySize() > 0 ? ofNodes : current.maximumAllocation;
    return current.config.format == Settings.Format.FAIR
        ? queue.largestContainer(largest)
        : largest;
  }

  public Resource normalize(Resource requested, Resource largest) {
    Settings current = settings.get();
    return SchedulerUtils.getNormalizedResource(
        requested, current.calculator, current.minimumAllocation, largest, current.increment);
  }
}

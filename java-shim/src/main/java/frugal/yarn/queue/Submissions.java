package frugal.yarn.queue;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementRule;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;

/**
 * What is settled before the ResourceManager stores a submission: its queue, its user's right to
 * that, its priority and its lifetime. Looking up a user's groups can be slow, so nothing here
 * takes the scheduler's lock, and no queue is created for a user who is then turned away.
 */
public final class Submissions extends PlacementRule {
  private static final long UNLIMITED = -1;

  /**
   * Of the submission that this thread has just placed. Hadoop does not pass it to {@link #admit}.
   */
  private static final ThreadLocal<String> APPLICATION_NAME = new ThreadLocal<>();

  private final CurrentSettings current;
  private final Queues queues;
  private final QueueAccess access;
  private final Supplier<Priority> highestPriority;

  public Submissions(
      CurrentSettings current,
      Queues queues,
      QueueAccess access,
      Supplier<Priority> highestPriority) {
    this.current = current;
    this.queues = queues;
    this.access = access;
    this.highestPriority = highestPriority;
  }

  @Override
  public boolean initialize(ResourceScheduler unused) {
    return true;
  }

  /** The full path is what gets stored, and both stock schedulers recover from that. */
  @Override
  public ApplicationPlacementContext getPlacementForApp(
      ApplicationSubmissionContext submission, String user) throws YarnException {
    APPLICATION_NAME.set(submission.getApplicationName());
    String[] groups =
        current.get().config.placesByGroup
            ? UserGroupInformation.createRemoteUser(user).getGroupNames()
            : new String[0];
    return new ApplicationPlacementContext(queues.resolver.place(submission, user, groups));
  }

  /** Throws unless the user may submit this, and returns its priority. */
  public Priority admit(
      Priority requested, UserGroupInformation user, String name, ApplicationId id)
      throws YarnException {
    FrugalQueue existing = queues.find(name);
    List<Settings.QueueConfig> missing =
        existing == null ? queues.resolver.ifCreated(name) : Collections.emptyList();
    Settings.QueueConfig queue = existing == null ? last(missing) : existing.config();
    if (current.get().config.guardsSubmission) {
      if (queue == null) {
        // It must not get in unchecked should the queue appear while it is being stored.
        throw new YarnException("Submit " + id + " again, to " + queues.resolver.leaf(name, false));
      }
      if (!access.maySubmit(user, id, APPLICATION_NAME.get(), queue.path, missing)) {
        throw denial(user, "submit " + id + " to queue " + queue.path);
      }
    }
    return priority(requested, user, queue, id);
  }

  /** Throws unless the user may give an application this priority, and returns what it gets. */
  public Priority reprioritise(
      Priority requested, UserGroupInformation user, String name, ApplicationId id)
      throws YarnException {
    return priority(requested, user, terms(name), id);
  }

  private Priority priority(
      Priority requested, UserGroupInformation user, Settings.QueueConfig queue, ApplicationId id)
      throws YarnException {
    boolean guarded = queue != null && current.get().config.guardsAdministration;
    Integer usual = guarded && requested == null ? queue.access.usualPriority(user) : null;
    int unnamed = usual != null ? usual : queue == null ? 0 : queue.defaultPriority;
    int highest = highestPriority.get().getPriority();
    int priority = Math.min(requested == null ? unnamed : requested.getPriority(), highest);
    if (guarded && !queue.access.allows(priority, user)) {
      throw denial(user, "give " + id + " priority " + priority + " in queue " + queue.path);
    }
    return Priority.newInstance(priority);
  }

  /** Hadoop's REST API knows a denial by this cause. */
  private static YarnException denial(UserGroupInformation user, String deed) {
    String name = escapeJava(user.getShortUserName());
    return new YarnException(
        new AccessControlException("User " + name + " does not have permission to " + deed));
  }

  /** In seconds. Zero or less stands for no limit, and for no request. */
  public long lifetime(String name, long requested) {
    Settings.QueueConfig queue = terms(name);
    if (queue == null) {
      return requested;
    }
    Settings.Lifetime limits = queue.lifetime;
    if (requested <= 0) {
      return limits.usual == null ? UNLIMITED : limits.usual;
    }
    return limits.longest == null ? requested : Math.min(requested, limits.longest);
  }

  public long longestLifetime(String name) {
    Settings.QueueConfig queue = terms(name);
    return queue == null || queue.lifetime.longest == null ? UNLIMITED : queue.lifetime.longest;
  }

  /** Those of the queue, or of the one that would be created; null if neither. */
  private Settings.QueueConfig terms(String name) {
    FrugalQueue queue = queues.find(name);
    return queue == null ? last(queues.resolver.ifCreated(name)) : queue.config();
  }

  private static Settings.QueueConfig last(List<Settings.QueueConfig> queues) {
    return queues.isEmpty() ? null : queues.get(queues.size() - 1);
  }
}

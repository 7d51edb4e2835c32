package frugal.yarn.web;

import frugal.yarn.scheduler.Posts;
import frugal.yarn.scheduler.Reports;
import frugal.yarn.store.Learning;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/**
 * What the web server reads and posts to. It outlives a scheduler, and Hadoop builds its classes,
 * so they look this up for each request.
 */
public final class Backend {
  /** A scheduler that has a backend. */
  public interface Provider {
    Backend backend();
  }

  public final Reports reports;
  public final Posts posts;
  public final Learning learning;
  final SchedulerInfoBuilder schedulerInfo;
  final ChangeValidator validator;

  public Backend(
      Reports reports,
      Posts posts,
      Learning learning,
      SchedulerInfoBuilder schedulerInfo,
      ChangeValidator validator) {
    this.reports = reports;
    this.posts = posts;
    this.learning = learning;
    this.schedulerInfo = schedulerInfo;
    this.validator = validator;
  }

  static Backend of(ResourceManager manager) {
    return ((Provider) manager.getResourceScheduler()).backend();
  }
}

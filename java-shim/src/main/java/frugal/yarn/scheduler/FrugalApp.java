package frugal.yarn.scheduler;

import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.Partition;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;

/**
 * An application over all of its attempts. It wraps Hadoop's record, whose constructor differs
 * between versions and which exists only once the engine has accepted the application.
 */
public final class FrugalApp {
  private static final int PANICS_TO_BAR = 2;
  private static final int LONGEST_NAME = 256;

  public final int number;
  final ApplicationId id;
  public final RMApp rmApp;
  final String user;
  final String name;
  final String type;
  final Set<String> tags;
  final boolean recovered;

  /** The memory of the containers that it has asked for. */
  final Map<Partition, Set<Long>> askedMb = new HashMap<>();

  /** The queue that it is to go to, until it is accepted. */
  String submittedTo;

  Priority priority;
  public FrugalQueue queue;
  SchedulerApplication<FrugalAttempt> record;

  private int panics;

  /** Why it is kept from the engine and is being failed; null for any other application. */
  private String verdict;

  private int failedAttempts;

  FrugalApp(int number, AppAddedSchedulerEvent event, RMApp rmApp) {
    this.number = number;
    this.id = event.getApplicationId();
    this.rmApp = rmApp;
    this.user = event.getUser();
    this.type = Objects.toString(rmApp.getApplicationType(), "");
    this.name = StringUtils.left(Objects.toString(rmApp.getName(), ""), LONGEST_NAME);
    this.tags =
        rmApp.getApplicationTags() == null ? Collections.emptySet() : rmApp.getApplicationTags();
    this.recovered = event.getIsAppRecovering();
    this.submittedTo = Objects.toString(event.getQueue(), YarnConfiguration.DEFAULT_QUEUE_NAME);
    Priority given = event.getApplicatonPriority();
    this.priority = given == null ? Priority.newInstance(0) : given;
  }

  boolean isAccepted() {
    return record != null;
  }

  public boolean isUnmanaged() {
    return rmApp.getApplicationSubmissionContext().getUnmanagedAM();
  }

  String queueName() {
    return isAccepted() ? queue.getQueueName() : submittedTo;
  }

  /** The latest attempt, which may have stopped; null before the first. */
  FrugalAttempt attempt() {
    return isAccepted() ? record.getCurrentAppAttempt() : null;
  }

  void startAttempt(FrugalAttempt attempt) {
    record.setCurrentAppAttempt(attempt);
    attempt.setPriority(priority);
  }

  void setReason(String reason) {
    if (attempt() != null && !attempt().isStopped()) {
      attempt().showReason(reason);
    }
  }

  /** Counts a panic against it, and returns whether that one has barred it. */
  boolean blame(String panic) {
    if (++panics != PANICS_TO_BAR) {
      return false;
    }
    verdict =
        "Frugal failed this application, as its engine failed twice while serving it: " + panic;
    return true;
  }

  boolean isBarred() {
    return verdict != null;
  }

  String verdict() {
    return verdict;
  }

  /** Counts a failed attempt, and returns whether Hadoop should have given up before this one. */
  boolean outlastsItsAttempts() {
    return ++failedAttempts > rmApp.getMaxAppAttempts();
  }
}

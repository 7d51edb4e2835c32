package frugal.yarn;

import java.util.List;

/** The engine's reports to people, as {@code report/status.rs} and its neighbours write them. */
final class Status {
  static final class Queue {
    String path;
    boolean stopped;
    long guaranteeMb;
    long ceilingMb;
    long usedMb;
    long lentMb;
    int jobs;
  }

  static final class Job {
    String id;
    String name;
    String user;
    String queue;
    int containers;
    long wanted;
    long usedMb;
    long lentMb;
    Reason reason;
  }

  static final class Reason {
    String code;
    String text;
    long forMs;
  }

  static final class Figures {
    long grants;
    long loans;
    long recalls;
    long preemptions;
    Double estimateError;
    Joules joules = new Joules();
  }

  static final class Joules {
    double measured;
    double modelled;
  }

  /** A container on the timeline. Its times count back from now. */
  static final class Span {
    String job;
    String node;
    String role;
    boolean loan;
    long fromMs;
    long toMs;
  }

  List<Queue> queues;
  List<Job> jobs;
  Figures figures;

  /** What the audit found. */
  List<String> faults;
}

package frugal.yarn.scheduler;

import java.util.List;

/** The engine's reports to people, as {@code report/status.rs} and its neighbours write them. */
public final class Status {
  public static final class Queue {
    public String path;
    public boolean stopped;
    public long guaranteeMb;
    public long ceilingMb;
    public long usedMb;
    public long lentMb;
    public int jobs;
  }

  public static final class Job {
    public String id;
    public String name;
    public String user;
    public String queue;
    public int containers;
    public long wanted;
    long usedMb;
    long lentMb;
    public Reason reason;
  }

  public static final class Reason {
    String code;
    public String text;
    public long forMs;
  }

  public static final class Figures {
    public long grants;
    public long loans;
    public long recalls;
    public long preemptions;
    public Double estimateError;
    public Joules joules = new Joules();
  }

  public static final class Joules {
    public double measured;
    public double modelled;
  }

  /** A container on the timeline. Its times count back from now. */
  public static final class Span {
    public String job;
    public String node;
    public String role;
    public boolean loan;
    public long fromMs;
    public long toMs;
  }

  public List<Queue> queues;
  public List<Job> jobs;
  public Figures figures;

  /** What the audit found. */
  public List<String> faults;
}

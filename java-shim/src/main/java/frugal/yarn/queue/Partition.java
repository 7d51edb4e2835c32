package frugal.yarn.queue;

import org.apache.hadoop.yarn.api.records.Resource;

/** The nodes that carry one label, or none. */
public final class Partition {
  public final int number;
  public final String name;

  /** What its nodes offer together. It is replaced, never changed. */
  volatile Resource capacity = Resource.newInstance(0, 0);

  public boolean exclusive;

  Partition(int number, String name) {
    this.number = number;
    this.name = name;
  }
}

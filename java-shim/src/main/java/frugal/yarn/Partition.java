package frugal.yarn;

import org.apache.hadoop.yarn.api.records.Resource;

/** The nodes that carry one label, or none. */
final class Partition {
  final int number;
  final String name;

  /** What its nodes offer together. */
  final Resource capacity = Resource.newInstance(0, 0);

  boolean exclusive;

  Partition(int number, String name) {
    this.number = number;
    this.name = name;
  }
}

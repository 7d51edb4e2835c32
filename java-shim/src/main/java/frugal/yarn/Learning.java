package frugal.yarn;

import org.apache.hadoop.conf.Configuration;

/** Carries what an engine has learned over to the next. */
final class Learning {
  Learning(Configuration conf) {}

  /** For each new engine, under the scheduler's lock, before it has heard of any node. */
  void teach(Engine engine, Settings settings) {}

  void start(Driver driver) {}

  /** Comes while the engine still runs, and also if there was no start. */
  void stop() {}
}

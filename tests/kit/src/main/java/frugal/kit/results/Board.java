package frugal.kit.results;

import java.util.List;

/**
 * The truth about an emulated machine, by which a run is slowed and judged. Frugal never reads it.
 *
 * @param steps slowest first
 */
public record Board(String name, double idleWatts, List<Step> steps) {
  /** The load from which {@code ondemand} goes straight to the ceiling. */
  private static final double UP_THRESHOLD = 0.8;

  /** A frequency, with the speed and the power of a fully busy machine. Speed has any unit. */
  public record Step(int mhz, double speed, double watts) {}

  public Step lowest() {
    return steps.get(0);
  }

  public Step highest() {
    return steps.get(steps.size() - 1);
  }

  public Step at(int mhz) {
    return steps.stream().filter(step -> step.mhz >= mhz).findFirst().orElse(highest());
  }

  public double partOfFullSpeed(Step step) {
    return step.speed / highest().speed;
  }

  /**
   * The lesser of the power under {@code performance} and under an {@code ondemand} that settles at
   * once and costs no time.
   *
   * @param work what was done, as a part of what the machine could do at its highest step
   */
  public double watts(double work, Step ceiling) {
    Step settled =
        steps.stream()
            .filter(step -> step.mhz < ceiling.mhz && suffices(step, work / partOfFullSpeed(step)))
            .findFirst()
            .orElse(ceiling);
    return Math.min(wattsAt(settled, work), wattsAt(ceiling, work));
  }

  private boolean suffices(Step step, double load) {
    return load < UP_THRESHOLD && step.mhz >= lowest().mhz + load * (highest().mhz - lowest().mhz);
  }

  private double wattsAt(Step step, double work) {
    return idleWatts + work / partOfFullSpeed(step) * (step.watts - idleWatts);
  }
}

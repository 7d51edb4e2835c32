package frugal.replay.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * One row of the comparison.
 *
 * @param worstUser the largest ratio of a user's mean in the first row to that in this one
 * @param worstJob the same for a job's time
 * @param inTime how many jobs met a deadline
 */
record Figures(
    double mean,
    double weighted,
    double makespan,
    double lag,
    double worstUser,
    double worstJob,
    int inTime,
    double slowTask) {
  static final String HEADING =
      """
      | Scheduler                |    Mean | Weighted | Makespan |  Lag | Worst user | Worst job | In time | Task 99% |
      |--------------------------|--------:|---------:|---------:|-----:|-----------:|----------:|--------:|---------:|
      """;

  static Figures of(Workload workload, Trial.Result result, Trial.Result first) {
    double sum = 0;
    double weightedSum = 0;
    double weights = 0;
    double worstJob = 0;
    int inTime = 0;
    Map<String, Double> here = new HashMap<>();
    Map<String, Double> there = new HashMap<>();
    for (int at = 0; at < workload.jobs().size(); at++) {
      Workload.Traced traced = workload.jobs().get(at);
      double seconds = result.seconds().get(at);
      sum += seconds;
      inTime += seconds <= traced.deadline() ? 1 : 0;
      weightedSum += traced.weight() * seconds;
      weights += traced.weight();
      worstJob = Math.max(worstJob, first.seconds().get(at) / seconds);
      here.merge(traced.job().user(), seconds, Double::sum);
      there.merge(traced.job().user(), first.seconds().get(at), Double::sum);
    }
    return new Figures(
        sum / workload.jobs().size(),
        weightedSum / weights,
        result.makespan(),
        result.meanLag(),
        here.keySet().stream().mapToDouble(it -> there.get(it) / here.get(it)).max().orElseThrow(),
        worstJob,
        inTime,
        result.slowTask());
  }

  /** The lag and the worst cases are the largest instead, and the jobs in time are added up. */
  static Figures geometricMean(List<Figures> all) {
    return new Figures(
        geometricMean(all, Figures::mean),
        geometricMean(all, Figures::weighted),
        geometricMean(all, Figures::makespan),
        largest(all, Figures::lag),
        largest(all, Figures::worstUser),
        largest(all, Figures::worstJob),
        all.stream().mapToInt(Figures::inTime).sum(),
        geometricMean(all, Figures::slowTask));
  }

  private static double geometricMean(List<Figures> all, ToDoubleFunction<Figures> figure) {
    return Math.exp(all.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
  }

  private static double largest(List<Figures> all, ToDoubleFunction<Figures> figure) {
    return all.stream().mapToDouble(figure).max().orElseThrow();
  }

  String row(String name) {
    return String.format(
        Locale.ROOT,
        "| %-24s | %7.1f | %8.1f | %8.0f | %4.2f | %10.2f | %9.2f | %7d | %8.2f |%n",
        name,
        mean,
        weighted,
        makespan,
        lag,
        worstUser,
        worstJob,
        inTime,
        slowTask);
  }
}

package frugal.kit.results;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One set-up's runs of one trial, best first. */
public record Series(List<Run> runs) {
  public Series {
    runs = runs.stream().sorted(Comparator.comparingDouble(Run::score)).toList();
  }

  /** A figure over some runs. */
  public record Spread(double median, double least, double most) {
    public static Spread of(double... values) {
      double[] all = Arrays.stream(values).sorted().toArray();
      double median = (all[(all.length - 1) / 2] + all[all.length / 2]) / 2;
      return new Spread(median, all[0], all[all.length - 1]);
    }
  }

  /** The median run, or the worse of the middle two. */
  public Run typical() {
    return runs.get(runs.size() / 2);
  }

  public Setup setup() {
    return typical().setup();
  }

  public Spread score() {
    return spread(Run::score);
  }

  public Spread spread(ToDoubleFunction<Run> figure) {
    return Spread.of(runs.stream().mapToDouble(figure).toArray());
  }
}

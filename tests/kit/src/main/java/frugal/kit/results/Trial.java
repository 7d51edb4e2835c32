package frugal.kit.results;

import frugal.kit.KitException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A job of one size on one cluster. Only runs of the same trial are compared.
 *
 * @param job a workload's name, or for the replay harness a trace's path
 * @param with what else the kind of cluster needs to know, such as its number of nodes
 */
public record Trial(String cluster, String job, double scale, Map<String, String> with) {
  /** A name that can be part of a file's. */
  public String id() {
    return "%s-%s-x%s%s"
        .formatted(cluster, Path.of(job).getFileName(), plainScale(), options("-"))
        .replace('/', '_');
  }

  public String title() {
    return "%s at scale %s, cluster %s%s".formatted(job, plainScale(), cluster, options(", "));
  }

  /** A whole number from {@link #with}. */
  public int number(String key, int otherwise) {
    String value = with.getOrDefault(key, "" + otherwise);
    if (!value.matches("\\d{1,9}")) {
      throw new KitException.Usage("%s must be a whole number, not '%s'.".formatted(key, value));
    }
    return Integer.parseInt(value);
  }

  private String options(String before) {
    return new TreeMap<>(with)
        .entrySet().stream().map(it -> before + it).collect(Collectors.joining());
  }

  private String plainScale() {
    return BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }
}

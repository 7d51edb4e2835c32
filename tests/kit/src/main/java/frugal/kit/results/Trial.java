package frugal.bench.results;

import java.math.BigDecimal;

/** A job of one size on one cluster. Only runs of the same trial are compared. */
public record Trial(String cluster, String job, double scale) {
  /** A name that can be part of a file's. */
  public String id() {
    return "%s-%s-x%s".formatted(cluster, job, plainScale());
  }

  public String title() {
    return "%s at scale %s, cluster %s".formatted(job, plainScale(), cluster);
  }

  private String plainScale() {
    return BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
  }
}

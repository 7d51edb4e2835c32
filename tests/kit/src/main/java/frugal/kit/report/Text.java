package frugal.kit.report;

import frugal.kit.results.Series;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** Formatting that is the same in every locale. */
final class Text {
  private Text() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  /** A number has three digits, or all those before its point. A spread has its range. */
  static String cell(Object value) {
    if (value instanceof Series.Spread it) {
      String range =
          it.least() == it.most() ? "" : format(" (%s to %s)", cell(it.least()), cell(it.most()));
      return cell(it.median()) + range;
    }
    if (value instanceof Double it && Double.isFinite(it)) {
      return Math.abs(it) >= 100
          ? format("%,.0f", it)
          : new BigDecimal(it, new MathContext(3)).stripTrailingZeros().toPlainString();
    }
    return Objects.toString(value, "");
  }

  /** A Markdown table with a column for each key, aligned so that it reads in a terminal too. */
  static String table(List<Map<String, Object>> rows) {
    var widths = new LinkedHashMap<String, Integer>();
    for (Map<String, Object> row : rows) {
      row.forEach(
          (key, it) -> widths.merge(key, Math.max(key.length(), cell(it).length()), Math::max));
    }
    var text = new StringBuilder(line(widths, key -> key));
    text.append(line(widths, key -> "-".repeat(widths.get(key))));
    rows.forEach(row -> text.append(line(widths, key -> cell(row.get(key)))));
    return text.toString();
  }

  private static String line(Map<String, Integer> widths, UnaryOperator<String> cell) {
    var line = new StringBuilder("|");
    widths.forEach((key, width) -> line.append(format(" %-" + width + "s |", cell.apply(key))));
    return line.append('\n').toString();
  }
}

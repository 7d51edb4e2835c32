package frugal.bench.report;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Formatting that is the same in every locale. */
final class Text {
  private Text() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  /** The last part of a class's name. */
  static String simpleName(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  /** A Markdown table, aligned so that it reads in a terminal too. The first row is the heading. */
  static String table(List<List<String>> rows) {
    List<Integer> widths =
        IntStream.range(0, rows.get(0).size())
            .mapToObj(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toList();
    var text = new StringBuilder(line(rows.get(0), widths));
    text.append(line(widths.stream().map("-"::repeat).toList(), widths));
    rows.stream().skip(1).forEach(row -> text.append(line(row, widths)));
    return text.toString();
  }

  private static String line(List<String> cells, List<Integer> widths) {
    var line = new StringBuilder("|");
    for (int i = 0; i < cells.size(); i++) {
      String cell = cells.get(i);
      line.append(' ').append(cell).append(" ".repeat(widths.get(i) - cell.length())).append(" |");
    }
    return line.append('\n').toString();
  }
}

package frugal.yarn.web;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** Markup that is safe to send. Any other value that goes into it is escaped. */
final class Html {
  /** Characters that are unseen, or reorder the line. */
  private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private final StringBuilder markup = new StringBuilder();

  /** The template is a constant, with {@code {}} for each value and attributes in double quotes. */
  static Html of(String template, Object... values) {
    return new Html().add(template, values);
  }

  Html add(String template, Object... values) {
    String[] parts = template.split("\\{}", -1);
    for (int at = 0; at < values.length; at++) {
      Object value = values[at];
      markup.append(parts[at]).append(value instanceof Html ? value : escape(value.toString()));
    }
    markup.append(parts[values.length]);
    return this;
  }

  private static String escape(String text) {
    StringBuffer plain = new StringBuffer();
    Matcher hidden = HIDDEN.matcher(text);
    while (hidden.find()) {
      hidden.appendReplacement(plain, String.format("\\\\u{%x}", hidden.group().codePointAt(0)));
    }
    return StringEscapeUtils.escapeHtml4(hidden.appendTail(plain).toString());
  }

  @Override
  public String toString() {
    return markup.toString();
  }
}

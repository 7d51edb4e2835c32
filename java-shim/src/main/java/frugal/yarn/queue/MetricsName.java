package frugal.yarn.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A queue's name among the metrics. Hadoop escapes nothing there, so a quote would spoil all of
 * {@code /prom}, and a colon would cost the queue its place in JMX.
 */
final class MetricsName {
  /** The syntax of those two, what is unseen, and what would read as an escape. */
  private static final Pattern ODD = Pattern.compile("[\"\\\\,=:*?\\p{Cf}]|%(?=[0-9A-F]{2})");

  private MetricsName() {}

  /** The path, with each odd character escaped as in a URL. */
  static String of(String path) {
    StringBuffer name = new StringBuffer();
    Matcher odd = ODD.matcher(path);
    while (odd.find()) {
      odd.appendReplacement(name, "");
      for (byte part : odd.group().getBytes(UTF_8)) {
        name.append(String.format("%%%02X", part));
      }
    }
    return odd.appendTail(name).toString();
  }
}

package frugal.yarn.agent.cds;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;

/** A MapReduce container that asks for the class archive, before its NodeManager starts it. */
final class Launch {
  /** The job hook puts this among a JVM's options. */
  private static final String WISH = " -Dfrugal.archive=true ";

  private static final String CLASSPATH = "CLASSPATH";
  private static final Pattern JAVA = Pattern.compile("(\\S+)/bin/java ");
  private static final Pattern TASK = Pattern.compile("YarnChild .* attempt_\\d+_\\d+_([mr])_");
  private static final Pattern VARIABLE = Pattern.compile("(?:\\$\\{?|\\{\\{)(\\w+)\\}{0,2}");
  private static final int DEEPEST_VARIABLE = 3;
  private static final int LONGEST_PATH = 4096;

  private final ContainerLaunchContext context;
  private final String command;
  private final String javaHome;

  private Launch(ContainerLaunchContext context, String command, String javaHome) {
    this.context = context;
    this.command = command;
    this.javaHome = javaHome;
  }

  static Optional<Launch> of(ContainerLaunchContext context) {
    String command = context.getCommands().size() == 1 ? context.getCommands().get(0) : "";
    Matcher java = JAVA.matcher(command);
    Map<String, String> environment = context.getEnvironment();
    boolean asks =
        command.contains(WISH)
            && java.lookingAt()
            && environment.containsKey(CLASSPATH)
            && !environment.containsKey("YARN_CONTAINER_RUNTIME_TYPE");
    return asks ? Optional.of(new Launch(context, command, java.group(1))) : Optional.empty();
  }

  /** Containers in one role load much the same classes. */
  String role() {
    Matcher task = TASK.matcher(command);
    return !task.find() ? "master" : task.group(1).equals("m") ? "map" : "reducer";
  }

  /** Its Java's home, and then its class path as far as the first file of the job's own. */
  List<String> platform() {
    List<String> platform = new ArrayList<>();
    platform.add(expand(javaHome, DEEPEST_VARIABLE));
    for (String entry : context.getEnvironment().get(CLASSPATH).split(":|<CPS>", -1)) {
      if (!entry.matches("\\$PWD|\\{\\{PWD\\}\\}")) {
        String path = entry.contains("PWD") ? "" : expand(entry, DEEPEST_VARIABLE);
        if (!path.startsWith("/") || path.contains("\n")) {
          break;
        }
        platform.add(path);
      }
    }
    return platform;
  }

  private String expand(String text, int depth) {
    StringBuffer expanded = new StringBuffer();
    Matcher variable = VARIABLE.matcher(text);
    while (variable.find() && expanded.length() < LONGEST_PATH) {
      String own = depth == 0 ? null : context.getEnvironment().get(variable.group(1));
      String value =
          own == null || own.length() > LONGEST_PATH / 16
              ? Objects.toString(System.getenv(variable.group(1)), "")
              : expand(own, depth - 1);
      variable.appendReplacement(expanded, Matcher.quoteReplacement(value));
    }
    return variable.appendTail(expanded).toString();
  }

  /**
   * Whether its own folder, which is first on its class path, has a file with one of these names.
   */
  boolean hasAnyOf(Set<String> names) {
    return context.getLocalResources().keySet().stream()
        .anyMatch(link -> names.contains(link.split("/", 2)[0]));
  }

  /** Adds options to its JVM, and jars to the front of its class path. */
  void change(List<String> options, String jars) {
    String words = " " + String.join(" ", options) + WISH;
    context.setCommands(Collections.singletonList(command.replace(WISH, words)));
    if (!jars.isEmpty()) {
      Map<String, String> environment = new HashMap<>(context.getEnvironment());
      environment.put(CLASSPATH, jars + ":" + environment.get(CLASSPATH));
      context.setEnvironment(environment);
    }
  }
}

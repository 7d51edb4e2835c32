import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/**
 * Prints a row for each key of the Hadoop on the class path. After a key with a default come the
 * file that sets it and the value; after a deprecated one, "now" and the key that replaces it.
 */
final class Keys {
  private static final Pattern KEY =
      Pattern.compile(
          "(?!fs\\.(s3a|azure|abfs|adl|viewfs|AbstractFileSystem))"
              + "(yarn|mapreduce|mapred|hadoop|dfs|fs|io|ipc|ha|net)(\\.[\\w-]+)+");
  private static final String UNSET = "testingforemptydefaultvalue";
  private static final List<String> CLASSES =
      List.of(
          "fs.CommonConfigurationKeys",
          "hdfs.DFSConfigKeys",
          "hdfs.HdfsConfiguration",
          "hdfs.client.HdfsClientConfigKeys",
          "mapred.JobConf",
          "mapred.ShuffleHandler",
          "mapreduce.MRConfig",
          "mapreduce.MRJobConfig",
          "mapreduce.lib.input.FileInputFormat",
          "mapreduce.v2.jobhistory.JHAdminConfig",
          "yarn.conf.YarnConfiguration",
          "yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration",
          "yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration");

  private static final Map<String, String> rows = new TreeMap<>();

  public static void main(String[] arguments) throws ReflectiveOperationException {
    for (String name : CLASSES) {
      addConstants(Class.forName("org.apache.hadoop." + name));
    }
    for (String file : List.of("core", "hdfs", "mapred", "yarn")) {
      Configuration defaults = new Configuration(false);
      defaults.setAllowNullValueProperties(true);
      defaults.addResource(file + "-default.xml");
      for (Map.Entry<String, String> entry : defaults) {
        String value = entry.getValue().strip().replaceAll("\\s+", " ");
        add(entry.getKey(), value.isEmpty() || value.equals(UNSET) ? "" : file + "\t" + value);
      }
    }
    Field context = Configuration.class.getDeclaredField("deprecationContext");
    context.setAccessible(true);
    Object deprecations = ((AtomicReference<?>) context.get(null)).get();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) field(deprecations, "deprecatedKeyMap")).entrySet()) {
      String[] successors = (String[]) field(entry.getValue(), "newKeys");
      rows.put((String) entry.getKey(), "now\t" + String.join(",", successors));
    }
    rows.forEach((key, rest) -> System.out.println((key + "\t" + rest).stripTrailing()));
  }

  private static void addConstants(Class<?> holder) throws IllegalAccessException {
    for (Field field : holder.getDeclaredFields()) {
      field.setAccessible(true);
      if (Modifier.isStatic(field.getModifiers()) && field.get(null) instanceof String key) {
        add(key, "");
      }
    }
    for (Class<?> other : holder.isInterface() ? holder.getClasses() : new Class<?>[0]) {
      addConstants(other);
    }
    if (holder.getSuperclass() != null && holder.getSuperclass() != Object.class) {
      addConstants(holder.getSuperclass());
    }
  }

  private static void add(String key, String value) {
    if (KEY.matcher(key).matches()) {
      rows.put(key, value);
    }
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}

package frugal.mapreduce;

import com.google.gson.annotations.SerializedName;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** A mapper, combiner or reducer, and what it could carry from one record to the next. */
final class Code {
  /** Least first. */
  enum State {
    @SerializedName("none")
    NONE,
    @SerializedName("fields")
    FIELDS,
    @SerializedName("gathers")
    GATHERS
  }

  private static final List<Class<?>> BASES =
      Arrays.asList(Mapper.class, Reducer.class, MapReduceBase.class, Object.class, null);

  @SerializedName("class")
  final String name;

  final State state;

  private Code(String name, State state) {
    this.name = name;
    this.state = state;
  }

  /** Looks at a class without initialising it. One that the client lacks could do anything. */
  static Code of(Configuration conf, String name) {
    try {
      return new Code(name, stateOf(Class.forName(name.trim(), false, conf.getClassLoader())));
    } catch (ClassNotFoundException | LinkageError e) {
      return new Code(name, State.GATHERS);
    }
  }

  private static State stateOf(Class<?> leaf) {
    Set<State> signs = EnumSet.of(State.NONE);
    for (Class<?> type = leaf; !BASES.contains(type); type = type.getSuperclass()) {
      Arrays.stream(type.getDeclaredMethods()).map(Code::signOf).forEach(signs::add);
      Arrays.stream(type.getDeclaredFields()).map(Code::signOf).forEach(signs::add);
    }
    return Collections.max(signs);
  }

  private static State signOf(Method method) {
    switch (method.getName()) {
      case "run":
      case "cleanup":
      case "close":
        return State.GATHERS;
      case "setup":
      case "configure":
        return State.FIELDS;
      default:
        return State.NONE;
    }
  }

  private static State signOf(Field field) {
    Class<?> type = field.getType();
    boolean isRecord = Writable.class.isAssignableFrom(type) && !Map.class.isAssignableFrom(type);
    if (field.isSynthetic() || isRecord || type.getSimpleName().matches("Log(ger)?")) {
      return State.NONE;
    }
    if (!(type.isPrimitive() || type.isEnum() || type == String.class || type == Pattern.class)) {
      return State.GATHERS;
    }
    if (Modifier.isFinal(field.getModifiers())) {
      return State.NONE;
    }
    return Modifier.isStatic(field.getModifiers()) ? State.GATHERS : State.FIELDS;
  }
}

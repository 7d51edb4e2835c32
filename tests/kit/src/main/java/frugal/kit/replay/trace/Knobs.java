package frugal.replay.trace;

import static frugal.replay.trace.Scheduler.CAPACITY;
import static frugal.replay.trace.Scheduler.FAIR;

import com.google.common.base.Splitter;
import frugal.replay.Setup;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/**
 * Settings to search, such as {@code delay=6:slots=4}. Each means the same to Capacity and Fair.
 */
record Knobs(Map<String, Double> values) {
  static final Knobs NONE = new Knobs(Map.of());

  private static final Pattern KNOB =
      Pattern.compile("(delay|batch|slots|floor)=(\\d{1,6}(?:\\.\\d+)?)");

  /** Null if the text makes no sense. */
  static Knobs read(String text) {
    Map<String, Double> values = new HashMap<>();
    for (String part : Splitter.on(':').split(text)) {
      Matcher knob = KNOB.matcher(part);
      if (!knob.matches()) {
        return null;
      }
      values.put(knob.group(1), Double.parseDouble(knob.group(2)));
    }
    return new Knobs(values);
  }

  /** The most containers that a node of this speed may have, if that is limited. */
  OptionalInt slots(double speed) {
    Double slots = values.get("slots");
    return slots == null ? OptionalInt.empty() : OptionalInt.of((int) Math.ceil(slots * speed));
  }

  boolean leavesOut(double speed) {
    return speed < values.getOrDefault("floor", 0.0);
  }

  void turn(Setup setup, int nodes) {
    if (values.containsKey("delay")) {
      double heartbeats = values.get("delay");
      setup.set(CAPACITY + "node-locality-delay", (int) heartbeats);
      setup.set(FAIR + "locality.threshold.node", heartbeats / nodes);
      // Fair applies no delay unless both are set.
      setup.set(FAIR + "locality.threshold.rack", heartbeats / nodes);
    }
    if (values.containsKey("batch")) {
      int most = values.get("batch").intValue();
      setup.set(CAPACITY + "per-node-heartbeat.maximum-container-assignments", most);
      setup.set(FAIR + "dynamic.max.assign", false).set(FAIR + "max.assign", most);
    }
    if (values.containsKey("slots")) {
      setup.set(CAPACITY + "resource-calculator", DominantResourceCalculator.class.getName());
    }
  }
}

package frugal.mapreduce;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;

/** The ResourceManager's answer: {@code Advice} of the Rust crate {@code frugal-tuning}. */
final class Advice {
  static final class Change {
    String key;
    String value;
    boolean appends;
    String reason;
  }

  List<Change> changes = new ArrayList<>();
  List<Split> splits = new ArrayList<>();
  List<String> notes = new ArrayList<>();
  List<String> tags = new ArrayList<>();
  boolean prefetches;
  String key;

  void applyTo(Configuration conf) {
    for (Change change : changes) {
      String old = Objects.toString(conf.getRaw(change.key), JobFacts.unwritten(change.key));
      conf.set(change.key, change.appends ? old + " " + change.value : change.value, "frugal");
    }
  }

  List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    for (Change change : changes) {
      String verb = change.appends ? "gains" : "is";
      sentences.add(String.format("%s %s %s: %s.", change.key, verb, change.value, change.reason));
    }
    sentences.addAll(notes);
    tags.forEach(tag -> sentences.add("The application gains the tag " + tag + "."));
    return sentences;
  }
}

package frugal.mapreduce;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/** Tells Hadoop's examples from copies of them, which people edit and leave in the same package. */
final class Examples {
  private static final String PACKAGE = "org.apache.hadoop.examples.";
  private static final String MARK =
      "META-INF/maven/org.apache.hadoop/hadoop-mapreduce-examples/pom.properties";

  private Examples() {}

  /** Whether a class is in their package, and is missing or also found outside Hadoop's jar. */
  static boolean isCopy(String className, ClassLoader loader) throws IOException {
    if (!className.trim().startsWith(PACKAGE)) {
      return false;
    }
    String file = className.trim().replace('.', '/') + ".class";
    Set<String> places = roots(file, loader);
    return places.isEmpty() || !roots(MARK, loader).containsAll(places);
  }

  /** The jars and folders that hold a file. */
  private static Set<String> roots(String file, ClassLoader loader) throws IOException {
    Set<String> roots = new HashSet<>();
    for (URL url : Collections.list(loader.getResources(file))) {
      roots.add(url.toString().replace(file, ""));
    }
    return roots;
  }
}

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * A Spark job whose two tasks leave their containers' ids in one folder, and run while it exists.
 * The driver then idles while a second folder exists, so that its executors are given back.
 */
public final class HeldStage {
  public static void main(String[] arguments) throws Exception {
    String latch = arguments[0];
    try (var spark = new JavaSparkContext(new SparkConf().setAppName("stage"))) {
      spark.parallelize(List.of(1, 2), 2).foreach(task -> hold(latch));
      hold(arguments[1]);
    }
  }

  private static void hold(String latch) throws Exception {
    Files.createFile(Path.of(latch, System.getenv("CONTAINER_ID")));
    while (Files.exists(Path.of(latch))) {
      Thread.sleep(100);
    }
  }
}

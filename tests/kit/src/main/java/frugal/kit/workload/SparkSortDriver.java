package frugal.kit.workload;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.examples.terasort.TeraInputFormat;
import org.apache.hadoop.examples.terasort.TeraOutputFormat;
import org.apache.hadoop.io.Text;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** A Spark job that sorts TeraGen's rows. */
public final class SparkSortDriver {
  private SparkSortDriver() {}

  /** Takes the input and the output folder. */
  public static void main(String[] arguments) {
    var order = (Comparator<byte[]> & Serializable) Arrays::compareUnsigned;
    try (var spark = new JavaSparkContext(new SparkConf().setAppName("sort"))) {
      spark
          .newAPIHadoopFile(
              arguments[0],
              TeraInputFormat.class,
              Text.class,
              Text.class,
              spark.hadoopConfiguration())
          .mapToPair(row -> new Tuple2<>(row._1().copyBytes(), row._2().copyBytes()))
          .sortByKey(order)
          .mapToPair(row -> new Tuple2<>(new Text(row._1()), new Text(row._2())))
          .saveAsNewAPIHadoopFile(arguments[1], Text.class, Text.class, TeraOutputFormat.class);
    }
  }
}

package frugal.kit.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * A Spark job that shuffles random numbers, and then raises each to the power {@code p - 1} modulo
 * the prime {@code p}, the slow way. By Fermat's theorem the results add up to their number.
 */
public final class Primes {
  static final int EXECUTORS = 5;

  private static final long PRIME = 262_139;
  private static final int WAVES = 12;

  private Primes() {}

  /** Takes the number of records, whether they are skewed, and the file for the sum. */
  public static void main(String[] arguments) throws IOException {
    int records = Integer.parseInt(arguments[0]);
    try (var spark = new JavaSparkContext(new SparkConf())) {
      JavaPairRDD<Integer, Long> sums =
          Boolean.parseBoolean(arguments[1])
              ? skewed(spark, records)
              : raise(numbers(spark, records, EXECUTORS * WAVES, 1), EXECUTORS * WAVES);
      long sum = sums.map(Tuple2::_2).reduce(Long::sum);
      var file = new Path(arguments[2]);
      try (var out = file.getFileSystem(spark.hadoopConfiguration()).create(file)) {
        out.write(Long.toString(sum).getBytes(UTF_8));
      }
    }
  }

  /**
   * Two branches, side by side. The heavy one has two stages of three tasks, one of which gets
   * twice the others' records; the light one has a single stage of two.
   */
  private static JavaPairRDD<Integer, Long> skewed(JavaSparkContext spark, int records) {
    int light = records / 2;
    var heavy = raise(raise(numbers(spark, records - light, 3, 2), 3), 3);
    var all = heavy.reduceByKey(Long::sum, 1);
    return all.union(raise(numbers(spark, light, 2, 1), 2).reduceByKey(Long::sum, 1));
  }

  /** Records under so many keys, of which the first gets {@code skew} shares. */
  private static JavaPairRDD<Integer, Long> numbers(
      JavaSparkContext spark, int records, int keys, int skew) {
    return spark
        .parallelize(List.of(records), 1)
        .flatMapToPair(
            count -> {
              RandomGenerator random = new SplittableRandom(count);
              return IntStream.range(0, count)
                  .map(nth -> Math.max(0, nth % (keys + skew - 1) - skew + 1))
                  .mapToObj(key -> new Tuple2<>(key, random.nextLong(1, PRIME)))
                  .iterator();
            });
  }

  private static JavaPairRDD<Integer, Long> raise(JavaPairRDD<Integer, Long> numbers, int tasks) {
    return numbers
        .groupByKey(tasks)
        .flatMapValues(Iterable::iterator)
        .mapToPair(record -> new Tuple2<>(record._1(), power(record._2())));
  }

  private static long power(long base) {
    long power = 1;
    for (long exponent = 1; exponent < PRIME; exponent++) {
      power = power * base % PRIME;
    }
    return power;
  }
}

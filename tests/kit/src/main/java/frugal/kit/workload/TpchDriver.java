package frugal.kit.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.Resources;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Spark SQL job that runs the queries of tpch.sql, one after another. */
public final class TpchDriver {
  static final List<String> TABLES =
      List.of("customer", "lineitem", "nation", "orders", "region", "supplier");

  private TpchDriver() {}

  /** Takes the folder of the tables, and one for the answers. */
  public static void main(String[] arguments) throws IOException {
    var answers = new Path(arguments[1], "part-0");
    try (SparkSession spark = SparkSession.builder().appName("TPC-H").getOrCreate();
        var out = answers.getFileSystem(new Configuration()).create(answers)) {
      for (String table : TABLES) {
        spark
            .read()
            .parquet(arguments[0] + "/" + table + ".parquet")
            .createOrReplaceTempView(table);
      }
      for (String query : Resources.text("tpch.sql").strip().split(";", 0)) {
        for (Row row : spark.sql(query).collectAsList()) {
          out.write((row.mkString("|") + "\n").getBytes(UTF_8));
        }
      }
    }
  }
}

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** A Flink job that leaves its container's id in a folder, and streams while that folder exists. */
public final class HeldStream implements SourceFunction<Long> {
  private final String latch;

  private HeldStream(String latch) {
    this.latch = latch;
  }

  public static void main(String[] arguments) throws Exception {
    var flink = StreamExecutionEnvironment.getExecutionEnvironment();
    flink.addSource(new HeldStream(arguments[0])).keyBy(it -> it % 2).reduce(Long::sum).print();
    flink.execute("stream");
  }

  @Override
  public void run(SourceContext<Long> stream) throws Exception {
    Files.createFile(Path.of(latch, System.getenv("CONTAINER_ID")));
    for (long count = 0; Files.exists(Path.of(latch)); count++) {
      stream.collect(count);
      Thread.sleep(100);
    }
  }

  @Override
  public void cancel() {}
}

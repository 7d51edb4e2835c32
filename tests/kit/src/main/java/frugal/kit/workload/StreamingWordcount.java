package frugal.kit.workload;

import frugal.kit.Resources;
import frugal.kit.client.Client;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.streaming.HadoopStreaming;

/** Wordcount of 48 MB by Hadoop Streaming, with a Python mapper and reducer and no combiner. */
final class StreamingWordcount extends Variant {
  private static final String SCRIPT = "streaming_wordcount.py";

  StreamingWordcount(double scale) {
    super(new Wordcount(scale / 4));
  }

  @Override
  public void run(Client client, Path input, Path output) throws IOException {
    client
        .with(MRJobConfig.NUM_REDUCES, 2)
        .with(MRJobConfig.JOB_NAME, "streaming wordcount")
        .with("tmpfiles", Resources.file(SCRIPT).toUri())
        .tool(
            Client.jarOf(HadoopStreaming.class),
            HadoopStreaming.class.getName(),
            "-input",
            input,
            "-output",
            output,
            "-mapper",
            "python3 " + SCRIPT + " map",
            "-reducer",
            "python3 " + SCRIPT + " reduce")
        .requireSuccess();
  }
}

package frugal.mapreduce;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/** Serves {@code mapreduce.framework.name=frugal}. Hadoop finds it as a service of this jar. */
public final class FrugalProvider extends ClientProtocolProvider {
  static final String FRAMEWORK = "frugal";

  @Override
  public ClientProtocol create(Configuration conf) {
    boolean chosen = FRAMEWORK.equalsIgnoreCase(conf.getTrimmed(MRConfig.FRAMEWORK_NAME));
    return chosen ? new TuningRunner(conf) : null;
  }

  @Override
  public ClientProtocol create(InetSocketAddress unused, Configuration conf) {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol runner) throws IOException {
    ((TuningRunner) runner).close();
  }
}

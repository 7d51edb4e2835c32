package frugal.yarn.conf;

import com.google.gson.JsonObject;
import frugal.jni.Amounts;
import frugal.jni.Json;
import frugal.jni.NativeResolver;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Resolves a submission to a queue, and capacities to sizes. It needs no engine and no lock. */
public final class QueueResolver {
  /** A queue's guarantee and maximum capacity in one partition. */
  public static final class Bounds {
    public Bound guarantee;
    public Bound ceiling;
  }

  public static final class Bound {
    public long[] size;
    public double ofParent;
    public double ofPartition;
  }

  /** A queue's path, or else why there is none. */
  public static final class Verdict {
    String path;
    String refusal;

    public String pathOrThrow() throws YarnException {
      if (refusal != null) {
        throw new YarnException(refusal);
      }
      return path;
    }
  }

  private final NativeResolver library = new NativeResolver();

  public void configure(Settings settings) {
    library.configure(settings.facts);
  }

  public void close() {
    library.close();
  }

  /** The path that the placement rules give a submission. */
  public String place(ApplicationSubmissionContext submission, String user, String[] groups)
      throws YarnException {
    JsonObject applicant = new JsonObject();
    applicant.addProperty("queue", String.valueOf(submission.getQueue()));
    applicant.addProperty("user", user);
    applicant.add("groups", Json.GSON.toJsonTree(groups));
    applicant.addProperty("name", String.valueOf(submission.getApplicationName()));
    return ask("placement", applicant, Verdict.class).pathOrThrow();
  }

  /** The path of the leaf that takes an application, which may have yet to be created. */
  public String leaf(String name, boolean recovered) throws YarnException {
    return ask("leaf", Arrays.asList(name, recovered), Verdict.class).pathOrThrow();
  }

  /** The queues that would be created for a leaf, which is the last; none if it cannot be. */
  public List<Settings.QueueConfig> ifCreated(String path) {
    return Arrays.asList(ask("if-created", String.valueOf(path), Settings.QueueConfig[].class));
  }

  /** For each queue, in order. */
  public Bounds[] bounds(String label, Resource capacity) {
    return ask("bounds", Arrays.asList(label, Amounts.of(capacity)), Bounds[].class);
  }

  private <T> T ask(String topic, Object request, Class<T> answer) {
    return Json.GSON.fromJson(library.resolve(topic, Json.GSON.toJson(request)), answer);
  }
}

package frugal.yarn.conf;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import frugal.jni.Amounts;
import frugal.jni.EngineException;
import frugal.jni.Json;
import frugal.jni.Native;
import java.util.Arrays;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;

/** Asks the library what the operator's settings mean. It needs no engine and no lock. */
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

  private QueueResolver() {}

  /** The path that the placement rules give a submission. */
  public static String place(
      Settings settings, ApplicationSubmissionContext submission, String user, String[] groups)
      throws YarnException {
    JsonObject applicant = new JsonObject();
    applicant.addProperty("queue", String.valueOf(submission.getQueue()));
    applicant.addProperty("user", user);
    applicant.add("groups", Json.GSON.toJsonTree(groups));
    applicant.addProperty("name", String.valueOf(submission.getApplicationName()));
    return ask(settings, "placement", applicant, Verdict.class).pathOrThrow();
  }

  /** The path of the leaf that takes an application, which may have yet to be created. */
  public static String leaf(Settings settings, String name, boolean recovered)
      throws YarnException {
    return ask(settings, "leaf", Arrays.asList(name, recovered), Verdict.class).pathOrThrow();
  }

  /** What a leaf would be like if it were created; null if it cannot be. */
  public static Settings.QueueConfig prospect(Settings settings, String path) {
    return ask(settings, "prospect", String.valueOf(path), Settings.QueueConfig.class);
  }

  /** For each queue, in order. */
  public static Bounds[] bounds(Settings settings, String label, Resource capacity) {
    return ask(settings, "bounds", Arrays.asList(label, Amounts.of(capacity)), Bounds[].class);
  }

  /** The sizes that a node's post comes to; null if it has no allowance. */
  public static JsonElement offers(Settings settings, String hardware) {
    JsonObject post = Json.GSON.fromJson(hardware, JsonObject.class);
    return post.has("allowance") ? ask(settings, "offers", post, JsonElement.class) : null;
  }

  private static <T> T ask(Settings settings, String topic, Object request, Class<T> answer) {
    try {
      return Json.GSON.fromJson(
          Native.ask(settings.facts, topic, Json.GSON.toJson(request)), answer);
    } catch (EngineException e) {
      throw new YarnRuntimeException("Frugal cannot apply its settings: " + e.getMessage(), e);
    }
  }
}

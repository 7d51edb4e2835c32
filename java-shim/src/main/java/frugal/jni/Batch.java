package frugal.jni;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.thirdparty.com.google.common.hash.Hashing;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Records on their way to the library, in the layout that {@code wire/batch.rs} reads. */
public final class Batch {
  /** A rebuild's batch describes the whole cluster. A buffer that grew beyond this is not kept. */
  private static final int KEPT_WORDS = 1 << 14;

  final int resourceTypes = ResourceUtils.getNumberOfCountableResourceTypes();

  private long[] words = new long[KEPT_WORDS];
  private int length;

  long[] words() {
    return words;
  }

  int length() {
    return length;
  }

  public void clear() {
    length = 0;
    if (words.length > KEPT_WORDS) {
      words = new long[KEPT_WORDS];
    }
  }

  public Batch put(long word) {
    if (length == words.length) {
      words = Arrays.copyOf(words, 2 * length);
    }
    words[length++] = word;
    return this;
  }

  public Batch flag(boolean flag) {
    return put(flag ? 1 : 0);
  }

  public Batch key(Priority priority, long request) {
    return put(priority.getPriority()).put(request);
  }

  public Batch resources(Resource resource) {
    for (int type = 0; type < resourceTypes; type++) {
      put(resource.getResourceInformation(type).getValue());
    }
    return this;
  }

  /** A host or a rack. It is never 0, which stands for {@code *}. */
  public Batch place(String name) {
    return put(Hashing.farmHashFingerprint64().hashString(name, UTF_8).asLong() | 1);
  }

  public void texts(Set<String> texts) {
    put(texts.size());
    texts.forEach(this::text);
  }

  public void pairs(Map<String, String> pairs) {
    put(pairs.size());
    pairs.forEach((key, value) -> text(key).text(value));
  }

  public Batch text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    put(bytes.length);
    ByteBuffer padded = ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + Long.BYTES - 1));
    padded.order(ByteOrder.LITTLE_ENDIAN);
    while (padded.remaining() >= Long.BYTES) {
      put(padded.getLong());
    }
    return this;
  }
}

package frugal.jni;

import java.util.Arrays;
import org.apache.hadoop.thirdparty.com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Resources as the library has them: one amount for each of the cluster's types. */
public final class Amounts {
  private Amounts() {}

  public static long[] of(Resource resource) {
    return Arrays.stream(resource.getResources())
        .mapToLong(ResourceInformation::getValue)
        .toArray();
  }

  public static Resource toResource(long[] amounts) {
    return toResource(amounts, 0);
  }

  static Resource toResource(long[] amounts, int from) {
    Resource resource = Resource.newInstance(amounts[from], Ints.saturatedCast(amounts[from + 1]));
    for (int type = 2; type < ResourceUtils.getNumberOfCountableResourceTypes(); type++) {
      resource.setResourceValue(type, amounts[from + type]);
    }
    return resource;
  }
}

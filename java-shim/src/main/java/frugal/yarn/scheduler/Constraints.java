package frugal.yarn.scheduler;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import frugal.jni.Json;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeKey;
import org.apache.hadoop.yarn.api.records.NodeAttributeOpCode;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.AbstractConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.And;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.Or;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.SingleConstraint;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint.TargetExpression;
import org.apache.hadoop.yarn.api.resource.PlacementConstraintTransformations.SingleConstraintTransformer;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.InvalidAllocationTagsQueryException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.TargetApplicationsNamespace;

/** Writes Hadoop's placement constraints as {@code constraint.rs} reads them. */
final class Constraints {
  private static final int DEEPEST = 16;
  private static final int LONGEST = 64 << 10;

  private Constraints() {}

  /**
   * The terms of an ask, as JSON.
   *
   * @throws IllegalArgumentException with the part that Frugal does not support
   */
  static String terms(Set<String> tags, PlacementConstraint constraint) {
    JsonObject terms = new JsonObject();
    terms.add("tags", Json.GSON.toJsonTree(tags));
    AbstractConstraint whole =
        new SingleConstraintTransformer(constraint).transform().getConstraintExpr();
    terms.add("constraint", write(whole, 0));
    String json = terms.toString();
    require(json.length() <= LONGEST, "tags and constraints of over " + LONGEST + " characters");
    return json;
  }

  /** The label that a constraint asks for. Hadoop looks for it only outside "and" and "or". */
  static Optional<String> label(PlacementConstraint constraint) {
    if (constraint == null || !(constraint.getConstraintExpr() instanceof SingleConstraint)) {
      return Optional.empty();
    }
    return ((SingleConstraint) constraint.getConstraintExpr())
        .getTargetExpressions().stream()
            .filter(Constraints::isLabel)
            .flatMap(target -> target.getTargetValues().stream())
            .findFirst();
  }

  static String name(NodeAttribute attribute) {
    NodeAttributeKey key = attribute.getAttributeKey();
    return key.getAttributePrefix() + "/" + key.getAttributeName();
  }

  private static JsonElement write(AbstractConstraint constraint, int depth) {
    require(depth <= DEEPEST, "constraints over " + DEEPEST + " levels deep");
    JsonArray parts = new JsonArray();
    if (constraint instanceof And) {
      ((And) constraint).getChildren().forEach(part -> parts.add(write(part, depth + 1)));
    } else if (constraint instanceof Or) {
      ((Or) constraint).getChildren().forEach(part -> parts.add(write(part, depth + 1)));
    } else {
      require(constraint instanceof SingleConstraint, "constraints with delays");
      SingleConstraint single = (SingleConstraint) constraint;
      single.getTargetExpressions().forEach(target -> parts.add(write(single, target)));
    }
    return variant(constraint instanceof Or ? "any" : "all", parts);
  }

  private static JsonElement write(SingleConstraint constraint, TargetExpression target) {
    Collection<String> values = target.getTargetValues();
    switch (target.getTargetType()) {
      case ALLOCATION_TAG:
        return variant("count", count(constraint, target));
      case NODE_ATTRIBUTE:
        require(values.size() <= 1, "several values for one attribute or label");
        if (isLabel(target)) {
          return variant("label", new JsonPrimitive(values.stream().findAny().orElse("")));
        }
        NodeAttributeOpCode operator = constraint.getNodeAttributeOpCode();
        boolean equal = operator == NodeAttributeOpCode.EQ;
        require(
            values.size() == 1 && (equal || operator == NodeAttributeOpCode.NE),
            "tests of an attribute other than = and !=");
        String name = target.getTargetKey();
        JsonObject test = new JsonObject();
        test.addProperty(
            "name", name.contains("/") ? name : NodeAttribute.PREFIX_CENTRALIZED + "/" + name);
        test.addProperty("value", values.iterator().next());
        test.addProperty("equal", equal);
        return variant("attribute", test);
      default:
        throw unsupported("targets of type " + target.getTargetType());
    }
  }

  private static JsonObject count(SingleConstraint constraint, TargetExpression target) {
    String scope = constraint.getScope();
    require(
        scope.equals(PlacementConstraints.NODE) || scope.equals(PlacementConstraints.RACK),
        "scopes other than node and rack");
    JsonObject count = new JsonObject();
    count.addProperty("scope", scope);
    count.add("owners", owners(target.getTargetKey()));
    count.add("tags", Json.GSON.toJsonTree(target.getTargetValues()));
    require(constraint.getMaxCardinality() >= 0, "negative counts");
    count.addProperty("least", Math.max(0, constraint.getMinCardinality()));
    count.addProperty("most", constraint.getMaxCardinality());
    return count;
  }

  private static JsonElement owners(String namespace) {
    try {
      String[] parts = TargetApplicationsNamespace.parse(namespace).toString().split("/", 2);
      JsonPrimitive last = new JsonPrimitive(parts[parts.length - 1]);
      return parts.length == 1 ? last : variant(parts[0], last);
    } catch (InvalidAllocationTagsQueryException e) {
      throw unsupported("the namespace " + namespace);
    }
  }

  private static boolean isLabel(TargetExpression target) {
    return target.getTargetType() == TargetExpression.TargetType.NODE_ATTRIBUTE
        && PlacementConstraints.NODE_PARTITION.equals(target.getTargetKey());
  }

  private static JsonObject variant(String name, JsonElement content) {
    JsonObject variant = new JsonObject();
    variant.add(name, content);
    return variant;
  }

  private static void require(boolean isSupported, String otherwise) {
    if (!isSupported) {
      throw unsupported(otherwise);
    }
  }

  private static IllegalArgumentException unsupported(String what) {
    return new IllegalArgumentException("Frugal does not support " + what);
  }
}

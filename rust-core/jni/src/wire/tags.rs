//! The numbers that both sides of the bridge know. `Wire.java` is generated from them.

macro_rules! tags {
    ($($(#[$doc:meta])* $group:ident as $class:literal { $($name:ident = $value:literal,)* })*) => {
        $($(#[$doc])* pub mod $group { $(pub const $name: i64 = $value;)* })*

        #[cfg(test)]
        const CLASSES: &[(&str, &[(&str, i64)])] =
            &[$(($class, &[$((stringify!($name), $value)),*])),*];
    };
}

tags! {
    /// The first word of each record in a batch of events.
    event as "EventTag" {
        CLOCK = 1,
        PARTITION_DECLARED = 2,
        NODE_ADDED = 3,
        NODE_CHANGED = 4,
        NODE_HEARTBEAT = 5,
        NODE_REMOVED = 6,
        APP_ADDED = 7,
        APP_PRIORITISED = 8,
        APP_HEARTBEAT = 9,
        ATTEMPT_ENDED = 10,
        APP_REMOVED = 11,
        ASKED = 12,
        ASKED_AT = 13,
        BLACKLISTED = 14,
        CONTAINER_RECOVERED = 15,
        CONTAINER_ENDED = 16,
        CONTAINER_VACATED = 17,
        RECOVERY = 18,
        NODE_PROBED = 20,
        APP_MOVED = 21,
        REQUEUED = 22,
        NODE_DESCRIBED = 23,
        NODES_AILING = 24,
        CONSTRAINED = 25,
        CONTAINER_TAGGED = 26,
        APP_SUCCEEDED = 27,
        SIZE_POSTED = 28,
        SIZE_REGISTERED = 29,
        SIZE_ASKED = 30,
    }
    /// The first word of each record in an answer.
    decision as "DecisionTag" {
        GRANTED = 1,
        REASON = 2,
        ACCEPTED = 3,
        REJECTED = 4,
        WARNING = 5,
        CLASS = 6,
        RECALLED = 7,
        RAN = 8,
        WARNED = 9,
        NODE_RESIZED = 10,
        LARGEST_OFFER = 11,
    }
    /// How a container ended.
    outcome as "OutcomeCode" {
        SUCCEEDED = 0,
        FAILED = 1,
        INTERRUPTED = 2,
    }
    /// Who chose a node's size.
    origin as "OriginCode" {
        NODE_MANAGER = 0,
        FRUGAL = 1,
        OPERATOR = 2,
    }
    /// Which row of an ask a grant serves.
    locality as "LocalityCode" {
        HOST = 0,
        RACK = 1,
        ANY = 2,
    }
}

#[cfg(test)]
mod tests {
    use super::CLASSES;
    use crate::wire::{NONE, VERSION};

    fn class(name: &str, tags: &[(&str, i64)]) -> String {
        let field =
            |(tag, value): &(&str, i64)| format!("    public static final int {tag} = {value};\n");
        let fields = String::from_iter(tags.iter().map(field));
        format!(
            "  public static final class {name} {{\n{fields}\n    private {name}() {{}}\n  }}\n\n"
        )
    }

    #[test]
    fn java_has_the_same_numbers() {
        let classes = String::from_iter(CLASSES.iter().map(|(name, tags)| class(name, tags)));
        let release = env!("CARGO_PKG_VERSION");
        let java = format!(
            r#"// Generated from rust-core/jni/src/wire/tags.rs by `UPDATE_EXPECT=1 cargo test -p frugal-jni`.
package frugal.jni;

/** The numbers that both sides of the bridge know. */
public final class Wire {{
  public static final String RELEASE = "{release}";

  /** What the library that belongs to this jar gives as its version. */
  static final String VERSION = "{VERSION}";

  /** Stands for an absent id or time. */
  public static final int NONE = {NONE};

{classes}  private Wire() {{}}
}}
"#
        );
        expect_test::expect_file!["../../../../java-shim/src/main/java/frugal/jni/Wire.java"]
            .assert_eq(&java);
    }
}

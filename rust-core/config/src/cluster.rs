//! The settings that hold for the whole cluster.

use frugal_model::{MAX_RESOURCE_TYPES, Millis, Resources};

use super::settings::Settings;
use super::{ConfigError, Format, ResourceType};

const SHIPPED_HEARTBEAT_MS: i32 = 1000;

/// The longest that a healthy node waits between heartbeats.
pub(super) fn heartbeat(settings: &Settings) -> Result<Millis, ConfigError> {
    let key = |end: &str| format!("yarn.resourcemanager.nodemanagers.heartbeat-interval-{end}");
    let read = |end| {
        let ms = settings.integer(&key(end))?;
        Ok::<_, ConfigError>(ms.unwrap_or(SHIPPED_HEARTBEAT_MS))
    };
    // The ResourceManager replaces an interval or a range that makes no sense, as here.
    let mut interval = Some(read("ms")?).filter(|&ms| ms > 0).unwrap_or(SHIPPED_HEARTBEAT_MS);
    if settings.is_on(&key("scaling-enable")) {
        let range = read("min-ms")?..=read("max-ms")?;
        if *range.start() > 0 && range.contains(&interval) {
            interval = *range.end();
        }
    }
    Ok(Millis(interval.unsigned_abs().into()))
}

/// The smallest and the largest container.
pub(super) fn allocations(
    types: &[ResourceType],
    format: Format,
) -> Result<(Resources, Resources), ConfigError> {
    if !(2..=MAX_RESOURCE_TYPES).contains(&types.len()) {
        return Err(ConfigError::new(
            "yarn.resource-types (from resource-types.xml or yarn-site.xml)",
            format!("makes {} resource types in all", types.len()),
            format!("Define at most {MAX_RESOURCE_TYPES}, counting memory and vcores"),
        ));
    }
    let (mut smallest, mut largest) = (Resources::ZERO, Resources::ZERO);
    // The Fair Scheduler rounds to an increment instead, and so does without a minimum.
    let unit = i64::from(format == Format::Capacity);
    for (at, kind) in types.iter().enumerate() {
        let (least, keys) = match at {
            0 => (unit, "yarn.scheduler.{minimum,maximum}-allocation-mb".into()),
            1 => (unit, "yarn.scheduler.{minimum,maximum}-allocation-vcores".into()),
            _ => (0, format!("yarn.resource-types.{}.*-allocation", kind.name)),
        };
        if !(least..=kind.maximum).contains(&kind.minimum) {
            return Err(ConfigError::new(
                format!("{keys} (from yarn-site.xml or resource-types.xml)"),
                format!("gives the range {} to {}", kind.minimum, kind.maximum),
                format!("Make the minimum at least {least}, and no more than the maximum"),
            ));
        }
        (smallest.0[at], largest.0[at]) = (kind.minimum, kind.maximum);
    }
    Ok((smallest, largest))
}

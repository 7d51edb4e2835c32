//! The settings that hold for the whole cluster.

use super::settings::{Settings, global_key};
use super::{ConfigError, ResourceType};
use crate::{MAX_RESOURCE_TYPES, Millis, Resources};

const SHIPPED_HEARTBEAT_MS: i32 = 1000;
const CALCULATORS: &str = "org.apache.hadoop.yarn.util.resource.";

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

pub(super) fn counts_vcores(settings: &Settings) -> Result<bool, ConfigError> {
    let Some(calculator) = settings.take(&global_key("resource-calculator")) else {
        return Ok(false);
    };
    match calculator.text().strip_prefix(CALCULATORS) {
        Some("DefaultResourceCalculator") => Ok(false),
        Some("DominantResourceCalculator") => Ok(true),
        _ => Err(calculator.invalid(&format!(
            "{CALCULATORS}DefaultResourceCalculator or {CALCULATORS}DominantResourceCalculator"
        ))),
    }
}

/// The smallest and the largest container.
pub(super) fn allocations(types: &[ResourceType]) -> Result<(Resources, Resources), ConfigError> {
    if !(2..=MAX_RESOURCE_TYPES).contains(&types.len()) {
        return Err(ConfigError::new(
            "yarn.resource-types (from resource-types.xml or yarn-site.xml)",
            format!("makes {} resource types in all", types.len()),
            format!("Define at most {MAX_RESOURCE_TYPES}, counting memory and vcores"),
        ));
    }
    let (mut smallest, mut largest) = (Resources::ZERO, Resources::ZERO);
    for (at, kind) in types.iter().enumerate() {
        let (least, keys) = match at {
            0 => (1, "yarn.scheduler.{minimum,maximum}-allocation-mb".into()),
            1 => (1, "yarn.scheduler.{minimum,maximum}-allocation-vcores".into()),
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

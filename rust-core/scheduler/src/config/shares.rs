//! How a queue's capacity is divided among its children.

use super::settings::{Settings, java_float, queue_key};
use super::{ConfigError, Setting};

/// How far from 100 a sum of percentages may be, as in the Capacity Scheduler.
const TOLERANCE_PERCENT: f64 = 0.05;
const MAX_WEIGHT: f64 = 10_000.0;

/// A queue's `capacity`.
#[derive(Clone, Copy)]
enum Claim {
    Percent(f64),
    Weight(f64),
}

impl Claim {
    fn read(setting: &Setting) -> Result<Self, ConfigError> {
        const ALLOWED: &str = "a percentage from 0 to 100, or a weight from 0w to 10000w";
        refuse_absolute(setting)?;
        match setting.text().strip_suffix(['w', 'W']) {
            Some(weight) => java_float(weight.trim())
                .filter(|weight| (0.0..=MAX_WEIGHT).contains(weight))
                .map(Self::Weight)
                .ok_or_else(|| setting.invalid(ALLOWED)),
            None => setting.number(ALLOWED, is_percentage).map(Self::Percent),
        }
    }

    fn amount(self) -> f64 {
        let (Self::Percent(amount) | Self::Weight(amount)) = self;
        amount
    }
}

/// The part of `parent` that each of its `children` is promised, from 0 to 1. `listing` is the
/// setting that names them.
pub(super) fn divide(
    settings: &Settings,
    parent: &str,
    listing: &Setting,
    children: &[String],
) -> Result<Vec<f64>, ConfigError> {
    let unset = Claim::Percent(if children.len() == 1 { 100.0 } else { 0.0 });
    let claims = children
        .iter()
        .map(|child| claim(settings, child).map(|claim| claim.unwrap_or(unset)))
        .collect::<Result<Vec<_>, _>>()?;
    let total: f64 = claims.iter().map(|claim| claim.amount()).sum();

    if claims.iter().any(|claim| matches!(claim, Claim::Weight(_))) {
        let is_percent = |claim: &Claim| matches!(claim, Claim::Percent(amount) if *amount > 0.0);
        if claims.iter().any(is_percent) {
            return Err(ConfigError::new(
                listing,
                "names queues whose capacities mix weights and percentages",
                "Give all of them weights, or all of them percentages",
            ));
        }
    } else if (total - 100.0).abs() > TOLERANCE_PERCENT
        && !(total <= TOLERANCE_PERCENT && may_promise_nothing(settings, parent)?)
    {
        let sum = (total * 1000.0).round() / 1000.0;
        return Err(ConfigError::new(
            listing,
            format!("names queues whose capacities add up to {sum}"),
            format!("Make {} add up to 100", queue_key(parent, "*.capacity")),
        ));
    }
    let part = |claim: &Claim| claim.amount() / total.max(f64::MIN_POSITIVE);
    Ok(claims.iter().map(part).collect())
}

/// The part of its parent's ceiling that a queue may use, from 0 to 1.
pub(super) fn maximum(settings: &Settings, path: &str) -> Result<f64, ConfigError> {
    let Some(setting) = settings.take(&queue_key(path, "maximum-capacity")) else {
        return Ok(1.0);
    };
    refuse_absolute(setting)?;
    let allowed = "a percentage from 0 to 100, or -1 for no maximum";
    let percent = setting.number(allowed, |number| is_percentage(number) || number == -1.0)?;
    Ok(if percent < 0.0 { 1.0 } else { percent / 100.0 })
}

fn claim(settings: &Settings, path: &str) -> Result<Option<Claim>, ConfigError> {
    let setting = settings.take(&queue_key(path, "capacity"));
    setting.map(Claim::read).transpose()
}

/// Whether the percentages of a queue's children may all be 0.
fn may_promise_nothing(settings: &Settings, parent: &str) -> Result<bool, ConfigError> {
    if settings.is_on(&queue_key(parent, "allow-zero-capacity-sum")) {
        return Ok(true);
    }
    Ok(parent != "root"
        && !matches!(claim(settings, parent)?, Some(Claim::Percent(own)) if own > 0.0))
}

fn is_percentage(number: f64) -> bool {
    (0.0..=100.0).contains(&number)
}

/// Running without such a size would let a queue pass its ceiling, or void its promise.
fn refuse_absolute(setting: &Setting) -> Result<(), ConfigError> {
    if setting.text().starts_with('[') {
        return Err(ConfigError::new(
            setting,
            "gives a size for each resource, which Frugal does not apply",
            "Write it as a percentage of the parent queue",
        ));
    }
    Ok(())
}

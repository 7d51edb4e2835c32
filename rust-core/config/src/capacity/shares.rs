//! A queue's `capacity` and `maximum-capacity`, in each partition.

use std::collections::{BTreeMap, BTreeSet};

use frugal_model::{MAX_RESOURCE_TYPES, Resources};

use super::scope::Scope;
use crate::bounds::{ALL, Amount, Amounts, Share};
use crate::settings::{Settings, global_key, java_float, quantity, queue_key};
use crate::{ConfigError, Effect, Queue, Setting};

const BY_LABEL: &str = "accessible-node-labels.";
/// How far from 1 a sum of parts may be, as in the Capacity Scheduler.
const TOLERANCE: f64 = 0.0005;
const MAX_WEIGHT: f64 = 10_000.0;

/// Whether siblings must all use one form, as they must unless the operator says otherwise.
pub(super) fn is_strict(settings: &Settings) -> bool {
    !settings.take(&global_key("legacy-queue-mode.enabled")).is_some_and(|mode| mode.is("false"))
}

/// A queue's share of the unlabelled nodes, and of each label that it has settings for. `unset`
/// is the claim of a queue without a capacity.
pub(super) fn read(
    scope: &Scope,
    types: &[String],
    unset: impl Fn(&str) -> Amount,
) -> Result<BTreeMap<String, Share>, ConfigError> {
    let labels = scope.under(BY_LABEL).into_iter().filter_map(|rest| rest.split_once('.'));
    let labels = BTreeSet::from_iter(labels.map(|(label, _)| label).chain([""]));
    let shares = labels
        .into_iter()
        .map(|label| Ok((label.to_owned(), read_share(scope, types, label, unset(label))?)));
    shares.collect()
}

fn prefix(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!("{BY_LABEL}{label}.") }
}

fn read_share(
    scope: &Scope,
    types: &[String],
    label: &str,
    unset: Amount,
) -> Result<Share, ConfigError> {
    let take = |property| scope.take(&(prefix(label) + property));
    let mut share = Share { claim: [unset; MAX_RESOURCE_TYPES], floor: Resources::ZERO, most: ALL };
    if let Some(setting) = take("capacity") {
        share.claim = claim(scope.settings, setting, types)?;
    }
    let Some(setting) = take("maximum-capacity") else {
        return Ok(share);
    };
    let most = maximum(scope.settings, setting, types)?;
    match (share.claim[0], most[0]) {
        (Amount::Size(least), Amount::Size(most)) if least > most => {
            let problem = "is less than the queue's capacity";
            return Err(ConfigError::new(setting, problem, "Raise it, or lower the capacity"));
        }
        (claim, limit)
            if is_size(claim) != is_size(limit) && most != ALL && is_strict(scope.settings) =>
        {
            let reason = "as under the Capacity Scheduler, a capacity and its maximum must both be \
                          absolute, or neither";
            scope.settings.note(setting, Effect::NotApplied, reason);
        }
        _ => share.most = most,
    }
    Ok(share)
}

pub(super) fn is_size(amount: Amount) -> bool {
    matches!(amount, Amount::Size(_))
}

fn claim(settings: &Settings, setting: &Setting, types: &[String]) -> Result<Amounts, ConfigError> {
    let amounts = match setting.text() {
        text if text.starts_with('[') => vector(settings, setting, types, Amount::Size(0.0)),
        text => weight(text).or_else(|| percentage(text)).map(|it| [it; MAX_RESOURCE_TYPES]),
    };
    amounts.ok_or_else(|| {
        setting.invalid(
            "a percentage from 0 to 100, a weight from 0w to 10000w, or sizes such as \
             [memory=4096,vcores=4]",
        )
    })
}

fn maximum(
    settings: &Settings,
    setting: &Setting,
    types: &[String],
) -> Result<Amounts, ConfigError> {
    let unless_zero = |amount| if amount == Amount::Size(0.0) { Amount::Part(1.0) } else { amount };
    let amounts = match setting.text() {
        text if text.starts_with('[') => vector(settings, setting, types, Amount::Size(0.0))
            .filter(|amounts| !amounts.iter().any(|it| matches!(it, Amount::Weight(_))))
            .map(|amounts| amounts.map(unless_zero)),
        text if java_float(text) == Some(-1.0) => Some(ALL),
        text => percentage(text).map(|it| [it; MAX_RESOURCE_TYPES]),
    };
    amounts.ok_or_else(|| {
        setting.invalid(
            "a percentage from 0 to 100, sizes such as [memory=4096,vcores=4], or -1 for no maximum",
        )
    })
}

fn percentage(text: &str) -> Option<Amount> {
    java_float(text).filter(|it| (0.0..=100.0).contains(it)).map(|it| Amount::Part(it / 100.0))
}

fn weight(text: &str) -> Option<Amount> {
    let weight = java_float(text.strip_suffix(['w', 'W'])?.trim());
    weight.filter(|weight| (0.0..=MAX_WEIGHT).contains(weight)).map(Amount::Weight)
}

/// Reads such as `[memory=4Gi, vcores=50%, yarn.io/gpu=2w]`.
fn vector(
    settings: &Settings,
    setting: &Setting,
    types: &[String],
    unset: Amount,
) -> Option<Amounts> {
    let mut amounts = [unset; MAX_RESOURCE_TYPES];
    let pairs = setting.text().strip_prefix('[')?.strip_suffix(']')?.split(',');
    for pair in pairs.filter(|pair| !pair.trim().is_empty()) {
        let (name, text) = pair.split_once('=').map(|(name, text)| (name.trim(), text.trim()))?;
        let amount = match text.strip_suffix('%') {
            Some(percent) => percentage(percent.trim())?,
            None => weight(text).or_else(|| quantity(text, "Mi").map(Amount::Size))?,
        };
        match super::limits::resource_type(types, name) {
            Some(kind) => amounts[kind] = amount,
            None => {
                let reason = "a resource type that the cluster does not have is left out";
                settings.note(setting, Effect::Differs, reason);
            }
        }
    }
    Some(amounts)
}

/// Checks that the children which `listing` names divide their parent, and evens out rounding.
pub(super) fn balance(
    scope: &Scope,
    listing: &Setting,
    parent: &Queue,
    children: &mut [&mut Queue],
) -> Result<(), ConfigError> {
    let may_be_zero = scope.switch("allow-zero-capacity-sum") == Some(true);
    if !is_strict(scope.settings) {
        return Ok(());
    }
    let labels = BTreeSet::from_iter(children.iter().flat_map(|it| it.shares.keys().cloned()));
    for label in labels {
        let shares = children.iter_mut().filter_map(|child| child.shares.get_mut(&label));
        let mut claims = Vec::from_iter(shares.map(|share| &mut share.claim));
        let (mut total, mut has_weights, mut has_sizes) = (0.0, false, false);
        for claim in &claims {
            match claim[0] {
                Amount::Part(part) => total += part,
                Amount::Weight(_) => has_weights = true,
                Amount::Size(size) => has_sizes |= size > 0.0,
            }
        }
        let keys = queue_key(&parent.path, &format!("*.{}capacity", prefix(&label)));
        if [total > 0.0, has_weights, has_sizes].iter().filter(|&&is_used| is_used).count() > 1 {
            return Err(ConfigError::new(
                listing,
                "names queues whose capacities mix weights, percentages or absolute sizes",
                format!("Write {keys} in one form"),
            ));
        }
        let own = parent.shares.get(&label).map(|share| share.claim[0]);
        let has_a_percentage = matches!(own, Some(Amount::Part(part)) if part > 0.0);
        let needs_a_sum =
            label.is_empty() && has_a_percentage && !(may_be_zero || has_weights || has_sizes);
        if (total - 1.0).abs() > TOLERANCE && (total > TOLERANCE || needs_a_sum) {
            let sum = (total * 100_000.0).round() / 1000.0;
            let problem = format!("names queues whose capacities add up to {sum}");
            return Err(ConfigError::new(listing, problem, format!("Make {keys} add up to 100")));
        }
        for amount in claims.iter_mut().flat_map(|claim| claim.iter_mut()) {
            if let Amount::Part(part) = amount {
                *part /= if total > TOLERANCE { total } else { 1.0 };
            }
        }
    }
    Ok(())
}

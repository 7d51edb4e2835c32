//! A queue's limits on users, application masters, containers and applications.

use frugal_model::Resources;

use super::scope::Scope;
use crate::settings::{Settings, global_key, quantity};
use crate::{Config, ConfigError, Effect, Lifetime, MasterShare, Method, Policy, Queue, Setting};

const SHIPPED_MASTER_SHARE: f64 = 0.1;
const MASTER_SHARE: &str = "maximum-am-resource-percent";
const USUAL_LIFETIME: &str = "default-application-lifetime";

/// The position of a resource type, by any name that the Capacity Scheduler takes for it.
pub(super) fn resource_type(types: &[String], name: &str) -> Option<usize> {
    let name = match name {
        "memory" => "memory-mb",
        "gpu" if !types.iter().any(|it| it == name) => "yarn.io/gpu",
        "fpga" if !types.iter().any(|it| it == name) => "yarn.io/fpga",
        name => name,
    };
    types.iter().position(|it| it == name)
}

/// The values for the whole cluster.
pub(super) fn read_defaults(
    settings: &Settings,
    config: &Config,
    queue: &mut Queue,
) -> Result<(), ConfigError> {
    let take = |property: &str| settings.take(&global_key(property));
    queue.user_limit_factor = Some(1.0);
    queue.master_share.share = SHIPPED_MASTER_SHARE;
    queue.max_running = settings.count(&global_key("max-parallel-apps"))?;
    read_shares(settings, config, queue, take)?;
    // The shipped file spells the share out, so finding it there shows no choice.
    queue.master_share.is_ceiling = queue.master_share.share != SHIPPED_MASTER_SHARE;
    if let Some(shipped) = take(MASTER_SHARE).filter(|_| !queue.master_share.is_ceiling) {
        let reason = "more application masters may start while all admitted jobs can still finish. \
                      Set it on a leaf queue to make it firm";
        settings.note(shipped, Effect::Differs, reason);
    }
    Ok(())
}

/// The limits that may be set for the whole cluster, and again for a leaf.
fn read_shares<'a>(
    settings: &Settings,
    config: &Config,
    queue: &mut Queue,
    take: impl Fn(&str) -> Option<&'a Setting>,
) -> Result<(), ConfigError> {
    if let Some(setting) = take("user-limit-factor") {
        let allowed = "a number that is 0 or more, or -1 for no limit";
        let factor = setting.number(allowed, |factor| factor >= 0.0 || factor == -1.0)?;
        queue.user_limit_factor = (factor >= 0.0).then_some(factor);
        if factor == 1.0 && config.uses(Method::Lending) {
            let reason = "MapReduce maps may borrow idle room beyond it. Add lending \
                          to yarn.scheduler.frugal.disable to make it firm";
            settings.note(setting, Effect::Differs, reason);
        }
    }
    // Hadoop takes more than the whole for either of these, and it then limits nothing.
    if let Some(setting) = take("minimum-user-limit-percent") {
        let percent = setting.number("a percentage from 0 to 100", |percent| percent >= 0.0)?;
        queue.minimum_user_share = (percent / 100.0).min(1.0);
    }
    if let Some(setting) = take(MASTER_SHARE) {
        let share = setting.number("a share from 0 to 1", |share| share >= 0.0)?;
        queue.master_share = MasterShare { share: share.min(1.0), is_ceiling: true };
    }
    Ok(())
}

/// The properties that only a leaf has. A parent does not hand them down.
pub(super) fn read_leaf(
    scope: &Scope,
    config: &Config,
    queue: &mut Queue,
) -> Result<(), ConfigError> {
    read_shares(scope.settings, config, queue, |property| scope.take(property))?;
    queue.default_priority = scope.integer("default-application-priority")?.unwrap_or(0);
    // It is applied once every queue's share is known.
    scope.count("maximum-applications")?;

    if let Some(policy) = scope.take("ordering-policy") {
        let class = policy.text().rsplit('.').next();
        let is = |name, class_name| policy.is(name) || class == Some(class_name);
        let first_come = is("fifo", "FifoOrderingPolicy").then_some(Policy::FirstCome);
        queue.policy = first_come.or(is("fair", "FairOrderingPolicy").then_some(Policy::Fair));
        if queue.policy.is_none() {
            let reason = "Frugal knows fifo and fair, and otherwise keeps its own order";
            scope.settings.note(policy, Effect::NotApplied, reason);
        }
    }
    Ok(())
}

/// The properties that any queue has. `lifetime_is_given` if a queue above gives a default one.
pub(super) fn read_inherited(
    scope: &Scope,
    config: &Config,
    queue: &mut Queue,
    parent: Option<&Queue>,
    lifetime_is_given: bool,
) -> Result<(), ConfigError> {
    if let Some(parent) = parent {
        queue.maximum_allocation = parent.maximum_allocation;
        queue.user_weights = parent.user_weights.clone();
    }
    read_maximum_allocation(scope, config, &mut queue.maximum_allocation)?;
    let above = parent.map(|parent| parent.lifetime).unwrap_or_default();
    queue.lifetime = lifetime(scope, above, lifetime_is_given)?;
    queue.max_running = scope.count("max-parallel-apps")?.or(queue.max_running);
    for rest in scope.under("user-settings.") {
        if let Some(user) = rest.strip_suffix(".weight")
            && let Some(setting) = scope.take(&format!("user-settings.{rest}"))
        {
            let weight = setting.number("a number that is 0 or more", |weight| weight >= 0.0)?;
            queue.user_weights.insert(user.to_owned(), weight);
        }
    }
    Ok(())
}

fn read_maximum_allocation(
    scope: &Scope,
    config: &Config,
    largest: &mut Resources,
) -> Result<(), ConfigError> {
    let check = |setting: &Setting, size: Resources| match size.fits_in(config.maximum_allocation) {
        true => Ok(()),
        false => Err(ConfigError::new(
            setting,
            "is more than the cluster's largest container",
            "Lower it, or raise yarn.scheduler.maximum-allocation-*",
        )),
    };
    if let Some(setting) = scope.take("maximum-allocation") {
        // As in Hadoop, a type that is left out cannot be asked for.
        *largest = Resources::ZERO;
        for pair in setting.list() {
            let (kind, amount) = sized_pair(&config.resource_types, pair)
                .ok_or_else(|| setting.invalid("sizes such as memory-mb=4096,vcores=2"))?;
            largest.0[kind] = amount;
        }
        return check(setting, *largest);
    }
    for (kind, property) in
        ["maximum-allocation-mb", "maximum-allocation-vcores"].iter().enumerate()
    {
        if let Some(setting) = scope.take(property)
            && let Some(amount) = setting.count()?
        {
            largest.0[kind] = amount as i64;
            check(setting, *largest)?;
        }
    }
    Ok(())
}

/// Here `M` and `G` are binary units, in either case.
fn sized_pair(types: &[String], pair: &str) -> Option<(usize, i64)> {
    let (name, text) = pair.split_once('=')?;
    let text = text.trim().to_ascii_uppercase();
    let text = if text.ends_with(['M', 'G']) { text + "i" } else { text };
    Some((resource_type(types, name.trim())?, quantity(&text, "Mi")? as i64))
}

pub(super) fn gives_a_lifetime(scope: &Scope) -> bool {
    scope.take(USUAL_LIFETIME).is_some_and(|it| it.long().is_ok_and(|seconds| seconds >= 0))
}

/// A negative lifetime is the parent's, and 0 is no limit.
fn lifetime(scope: &Scope, above: Lifetime, is_given_above: bool) -> Result<Lifetime, ConfigError> {
    let own = |property| {
        let seconds = scope.take(property).map(Setting::long).transpose()?;
        let own = seconds.filter(|&seconds| seconds >= 0);
        Ok::<_, ConfigError>(own.map(|seconds| (seconds > 0).then_some(seconds)))
    };
    let longest = own("maximum-application-lifetime")?.unwrap_or(above.longest);
    // Hadoop hands a default down only to a queue that has a maximum.
    let inherited = above.usual.filter(|_| is_given_above).zip(longest).map(|(a, b)| a.min(b));
    let usual = own(USUAL_LIFETIME)?.unwrap_or(inherited).or(longest);
    match scope.take(USUAL_LIFETIME) {
        Some(setting) if longest.is_some() && usual > longest => {
            Err(setting.invalid("no more than the queue's maximum-application-lifetime"))
        }
        _ => Ok(Lifetime { usual, longest }),
    }
}

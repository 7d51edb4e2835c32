//! What restarting the daemons does to the jobs that run.

use crate::site::Site;

const RECOVERY_KEY: &str = "yarn.resourcemanager.recovery.enabled";
const PRESERVING_KEY: &str = "yarn.resourcemanager.work-preserving-recovery.enabled";
const STORE_KEY: &str = "yarn.resourcemanager.store.class";
const FORGETFUL_STORES: [&str; 2] = [".MemoryRMStateStore", ".NullRMStateStore"];
const NODE_RECOVERY_KEY: &str = "yarn.nodemanager.recovery.enabled";
const SUPERVISED_KEY: &str = "yarn.nodemanager.recovery.supervised";

pub(super) fn of_managers(manager: &Site) -> String {
    let store = manager.get(STORE_KEY).unwrap_or_default();
    let ends_all = |cause| {
        format!(
            "Restarting a ResourceManager ENDS EVERY RUNNING JOB, as {cause}. Let them finish first."
        )
    };
    if !manager.is_on(RECOVERY_KEY) {
        ends_all(format!("{RECOVERY_KEY} is off"))
    } else if FORGETFUL_STORES.iter().any(|it| store.trim().ends_with(it)) {
        ends_all(format!("{STORE_KEY} keeps nothing"))
    } else if manager.get(PRESERVING_KEY).is_some_and(|it| it.trim().eq_ignore_ascii_case("false"))
    {
        format!(
            "Restarting a ResourceManager RESTARTS EVERY RUNNING JOB, as {PRESERVING_KEY} is off."
        )
    } else {
        "Jobs outlast a ResourceManager's restart, if it was last started with recovery on.".into()
    }
}

/// A NodeManager that is stopped cleans its containers up, unless it expects to be started again.
pub(super) fn of_nodes(node: &Site) -> String {
    match [NODE_RECOVERY_KEY, SUPERVISED_KEY].into_iter().find(|key| !node.is_on(key)) {
        Some(key) => format!("Restarting a NodeManager ends its containers, as {key} is off."),
        None => {
            "Containers outlast a NodeManager's restart, if it was last started with recovery on."
                .into()
        }
    }
}

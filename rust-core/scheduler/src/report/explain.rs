//! Puts a reason into words, for an application's diagnostics.

use std::time::Duration;

use frugal_config::Config;
use frugal_model::{PartitionId, Resources, Role};

use super::text::{LONGEST_REPORT, node_name, shortened};
use crate::hold::Waiting;
use crate::ledger::{App, Deadline};
use crate::stages::gang;
use crate::view::{SAMPLED, View};
use crate::wait::Wait;

/// Why the application waits, and whether it will miss its deadline.
pub(crate) fn explain(view: View, app: &App) -> Option<String> {
    let late = app.hints.deadline.filter(|_| app.deadline == Deadline::Missed).map(|deadline| {
        let deadline = humantime::format_duration(Duration::from_millis(deadline.0));
        format!("Not even the whole cluster could meet its deadline of {deadline}. It still runs.")
    });
    reasons(view, app).into_iter().chain(late).reduce(|reasons, late| reasons + " " + &late)
}

/// One sentence for each reason that the application has.
fn reasons(view: View, app: &App) -> Option<String> {
    let stall = app.stall?;
    let sentences = stall.asks().filter_map(|waiting| {
        let demand = app.asks.get(&waiting.key)?.demand;
        let subject = match demand.role {
            Role::Master => "The application master",
            Role::Map => "A map",
            Role::Reducer => "A reducer",
            Role::Task | Role::Executor => "A container",
        };
        let subject = match app.awaited_gang() {
            Some(members) => format!("A gang of {members} containers"),
            None => subject.to_owned(),
        };
        let size = amounts(view.config, demand.size);
        Some(format!("{subject} of {size} waits: {}.", cause(view, app, demand.size, waiting)))
    });
    let text = Some(sentences.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())?;
    Some(if stall.main.hold.reason.is_for_nodes() { text + &ailments(view) } else { text })
}

/// The unhealthy nodes, with the first one's own words.
fn ailments(view: View) -> String {
    let [first, others @ ..] = view.ledger.ailing() else {
        return String::new();
    };
    let report = shortened(first.report.trim(), LONGEST_REPORT);
    let others = match others.len() {
        0 => String::new(),
        count => format!(" Other unhealthy nodes: {count}."),
    };
    format!(" Node {} is unhealthy, and reports {report:?}.{others}", first.node)
}

fn cause(view: View, app: &App, size: Resources, waiting: Waiting) -> String {
    let queue = view.queue(app);
    let path = &queue.path;
    let partition = &view.cluster()[waiting.partition];
    let node = match waiting.partition {
        PartitionId::DEFAULT => "node".to_owned(),
        _ => format!("node labelled {:?}", partition.name),
    };
    let closed = partition.closed_count();
    let out_of_use = match closed {
        0 => String::new(),
        _ => {
            format!(" (failing, silent or decommissioning: {closed} of {})", partition.node_count())
        }
    };
    match waiting.hold.reason {
        Wait::Recovery => {
            "the ResourceManager has restarted, and nodes are still reporting what they run".into()
        }
        Wait::TooLarge { .. } => match partition.nearest_size(size) {
            Some(nearest) => format!(
                "no {node} is that large; the largest has {}. Ask for less, or add a larger node",
                amounts(view.config, view.config.charge(nearest)),
            ),
            None => format!("the cluster has no healthy {node}"),
        },
        Wait::QueueRunsEnough(full) => {
            let full = &view.config.queues[full.0];
            format!(
                "queue {} may run only {} applications at once (max-parallel-apps, maxRunningApps)",
                full.path,
                full.max_running.unwrap_or_default(),
            )
        }
        Wait::UserRunsEnough => format!(
            "user {:?} may run only {} applications at once (max-parallel-apps, maxRunningApps)",
            app.submission.user,
            view.config.max_running_of(&app.submission.user).unwrap_or_default(),
        ),
        Wait::MasterShare => format!(
            "application masters have reached their {} of queue {path}, or its user's part of \
             that (maximum-am-resource-percent){}",
            percent(queue.master_share.share),
            match queue.master_share.is_ceiling {
                true => "",
                false => ". Only a first attempt that may be restarted goes beyond that (frugal.borrow)",
            },
        ),
        Wait::TooManyMasters => format!(
            "application masters have reached their {} of queue {path} \
             (maximum-am-resource-percent), and one more would take room that tasks can use",
            percent(queue.master_share.share),
        ),
        Wait::OlderFirst => "an application that comes first needs the room".into(),
        Wait::LastRoom => {
            "it would take the last room that running applications may need for a task".into()
        }
        Wait::IdleMasters => format!(
            "queue {path} runs only application masters that have long had no task. If they are \
             launchers that wait for the jobs they submit, nothing will end: stop one, or give \
             launchers a queue of their own"
        ),
        Wait::GangIncomplete => {
            "the application has asked for fewer than that (frugal.gang)".into()
        }
        Wait::GangTooLarge => format!(
            "it can never start, since the nodes, queue {path} and the limit for one user there \
             hold at most {} of them beside its master. Ask for fewer or smaller containers",
            gang::most_members(view, app, waiting.partition, size),
        ),
        Wait::GangHindered => format!(
            "application masters, its blacklist, its strict locality or its constraints leave \
             too few places for all of them{out_of_use}"
        ),
        Wait::OtherGang => "another user's gang has the next turn".into(),
        Wait::JobAhead => {
            "a job of its user with less work left is about to ask for the room".into()
        }
        Wait::Strained => format!(
            "every {node} with room is short of memory or throttled, and runs as many tasks as its \
             agent allows (frugal nodes)"
        ),
        Wait::BusyCores => format!(
            "every {node} with room has its cores busy with tasks that come first, and one more \
             would only slow those"
        ),
        Wait::QueueCeiling(full) => format!(
            "queue {} may use only {} (maximum-capacity, maxResources)",
            view.config.queues[full.0].path,
            amounts(view.config, view.config.charge(view.bounds(full, waiting.partition).ceiling)),
        ),
        Wait::UserLimit => format!(
            "user {:?} is at the limit for one user in queue {path} (user-limit-factor, \
             minimum-user-limit-percent)",
            app.submission.user,
        ),
        Wait::MapsFirst => "the job's maps could use the room".into(),
        Wait::FasterNode(faster) => format!(
            "it should finish sooner on {}, which is busy, than on any node with room",
            node_name(view.cluster(), faster),
        ),
        Wait::NearData(home) => format!(
            "its tasks are short, and should finish sooner on the busy nodes that have their data, \
             such as {}, than by moving the data",
            node_name(view.cluster(), home),
        ),
        Wait::SpillLimit => {
            "the nodes with its data are busy, and as many tasks as may are reading from other nodes"
                .into()
        }
        Wait::Packed => {
            "its batch is packed on as few nodes as should finish it in time (frugal.deadline)"
                .into()
        }
        Wait::NeedlessCopy => {
            "it seems to be a speculative copy, and the running maps should finish about as soon"
                .into()
        }
        Wait::NoRoom => format!("no {node} that it can use has room{out_of_use}; {}", shortage(view, size, waiting)),
        Wait::Reserved(held) => format!(
            "no {node} that it can use has room{out_of_use}, so {} is reserved for it{}; {}",
            node_name(view.cluster(), held),
            if app.reserved.len() > 1 { ", with others" } else { "" },
            shortage(view, size, waiting),
        ),
        Wait::NoOpenNode => {
            format!("every {node} that is large enough is failing, silent or decommissioning")
        }
        Wait::NoAllowedNode => format!(
            "the application's blacklist, strict locality or placement constraint rules out every \
             {node} that is large enough{out_of_use}"
        ),
        Wait::MastersInTheWay => format!(
            "application masters leave too little of every {node} that it can use{out_of_use}. \
             It needs one of their applications to end, or another node"
        ),
    }
}

/// Names the resource types that the nodes lack: those of the node that lacks the fewest.
fn shortage(view: View, size: Resources, waiting: Waiting) -> String {
    let cluster = view.cluster();
    let with_memory = cluster.with_room(waiting.partition, Resources::ZERO).take(SAMPLED);
    let nodes = with_memory.chain(cluster.open(waiting.partition).take(SAMPLED));
    let lacks = nodes.map(|node| (size - node.available()).types() & size.types());
    let lacking = lacks.filter(|&it| it != 0).min_by_key(|it| it.count_ones()).unwrap_or(1);
    let types = view.config.resource_types.iter().enumerate();
    let names = types.filter(|(at, _)| lacking & 1 << at != 0);
    let names = names.map(|(at, name)| if at == 0 { "memory" } else { name });
    format!("it is short of {}", Vec::from_iter(names).join(" and "))
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 10_000.0).round() / 100.0)
}

/// Such as "2048 MB, 2 vcores, 1 yarn.io/gpu". Types of which there is none are left out.
fn amounts(config: &Config, size: Resources) -> String {
    let others = config.resource_types.iter().zip(size.0).skip(1);
    let others = others.filter(|&(_, amount)| amount > 0);
    others.fold(format!("{} MB", size.memory_mb()), |text, (name, amount)| {
        format!("{text}, {amount} {name}")
    })
}

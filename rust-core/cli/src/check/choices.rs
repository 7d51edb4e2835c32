//! What the node agent and the MapReduce hooks would choose.

use frugal_tuning::{Advice, Change, Job, Node};
use serde::Serialize;

use super::Cluster;
use super::machine::{SIZE_KEY, VCORES_KEY};
use crate::finding::{Finding, Outcome};
use crate::layers::{FRAMEWORK_KEY, NAME};
use crate::terminal;

/// The vcores of a node do not enter into the choices for a job whose input is unknown.
const VCORES: u64 = 4;

#[derive(Default, Serialize)]
pub struct Choices {
    agent: Layer,
    hooks: Layer,
}

#[derive(Default, Serialize)]
struct Layer {
    on: bool,
    changes: Vec<Change>,
}

impl Cluster {
    pub(super) fn has_hooks(&self) -> bool {
        self.job.get(FRAMEWORK_KEY).as_deref() == Some(NAME)
    }

    /// The hooks' advice for a job with one reducer, of whose code and input nothing is known.
    pub(super) fn advise(&self) -> Result<Advice, Box<Finding>> {
        let unsigned = |mb: i64| mb.max(0).unsigned_abs();
        let nodes =
            self.node_sizes_mb().into_iter().map(|mb| Node::of_size("", unsigned(mb), VCORES));
        let cluster = frugal_tuning::Cluster {
            nodes: nodes.collect(),
            minimum_mb: unsigned(self.config.minimum_allocation.memory_mb()),
            increment_mb: self.config.increment_mb(),
            maximum_mb: unsigned(self.config.maximum_allocation.memory_mb()),
            ..Default::default()
        };
        let job = Job { settings: self.job.settings().collect(), reducers: 1, ..Job::default() };
        frugal_tuning::tune(&job, &cluster, None).map_err(|why| {
            let place = self.job.place("mapreduce.frugal.disable");
            place
                .warning(Outcome::Ignored, format!("No job is tuned: {why}"))
                .fix("Correct it")
                .into()
        })
    }
}

impl Choices {
    pub(super) fn of(cluster: &Cluster, advice: Advice) -> Self {
        let amounts = cluster.allowance().into_iter().flat_map(|it| {
            [
                (
                    SIZE_KEY,
                    it.memory_mb,
                    it.configured_mb,
                    "what the machine has, less what the system needs",
                ),
                (
                    VCORES_KEY,
                    it.vcores.max(it.configured_vcores),
                    it.configured_vcores,
                    "the CPUs that it may use",
                ),
            ]
        });
        let changes =
            amounts.filter(|(_, new, old, _)| new != old).map(|(key, new, _, reason)| Change {
                key: key.into(),
                value: new.to_string(),
                appends: false,
                reason: reason.into(),
            });
        Self {
            agent: Layer { on: cluster.agent_sizes_node(), changes: changes.collect() },
            hooks: Layer { on: cluster.has_hooks(), changes: advice.changes },
        }
    }

    pub fn describe(&self) -> String {
        let layers = [
            (&self.agent, "For this machine, the node agent", "chooses"),
            (&self.hooks, "For a job of unknown code and input, the MapReduce hooks", "choose"),
        ];
        let layers = layers.iter().filter(|(layer, ..)| !layer.changes.is_empty());
        let parts = layers.map(|(layer, who, chooses)| {
            let rows = layer.changes.iter().map(|Change { key, value, appends, reason }| {
                let sign = if *appends { "+=" } else { "=" };
                terminal::plain(&format!("  {key} {sign} {value} ({reason})")) + "\n"
            });
            let verb = if layer.on { chooses } else { "would choose, if turned on" };
            format!("{who} {verb}:\n{}\n", String::from_iter(rows))
        });
        parts.collect()
    }
}

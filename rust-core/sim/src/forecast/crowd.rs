//! How many processes were busy on a node at each moment of its history.

use frugal_scheduler::Millis;

/// A time in which one process was busy.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// None if the node is not known, or has left the cluster.
    pub node: Option<usize>,
    pub from: Millis,
    pub until: Millis,
}

/// The moments at which the number changed, each with the number from then on.
pub(super) struct Crowd(Vec<(Millis, u32)>);

/// A node's history if it has so many cores, which its busy processes shared.
pub(super) struct CoreTime<'a> {
    crowd: &'a Crowd,
    cores: f64,
    /// The milliseconds of a core that a process would have had up to each change.
    totals: Vec<f64>,
}

impl Crowd {
    /// One for each node.
    pub fn of(nodes: usize, spans: impl IntoIterator<Item = Span>) -> Vec<Self> {
        let mut changes = vec![Vec::new(); nodes];
        for Span { node, from, until } in spans {
            if let Some(node) = node.filter(|_| from < until) {
                changes[node].extend([(from, 1), (until, -1)]);
            }
        }
        let crowds = changes.into_iter().map(|mut changes| {
            changes.sort_unstable();
            let mut busy = 0_u32;
            let steps = changes.into_iter().map(|(at, by)| {
                busy = busy.saturating_add_signed(by);
                (at, busy)
            });
            Self(steps.collect())
        });
        crowds.collect()
    }

    pub fn largest(&self) -> u32 {
        self.0.iter().map(|&(_, busy)| busy).max().unwrap_or(0)
    }

    pub fn on(&self, cores: f64) -> CoreTime<'_> {
        let mut time = CoreTime { crowd: self, cores, totals: vec![0.0] };
        for (nth, &(at, _)) in self.0.iter().enumerate().skip(1) {
            time.totals.push(time.after(nth - 1, at));
        }
        time
    }
}

impl CoreTime<'_> {
    /// The milliseconds of a core that a process had.
    pub fn of(&self, span: Span) -> f64 {
        (self.until(span.until) - self.until(span.from)).max(0.0)
    }

    fn until(&self, at: Millis) -> f64 {
        let last = self.crowd.0.partition_point(|&(changed, _)| changed <= at).checked_sub(1);
        last.map_or(0.0, |nth| self.after(nth, at))
    }

    fn after(&self, nth: usize, at: Millis) -> f64 {
        let (changed, busy) = self.crowd.0[nth];
        self.totals[nth] + (at - changed).as_f64() * (self.cores / f64::from(busy)).min(1.0)
    }
}

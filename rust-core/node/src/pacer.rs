//! The agent's part in pacing: it follows the node's energy, and holds its ceilings to a lease.
//!
//! A cap needs all of these, and is lifted at the first look without one: the operator's leave, a
//! lease that has not run out and names every application on the node, a container, and no
//! sign that other work wants the CPU.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use frugal_scheduler::Millis;
use frugal_scheduler::energy::{Activity, Demand, Draw, Lease, Profile};
use serde::{Deserialize, Serialize};

use crate::cpufreq::Cpufreq;
use crate::meter::Meter;
use crate::usage::Usage;
use crate::{boards, heat};

/// Work outside YARN needs the CPU when it takes this much of one core, or this part of all,
const OUTSIDE_CORES: f64 = 0.5;
const OUTSIDE_PART: f64 = 0.35;
/// for so many looks in a row. It then has full speed for some more.
const LOOKS_TO_YIELD: u32 = 2;
const LOOKS_YIELDED: u32 = 10;
/// A node that has no cap to ask for posts only at every so many looks.
const LOOKS_A_POST: u32 = 5;
/// Counters tick every ten milliseconds, so a shorter span is added to the next.
const SHORTEST_SPAN: Millis = Millis(500);
/// While posts fail, the use of no more applications is kept.
const JOBS_KEPT: usize = 200;

/// What the agent knows of its NodeManager.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Setting {
    /// The folder that holds `proc/` and `sys/`.
    pub root: PathBuf,
    /// Where the ceilings that were found are kept.
    pub file: PathBuf,
    /// The name or the path that the operator gave.
    pub profile: Option<String>,
    /// Whether the operator lets it set ceilings.
    pub paces: bool,
    /// The applications that it holds, each with the first process of each container. One that is
    /// starting has none yet, and is paced all the same.
    pub jobs: BTreeMap<String, Vec<Option<u32>>>,
}

/// What an agent remembers between looks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pacer {
    /// What the scheduler has yet to be told.
    pub post: Activity,
    /// Whether to tell it now.
    pub is_due: bool,
    /// The last that it gave, and when.
    pub lease: Lease,
    leased: Millis,
    /// Read at the first look.
    profile: Option<Result<Option<Profile>, String>>,
    last: Option<(Millis, Usage)>,
    meter: Meter,
    cap_mhz: Option<u32>,
    looks: u32,
    disturbed: u32,
    yields_for: u32,
}

impl Setting {
    fn cpufreq(&self) -> Cpufreq<'_> {
        Cpufreq::new(&self.root, &self.file)
    }
}

impl Pacer {
    /// Measures what has happened since the last look, and lifts a cap that may not stay.
    pub fn look(&mut self, now: Millis, setting: &Setting) {
        let read = || setting.profile.as_deref().map(boards::read).transpose();
        let recognised = || Ok(read()?.or_else(|| boards::recognise(&setting.root)));
        let known = self.profile.get_or_insert_with(recognised).clone();
        let cpufreq = setting.cpufreq();
        let found_mhz = || cpufreq.range_mhz().map_or(u32::MAX, |(_, found)| found);
        let profile = known.clone().ok().flatten().map(|profile| profile.up_to(found_mhz()));

        for id in setting.jobs.keys() {
            self.post.jobs.entry(id.clone()).or_default();
        }
        self.measure(now, setting, profile.as_ref());
        self.post.problem = match known {
            Err(why) => Some(why),
            Ok(None) if setting.paces => {
                Some("it has no profile; `frugal profile` makes one".into())
            }
            Ok(_) => setting.paces.then(|| cpufreq.check().err()).flatten(),
        };
        // A ceiling that is found during throttling may be the kernel's, and must not be restored later.
        let is_free = self.yields_for == 0 && heat::throttled(&setting.root, None) != Some(true);
        self.post.profile =
            profile.filter(|_| setting.paces && self.post.problem.is_none() && is_free);
        self.enforce(now, setting, cpufreq);

        self.looks += 1;
        let has_news = self.post.draw.is_some() || self.post.problem.is_some();
        self.is_due = (self.post.profile.is_some() && !setting.jobs.is_empty())
            || (has_news && self.looks >= LOOKS_A_POST);
        while self.post.jobs.len() > JOBS_KEPT
            || (!has_news && !self.is_due && !self.post.jobs.is_empty())
        {
            self.post.jobs.pop_first();
        }
    }

    /// Takes the answer to its post.
    pub fn obey(&mut self, now: Millis, setting: &Setting, lease: Lease) {
        (self.lease, self.leased) = (lease, now);
        (self.post.joules, self.is_due, self.looks) = (0.0, false, 0);
        self.post.jobs.clear();
        self.enforce(now, setting, setting.cpufreq());
    }

    fn enforce(&mut self, now: Millis, setting: &Setting, mut cpufreq: Cpufreq) {
        let holds = self.post.profile.is_some()
            && now < self.leased + self.lease.for_ms
            && setting.jobs.values().any(|containers| !containers.is_empty());
        let needs: Option<Vec<u32>> =
            setting.jobs.keys().map(|id| self.lease.mhz.get(id).copied()).collect();
        self.cap_mhz = needs.and_then(|needs| needs.into_iter().max()).filter(|_| holds);
        let capped = self.cap_mhz.map(|mhz| cpufreq.cap(mhz));
        let restored = match capped {
            Some(Ok(())) => Ok(()),
            _ => cpufreq.restore(),
        };
        if let Err(error) = capped.unwrap_or(Ok(())).and(restored) {
            (self.cap_mhz, self.post.problem) =
                (None, Some(format!("a ceiling cannot be set: {error}")));
        }
        if let Some(draw) = &mut self.post.draw {
            draw.cap_mhz = self.cap_mhz;
        }
    }

    fn measure(&mut self, now: Millis, setting: &Setting, profile: Option<&Profile>) {
        let span = now - self.last.as_ref().map_or(Millis(0), |(then, _)| *then);
        if self.last.is_some() && span < SHORTEST_SPAN {
            return;
        }
        let (span_ms, seconds) = (span.0 as f64, span.0 as f64 / 1000.0);
        let metered = self.meter.watts(&setting.root, seconds);
        let containers = BTreeSet::from_iter(setting.jobs.values().flatten().flatten().copied());
        let is_known = metered.is_some() || profile.is_some();
        let usage =
            if is_known { Usage::read(&setting.root, &containers) } else { Usage::default() };
        let Some((_, before)) =
            self.last.replace((now, usage.clone())).filter(|it| it.1.cores > 0.0)
        else {
            return;
        };

        let busy = ((usage.busy_ms - before.busy_ms) / (span_ms * usage.cores)).clamp(0.0, 1.0);
        let idle_watts = profile.map_or(0.0, |it| it.idle_watts);
        let loaded = profile.map(|it| it.at(self.cap_mhz.unwrap_or(u32::MAX)).watts);
        let modelled = loaded.map(|loaded| idle_watts + busy * (loaded - idle_watts));
        let Some(watts) = metered.or(modelled) else { return };
        self.post.draw =
            Some(Draw { watts, is_measured: metered.is_some(), cap_mhz: self.cap_mhz });
        self.post.joules += watts * seconds;

        let cpu_ms = |session: &u32| usage.since(&before, *session).cpu_ms;
        let all_ms: f64 = usage.sessions.keys().map(cpu_ms).sum();
        let outside_ms = all_ms - containers.iter().map(cpu_ms).sum::<f64>();
        self.note_outside(outside_ms / span_ms > OUTSIDE_CORES.min(OUTSIDE_PART * usage.cores));

        let idle_joules = idle_watts.min(watts) * seconds;
        for (id, sessions) in &setting.jobs {
            let sessions = Vec::from_iter(sessions.iter().flatten().copied());
            if sessions.is_empty() {
                continue;
            }
            let mut demand = Demand::default();
            sessions.iter().for_each(|&session| demand += usage.since(&before, session));
            let could_use_ms = span_ms * (sessions.len() as f64).min(usage.cores);
            demand.short_ms = demand.cpu_ms * (demand.cpu_ms / could_use_ms).clamp(busy, 1.0);
            let used = self.post.jobs.entry(id.clone()).or_default();
            used.demand += demand;
            used.joules += idle_joules * sessions.len() as f64 / containers.len() as f64
                + (watts * seconds - idle_joules) * demand.cpu_ms / all_ms.max(1.0);
        }
    }

    fn note_outside(&mut self, is_busy: bool) {
        self.disturbed = if is_busy { self.disturbed.saturating_add(1) } else { 0 };
        self.yields_for = match self.disturbed {
            LOOKS_TO_YIELD.. => LOOKS_YIELDED,
            _ => self.yields_for.saturating_sub(1),
        };
    }
}

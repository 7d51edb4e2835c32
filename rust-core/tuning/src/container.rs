//! A job's three kinds of container, and how Hadoop works out each one's size and options.

use frugal_scheduler::config::Setting;

use crate::Job;
use crate::draft::Draft;

const CHILD_OPTIONS: &str = "mapred.child.java.opts";
const HEAP_RATIO: &str = "mapreduce.job.heap.memory-mb.ratio";
const SHIPPED_TASK_MB: u64 = 1024;
const SHIPPED_MASTER_MB: u64 = 1536;
const SHIPPED_MASTER_OPTIONS: &str = "-Xmx1024m";
const SHIPPED_HEAP_RATIO: f64 = 0.8;
/// Variables from which a JVM takes further options. Only the last wins over the command line.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", OVERRIDING_VARIABLE];
const OVERRIDING_VARIABLE: &str = "_JAVA_OPTIONS";
/// Its variables come from each NodeManager's own environment.
const INHERITED: &str = "yarn.nodemanager.env-whitelist";
/// These choose a container runtime, whose image has an environment of its own.
const RUNTIME_VARIABLE: &str = "YARN_CONTAINER_RUNTIME_TYPE";
const RUNTIME: &str = "yarn.nodemanager.runtime.linux.type";
const JVM_UNITS: [(&str, u64); 4] = [("", 1), ("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30)];
const RESOURCE_UNITS: [(&str, u64); 7] = [
    ("", 1 << 20),
    ("Ki", 1 << 10),
    ("Mi", 1 << 20),
    ("Gi", 1 << 30),
    ("k", 1_000),
    ("M", 1_000_000),
    ("G", 1_000_000_000),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    Master,
    Map,
    Reducer,
}

impl Container {
    /// The kinds of task that the job has.
    pub fn tasks(draft: &Draft) -> &'static [Self] {
        if draft.job.reducers > 0 { &[Self::Map, Self::Reducer] } else { &[Self::Map] }
    }

    fn pick<T>(self, master: T, map: T, reducer: T) -> T {
        match self {
            Self::Master => master,
            Self::Map => map,
            Self::Reducer => reducer,
        }
    }

    pub fn noun(self) -> &'static str {
        self.pick("master", "map", "reducer")
    }

    fn key(self, of_master: &str, of_task: &str) -> String {
        let prefix = self.pick("yarn.app.mapreduce.am", "mapreduce.map", "mapreduce.reduce");
        format!("{prefix}.{}", self.pick(of_master, of_task, of_task))
    }

    pub fn memory_key(self) -> String {
        self.key("resource.mb", "memory.mb")
    }

    fn options_key(self) -> String {
        self.key("command-opts", "java.opts")
    }

    /// These come first on the command line, so the job's own options win over them.
    pub fn admin_options_key(self) -> &'static str {
        self.pick(
            "yarn.app.mapreduce.am.admin-command-opts",
            "mapreduce.admin.map.child.java.opts",
            "mapreduce.admin.reduce.child.java.opts",
        )
    }

    fn vcores_key(self) -> String {
        self.key("resource.cpu-vcores", "cpu.vcores")
    }

    pub fn vcores(self, draft: &Draft) -> f64 {
        let typed = draft.number(&self.key("resource.vcores", "resource.vcores"));
        typed.or(draft.number(&self.vcores_key())).unwrap_or(1.0)
    }

    /// The node label that it asks for, if the job names one.
    pub fn label<'a>(self, draft: &'a Draft) -> Option<&'a str> {
        let own =
            format!("mapreduce.{}.node-label-expression", self.pick("job.am", "map", "reduce"));
        match draft.setting(&own) {
            // A task's blank label is the default partition, and a master's is the job's.
            Some(it) if self != Self::Master => Some(it.value.trim()),
            _ => draft.text(&own).or(draft.text("mapreduce.job.node-label-expression")),
        }
    }

    fn takes_child_options(self, draft: &Draft) -> bool {
        self != Self::Master
            && draft.setting(&self.options_key()).is_none()
            && draft.setting(CHILD_OPTIONS).is_some()
    }

    /// Its options, without the administrator's.
    pub fn own_options<'a>(self, draft: &'a Draft) -> &'a str {
        match draft.setting(&self.options_key()) {
            Some(setting) => &setting.value,
            None if self == Self::Master => SHIPPED_MASTER_OPTIONS,
            None => draft.text(CHILD_OPTIONS).unwrap_or_default(),
        }
    }

    /// The options that Hadoop puts on its command line, from which alone it takes sizes.
    fn command_line<'a>(self, draft: &'a Draft) -> impl DoubleEndedIterator<Item = &'a str> {
        let admin = draft.text(self.admin_options_key());
        admin.into_iter().chain([self.own_options(draft)]).flat_map(str::split_whitespace)
    }

    /// Every word that its JVM may be given, those from its environment first.
    pub fn options<'a>(self, draft: &'a Draft) -> impl DoubleEndedIterator<Item = &'a str> {
        let variables = draft.settings().iter().filter(|it| has_option_variable(it));
        variables.map(|it| &*it.value).chain(self.command_line(draft)).flat_map(words)
    }

    /// Whether something other than the command line's `-Xmx` may decide its heap.
    fn has_overridden_heap(self, draft: &Draft) -> bool {
        let overrides = |setting: &&Setting| {
            let name = setting.key.rsplit('.').next();
            words(&setting.value).chain(name).any(|word| word == OVERRIDING_VARIABLE)
        };
        let mut overriding = draft.settings().iter().filter(overrides);
        overriding.any(|it| words(&it.value).any(|word| word.starts_with("-Xm")))
            || self.options(draft).any(|word| word.ends_with("HeapSize"))
    }

    /// Whether a flag may be added: none is `final`, and all can be seen from here.
    pub fn takes_flags(self, draft: &Draft) -> bool {
        let hides_more = |word: &str| {
            word.starts_with(['@', '$', '`']) || word == "-XX:Flags" || word == "-XX:VMOptionsFile"
        };
        let is_final = |key: &str| draft.setting(key).is_some_and(|setting| setting.is_final);
        let has_final_options = is_final(&self.options_key())
            || (self.takes_child_options(draft) && is_final(CHILD_OPTIONS));
        draft.is_free(&[self.admin_options_key()])
            && !has_final_options
            && !self.options(draft).any(hides_more)
            && !has_unseen_environment(draft)
    }

    /// Whether its size and heap may change. Each implies the other, so they are free only together.
    pub fn is_resizable(self, draft: &Draft) -> bool {
        let keys = [&self.memory_key(), &self.options_key(), HEAP_RATIO];
        self.typed_memory(draft).is_none()
            && draft.is_free(&keys)
            && self.takes_flags(draft)
            && !self.has_overridden_heap(draft)
            && (!self.takes_child_options(draft) || draft.is_free(&[CHILD_OPTIONS]))
    }

    /// Its size as a resource type, which comes before [`Self::memory_key`] and has units.
    fn typed_memory<'a>(self, draft: &'a Draft) -> Option<&'a Setting> {
        let keys = ["resource.memory", "resource.memory-mb"].map(|key| self.key(key, key));
        keys.iter().find_map(|key| draft.text(key).and(draft.setting(key)))
    }

    /// What it asks for, unless Hadoop could not read that either.
    pub fn memory_mb(self, draft: &Draft) -> Option<u64> {
        if let Some(typed) = self.typed_memory(draft) {
            return megabytes(typed.value.trim(), &RESOURCE_UNITS);
        }
        let stated = draft.number(&self.memory_key()).filter(|&mb| mb >= 1.0).map(|mb| mb as u64);
        let for_heap =
            last_mb(self.command_line(draft), "-Xmx").map(|mb| mb as f64 / heap_ratio(draft));
        let for_task = for_heap.map_or(SHIPPED_TASK_MB, |mb| mb.ceil() as u64);
        Some(stated.unwrap_or(self.pick(SHIPPED_MASTER_MB, for_task, for_task)))
    }

    /// Its largest heap, if that is known.
    pub fn heap_mb(self, draft: &Draft) -> Option<u64> {
        if self.has_overridden_heap(draft) {
            return None;
        }
        if self.command_line(draft).any(|word| word.contains("-Xmx")) {
            return last_mb(self.command_line(draft), "-Xmx");
        }
        // Hadoop then gives a task an -Xmx of its own, which wins over one in JAVA_TOOL_OPTIONS.
        let mb = self.memory_mb(draft).filter(|_| self != Self::Master)?;
        Some((mb as f64 * heap_ratio(draft)).ceil() as u64)
    }

    /// Changes the heap and not the container.
    pub fn set_heap(self, draft: &mut Draft, heap_mb: u64, reason: &str) {
        let mut words = format!("-Xmx{heap_mb}m");
        if last_mb(self.options(draft), "-Xms").is_some_and(|initial| initial > heap_mb) {
            words += &format!(" -Xms{heap_mb}m");
        }
        if self.takes_child_options(draft) {
            draft.inherit(&self.options_key(), CHILD_OPTIONS);
        }
        // A task without a size would take it from its new heap.
        if let Some(mb) = self.memory_mb(draft).filter(|_| self != Self::Master) {
            draft.set(&self.memory_key(), mb, "the container keeps its size");
        }
        draft.append(&self.options_key(), words, reason);
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "=,\"'".contains(c))
}

fn has_option_variable(setting: &Setting) -> bool {
    OPTION_VARIABLES.iter().any(|name| setting.key.contains(name) || setting.value.contains(name))
}

/// Whether containers may get JVM options from a place that the job's client cannot see.
fn has_unseen_environment(draft: &Draft) -> bool {
    let names_runtime =
        |it: &Setting| it.key.ends_with(RUNTIME_VARIABLE) || it.value.contains(RUNTIME_VARIABLE);
    draft.setting(INHERITED).is_some_and(has_option_variable)
        || draft.text(RUNTIME).is_some_and(|runtime| runtime != "default")
        || draft.settings().iter().any(names_runtime)
}

/// The size in the last of these options that starts with `flag`.
fn last_mb<'a>(options: impl DoubleEndedIterator<Item = &'a str>, flag: &str) -> Option<u64> {
    let size = options.rev().find_map(|word| word.strip_prefix(flag))?;
    megabytes(&size.to_ascii_lowercase(), &JVM_UNITS)
}

fn heap_ratio(draft: &Draft) -> f64 {
    let ratio = draft.number(HEAP_RATIO);
    ratio.filter(|ratio| (0.01..=1.0).contains(ratio)).unwrap_or(SHIPPED_HEAP_RATIO)
}

fn megabytes(size: &str, units: &[(&str, u64)]) -> Option<u64> {
    let digits = size.trim_end_matches(char::is_alphabetic);
    let (_, bytes) = units.iter().find(|&&(unit, _)| unit == &size[digits.len()..])?;
    Some(digits.trim().parse::<u64>().ok()?.checked_mul(*bytes)? >> 20).filter(|&mb| mb > 0)
}

/// One of a job's containers, as its settings stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// `master`, `map` or `reducer`.
    pub noun: &'static str,
    /// The setting that gives its size, or would.
    pub memory_key: String,
    /// Its size before rounding; 0 if that cannot be read.
    pub memory_mb: u64,
    /// The setting that gives its heap, unless that follows from its size.
    pub heap_key: Option<String>,
    /// Its heap; 0 if that is left to the JVM.
    pub heap_mb: u64,
    /// The setting that gives its vcores.
    pub vcores_key: String,
}

/// What a job with these settings asks for: its master, a map and a reducer.
pub fn requests(settings: &[Setting]) -> [Request; 3] {
    let job = Job { settings: settings.to_vec(), ..Job::default() };
    let draft = &Draft::unchecked(&job);
    [Container::Master, Container::Map, Container::Reducer].map(|it| {
        let own_key =
            if it.takes_child_options(draft) { CHILD_OPTIONS.into() } else { it.options_key() };
        let admin = (it.admin_options_key().into(), draft.text(it.admin_options_key()));
        let lists = [(own_key, Some(it.own_options(draft))), admin];
        let with_heap =
            lists.into_iter().find(|(_, list)| list.is_some_and(|it| it.contains("-Xmx")));
        Request {
            noun: it.noun(),
            memory_key: it.typed_memory(draft).map_or(it.memory_key(), |typed| typed.key.clone()),
            memory_mb: it.memory_mb(draft).unwrap_or(0),
            heap_key: with_heap.map(|(key, _)| key),
            heap_mb: it.heap_mb(draft).unwrap_or(0),
            vcores_key: it.vcores_key(),
        }
    })
}

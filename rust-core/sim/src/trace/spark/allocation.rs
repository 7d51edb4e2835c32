//! How a Spark driver asks for executors, by its properties and Spark's defaults on YARN.

use std::str::FromStr;

use frugal_scheduler::Millis;

use super::sizes::Properties;
use crate::trace::record::Allocation;

const INSTANCES: usize = 2;
const REGISTERED_RATIO: f64 = 0.8;
const REGISTERED_WAIT: Millis = Millis(30_000);
const IDLE_TIMEOUT: Millis = Millis(60_000);
const UNITS_MS: [(&str, u64); 6] =
    [("ms", 1), ("s", 1000), ("m", 60_000), ("min", 60_000), ("h", 3_600_000), ("d", 86_400_000)];

impl Properties {
    pub fn allocation(&self) -> Allocation {
        let instances = self.number("executor.instances");
        let (least, initial, most) = if self.is_on("dynamicAllocation.enabled") {
            let least = self.number("dynamicAllocation.minExecutors").unwrap_or(0);
            let initial = self.number("dynamicAllocation.initialExecutors").max(instances);
            let most = self.number("dynamicAllocation.maxExecutors").unwrap_or(usize::MAX);
            (least, initial.unwrap_or(0).max(least), most)
        } else {
            let all = instances.unwrap_or(INSTANCES);
            (all, all, all)
        };
        let ratio = self.number("scheduler.minRegisteredResourcesRatio");
        Allocation {
            least,
            initial,
            most: most.max(initial).max(1),
            quorum: (initial as f64 * ratio.unwrap_or(REGISTERED_RATIO)).ceil() as usize,
            idle_limit: self.time("dynamicAllocation.executorIdleTimeout", 1000, IDLE_TIMEOUT),
            cores_per_task: self.number("task.cpus").unwrap_or(1).max(1),
        }
    }

    /// How long the driver waits for its quorum of executors.
    pub fn patience(&self) -> Millis {
        self.time("scheduler.maxRegisteredResourcesWaitingTime", 1, REGISTERED_WAIT)
    }

    /// Spark would not have run with a value that is no number.
    fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    /// A time that has no unit counts in `unit_ms`.
    fn time(&self, key: &str, unit_ms: u64, usual: Millis) -> Millis {
        let read = |text: &str| {
            let digits = text.trim_end_matches(char::is_alphabetic);
            let unit = UNITS_MS.iter().find(|it| it.0.eq_ignore_ascii_case(&text[digits.len()..]));
            Some(Millis(digits.parse().ok()?) * unit.map_or(unit_ms, |it| it.1))
        };
        self.get(key).and_then(read).unwrap_or(usual)
    }
}

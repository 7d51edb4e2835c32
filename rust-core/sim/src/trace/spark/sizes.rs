//! The containers that Spark asks YARN for, as its `Client` and `ResourceProfile` size them.

use std::collections::HashMap;

use serde::Deserialize;

const HEAP_MB: i64 = 1024;
const CLIENT_MASTER_HEAP_MB: i64 = 512;
const OVERHEAD_FACTOR: f64 = 0.1;
const LEAST_OVERHEAD_MB: i64 = 384;
const MB: i64 = 1 << 20;

#[derive(Default, Deserialize)]
pub(super) struct Properties(HashMap<String, String>);

/// What a resource profile asks of each executor in place of the properties, in MB.
#[derive(Default, Deserialize)]
pub(super) struct Profile(HashMap<String, Request>);

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "Amount")]
    amount: u32,
}

impl Properties {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(&format!("spark.{key}")).map(|it| it.trim())
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    pub fn is_in_cluster(&self) -> bool {
        self.get("submit.deployMode") == Some("cluster")
    }

    pub fn master_mb(&self) -> Result<i64, String> {
        let (role, usual_mb) = match self.is_in_cluster() {
            true => ("driver", HEAP_MB),
            false => ("yarn.am", CLIENT_MASTER_HEAP_MB),
        };
        let heap_mb = self.megabytes(&format!("{role}.memory"), MB)?.unwrap_or(usual_mb);
        Ok(heap_mb + self.overhead_mb(role, heap_mb)?)
    }

    pub fn executor_mb(&self, profile: &Profile) -> Result<i64, String> {
        let heap_mb = self.megabytes("executor.memory", MB)?.unwrap_or(HEAP_MB);
        let off_heap_mb = self.megabytes("memory.offHeap.size", 1)?;
        let python_mb = self.megabytes("executor.pyspark.memory", MB)?;
        let parts = [
            ("memory", heap_mb, true),
            ("memoryOverhead", self.overhead_mb("executor", heap_mb)?, true),
            ("offHeap", off_heap_mb.unwrap_or(0), self.is_on("memory.offHeap.enabled")),
            ("pyspark.memory", python_mb.unwrap_or(0), self.is_on("yarn.isPython")),
        ];
        let counted = parts.into_iter().filter(|(.., counts)| *counts);
        Ok(counted.map(|(name, mb, _)| profile.0.get(name).map_or(mb, |it| it.amount.into())).sum())
    }

    fn overhead_mb(&self, role: &str, heap_mb: i64) -> Result<i64, String> {
        let size = |key: String| self.megabytes(&key, MB);
        let older = size(format!("yarn.{role}.memoryOverhead"))?;
        let least_mb = size(format!("{role}.minMemoryOverhead"))?.unwrap_or(LEAST_OVERHEAD_MB);
        let key = format!("{role}.memoryOverheadFactor");
        let factor = self.get(&key).map_or(Ok(OVERHEAD_FACTOR), |text| {
            let factor = text.parse().ok().filter(|it| (0.0..1e3).contains(it));
            factor.ok_or_else(|| format!("spark.{key}: {text:?} is not a number such as 0.1"))
        })?;
        let stated = size(format!("{role}.memoryOverhead"))?.or(older);
        Ok(stated.unwrap_or(least_mb.max((factor * heap_mb as f64) as i64)))
    }

    /// A size that has no unit counts in `unit` bytes.
    fn megabytes(&self, key: &str, unit: i64) -> Result<Option<i64>, String> {
        let read = |text: &str| {
            let lower = text.to_lowercase();
            let digits = lower.trim_end_matches(char::is_alphabetic);
            let unit = match &lower[digits.len()..] {
                "" => unit,
                "b" => 1,
                "k" | "kb" => 1 << 10,
                "m" | "mb" => MB,
                "g" | "gb" => 1 << 30,
                "t" | "tb" => 1 << 40,
                _ => return None,
            };
            Some(digits.parse::<i64>().ok().filter(|&it| it >= 0)?.checked_mul(unit)? / MB)
        };
        let bad = |text| format!("spark.{key}: {text:?} is not a size such as 512m or 4g");
        self.get(key).map(|text| read(text).ok_or_else(|| bad(text))).transpose()
    }
}

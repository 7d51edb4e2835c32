//! A machine's own power meter: an hwmon chip, a Raspberry Pi 5's rails, or RAPL.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::files;
use crate::heat::named;

/// Chips that measure a supply, and ACPI's meter for a whole server.
const CHIPS: &[&str] = &["ina2", "power_meter"];
/// One owner's fit of a Pi 5's power at the wall to the sum of its rails.
const RAILS_FACTOR: f64 = 1.1451;
const RAILS_BASE_WATTS: f64 = 0.5879;

/// What RAPL's counters last showed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Meter(BTreeMap<PathBuf, u64>);

impl Meter {
    /// The power over the `seconds` since the last call, by the meter that covers most of the machine.
    pub fn watts(&mut self, root: &Path, seconds: f64) -> Option<f64> {
        let counted = self.rapl_joules(root).map(|joules| joules / seconds);
        chips_watts(root)
            .or_else(|| rails_watts(root))
            .or(counted)
            .filter(|it| (0.0..1e6).contains(it))
    }

    /// Cores are part of their package, and `psys` has all the rest, so only these two kinds are added.
    fn rapl_joules(&mut self, root: &Path) -> Option<f64> {
        let zones =
            named(root.join("sys/class/powercap"), "intel-rapl:", "name", &["package", "dram"]);
        let used = zones.filter_map(|zone| {
            let now: u64 = files::number(zone.join("energy_uj"))?;
            let range: u64 = files::number(zone.join("max_energy_range_uj"))?;
            let before = self.0.insert(zone, now)?;
            Some(
                now.checked_sub(before).unwrap_or(range.saturating_sub(before).saturating_add(now)),
            )
        });
        used.map(|microjoules| microjoules as f64 / 1e6).reduce(|a, b| a + b)
    }
}

fn chips_watts(root: &Path) -> Option<f64> {
    let readings = named(root.join("sys/class/hwmon"), "hwmon", "name", CHIPS).filter_map(|chip| {
        let files = ["power1_input", "power1_average", "device/power1_average"];
        files.into_iter().find_map(|file| files::number::<f64>(chip.join(file)))
    });
    readings.map(|microwatts| microwatts / 1e6).reduce(|a, b| a + b)
}

/// Its lines are such as `VDD_CORE_A current(7)=0.71A` and `VDD_CORE_V volt(15)=0.72V`.
fn rails_watts(root: &Path) -> Option<f64> {
    files::text(root.join("proc/device-tree/model"))
        .filter(|it| it.starts_with("Raspberry Pi 5"))?;
    let output = Command::new(root.join("usr/bin/vcgencmd")).arg("pmic_read_adc").output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let readings = BTreeMap::from_iter(text.lines().filter_map(|line| {
        let value = line.split_once('=')?.1.trim().trim_end_matches(['A', 'V']);
        Some((line.split_whitespace().next()?, value.parse::<f64>().ok()?))
    }));
    let rails = readings.iter().filter_map(|(name, amperes)| {
        Some(amperes * readings.get(format!("{}_V", name.strip_suffix("_A")?).as_str())?)
    });
    rails.reduce(|a, b| a + b).map(|watts| RAILS_FACTOR * watts + RAILS_BASE_WATTS)
}

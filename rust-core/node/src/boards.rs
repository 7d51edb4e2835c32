//! The built-in profiles, and the reading of an operator's own.

use std::path::Path;

use frugal_scheduler::energy::{Profile, Step};

use crate::cpuinfo::CpuInfo;
use crate::files;

/// The profiles that need no file.
pub const NAMES: [&str; 5] = ["odroid-hc2", "xeon-e5-2630", "pi-3", "pi-4", "pi-5"];
const LONGEST_FILE_BYTES: u64 = 64 << 10;

/// The part of the time that a lower frequency stretches. A Pi 4 loses 6% of its drive's speed at
/// 600 MHz; the shuffle's part is assumed.
const IO_PART: f64 = 0.04;
const SHUFFLE_PART: f64 = 0.6;

/// Megahertz, watts at the wall and the 7-zip score, from the sbc-bench project.
#[rustfmt::skip]
const ODROID_HC2: [(u32, f64, f64); 16] = [
    (500, 5.51, 3093.), (600, 5.72, 3660.), (700, 5.83, 4221.), (800, 6.14, 4765.),
    (900, 6.35, 5247.), (1000, 6.76, 5768.), (1100, 7.23, 6223.), (1200, 7.62, 6729.),
    (1300, 8.04, 7142.), (1400, 8.50, 7498.), (1500, 8.96, 7777.), (1600, 9.58, 8033.),
    (1700, 10.27, 8204.), (1800, 10.87, 8376.), (1900, 12.13, 8690.), (2000, 13.20, 8828.),
];
/// Megahertz, mean watts and the seconds for NAS EP, from the Batsim project. 2301 is the turbo.
#[rustfmt::skip]
const XEON_E5_2630: [(u32, f64, f64); 7] = [
    (1200, 125.9, 62.7), (1500, 135.4, 48.1), (1700, 143.0, 43.6), (1900, 151.3, 38.9),
    (2100, 160.5, 35.0), (2300, 171.0, 31.7), (2301, 190.7, 28.2),
];

/// A built-in profile by its name, or else the one in the file at that path.
pub fn read(name: &str) -> Result<Profile, String> {
    Ok(match name.to_lowercase().as_str() {
        "odroid-hc2" => curve(3.89, &ODROID_HC2),
        "xeon-e5-2630" => {
            curve(95.0, &XEON_E5_2630.map(|(mhz, watts, time)| (mhz, watts, 1.0 / time)))
        }
        "pi-3" => assumed((600, 1200), (1.4, 3.7), 1.0),
        "pi-4" => assumed((600, 1500), (2.7, 6.4), 1.0),
        "pi-5" => assumed((1500, 2400), (2.8, 9.7), 0.72 / 0.87),
        _ => from_file(name.as_ref()).map_err(|why| format!("the profile {name}: {why}"))?,
    })
}

/// The built-in profile of the machine under `root`, if there is one.
pub fn recognise(root: &Path) -> Option<Profile> {
    let info = CpuInfo::read(root);
    let has = |design: &str| info.cpus().any(|cpu| info.design(cpu).as_deref() == Some(design));
    let pis = [("Cortex-A53", "pi-3"), ("Cortex-A72", "pi-4"), ("Cortex-A76", "pi-5")];
    let pi = pis.into_iter().find(|(design, _)| info.is_raspberry_pi() && has(design));
    let odroid = (has("Cortex-A15") && has("Cortex-A7")).then_some("odroid-hc2");
    read(pi.map(|(_, name)| name).or(odroid)?).ok()
}

fn from_file(file: &Path) -> Result<Profile, String> {
    let neither = || format!("it is no readable file, and none of {}", NAMES.join(", "));
    if file.metadata().map_err(|_| neither())?.len() > LONGEST_FILE_BYTES {
        return Err(format!("it has over {LONGEST_FILE_BYTES} bytes"));
    }
    let text = files::text(file).ok_or_else(neither)?;
    let mut profile: Profile = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    profile.steps.sort_by_key(|step| step.mhz);
    profile.check().map(|()| profile)
}

/// From the watts and the speed at each frequency, slowest first.
fn curve(idle_watts: f64, rows: &[(u32, f64, f64)]) -> Profile {
    let (.., full_speed) = rows[rows.len() - 1];
    let steps = rows.iter().map(|&(mhz, watts, speed)| {
        let cpu = full_speed / speed;
        let [io, shuffle] = [IO_PART, SHUFFLE_PART].map(|part| 1.0 + part * (cpu - 1.0));
        Step { mhz, watts, cpu, io, shuffle }
    });
    Profile { version: Profile::VERSION, idle_watts, steps: steps.collect() }
}

/// Only a Pi's two ends have been measured. Between them, power above idle is taken to go with the
/// frequency and the square of the voltage, which at the lowest frequency is `least_volts` of its top.
fn assumed((lowest, highest): (u32, u32), (idle, loaded): (f64, f64), least_volts: f64) -> Profile {
    let rows = (lowest..=highest).step_by(100).map(|mhz| {
        let speed = f64::from(mhz) / f64::from(highest);
        let volts =
            1.0 - (1.0 - least_volts) * f64::from(highest - mhz) / f64::from(highest - lowest);
        (mhz, idle + (loaded - idle) * speed * volts * volts, speed)
    });
    curve(idle, &Vec::from_iter(rows))
}

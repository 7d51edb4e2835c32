//! The CPU's temperature, and whether something holds the CPU back.

use std::path::{Path, PathBuf};

use crate::files;

const THERMAL: &str = "sys/class/thermal";
const HWMON: &str = "sys/class/hwmon";

/// Words in the name of a sensor that is on the CPU, and not on a disk, a battery or the case.
const CPU_SENSORS: &[&str] = &["cpu", "soc", "core", "x86_pkg", "k10temp", "bcm2835"];
/// Words in the name of a cooling device that slows the CPU, and is not a fan.
const CPU_BRAKES: &[&str] = &["cpufreq", "processor", "powerclamp"];

/// Where a Raspberry Pi's firmware starts to slow the cores, which cpufreq does not show.
const PI_THROTTLES_AT_CELSIUS: f64 = 80.0;
/// The firmware's flags for the present: low voltage, capped, throttled, soft temperature limit.
const PI_THROTTLED_NOW: u32 = 0xf;

/// The hottest of the CPU's sensors.
pub fn celsius(root: &Path) -> Option<f64> {
    let zones = named(root.join(THERMAL), "thermal_zone", "type", CPU_SENSORS);
    let chips = named(root.join(HWMON), "hwmon", "name", CPU_SENSORS);
    zones
        .map(|zone| zone.join("temp"))
        .chain(chips.map(|chip| chip.join("temp1_input")))
        .filter_map(files::number::<i32>)
        .map(|thousandths| f64::from(thousandths) / 1000.0)
        .filter(|celsius| crate::post::CELSIUS.contains(celsius))
        .reduce(f64::max)
}

/// True if any sign says so, and unknown if there is none. `pi_celsius` is given on a Raspberry Pi.
pub fn throttled(root: &Path, pi_celsius: Option<f64>) -> Option<bool> {
    let brakes = named(root.join(THERMAL), "cooling_device", "type", CPU_BRAKES);
    let supplies = named(root.join(HWMON), "hwmon", "name", &["rpi_volt"]);
    let alarms = brakes
        .map(|brake| brake.join("cur_state"))
        .chain(supplies.map(|supply| supply.join("in0_lcrit_alarm")))
        .filter_map(files::number::<i64>)
        .map(|level| level > 0);
    alarms
        .chain(pi_flags(root).map(|flags| flags & PI_THROTTLED_NOW != 0))
        .chain(pi_celsius.map(|celsius| celsius >= PI_THROTTLES_AT_CELSIUS))
        .max()
}

fn pi_flags(root: &Path) -> Option<u32> {
    files::entries(root.join("sys/devices/platform"), "soc").find_map(|soc| {
        let firmware = soc.join(format!("{}:firmware", soc.file_name()?.to_str()?));
        u32::from_str_radix(&files::text(firmware.join("get_throttled"))?, 16).ok()
    })
}

/// The devices of a class whose file `label` holds one of `words`.
pub fn named(
    class: PathBuf,
    prefix: &str,
    label: &str,
    words: &[&str],
) -> impl Iterator<Item = PathBuf> {
    files::entries(class, prefix).filter(move |device| {
        let name = files::text(device.join(label)).unwrap_or_default();
        words.iter().any(|word| name.to_lowercase().contains(word))
    })
}

//! A node's facts on their way to the ResourceManager: [`Hardware`] as JSON.

use std::ops::RangeInclusive;

use frugal_scheduler::{Hardware, check_figure};
use thiserror::Error;

pub(crate) const CELSIUS: RangeInclusive<f64> = -60.0..=200.0;
/// A sensor wanders by less than this from one reading to the next.
const NOISE_CELSIUS: f64 = 3.0;

/// Why a post is not a machine's facts.
#[derive(Debug, Error)]
pub enum Unsound {
    /// It is not JSON of the right shape.
    #[error("{0}")]
    Shape(#[from] serde_json::Error),
    /// No machine has this figure.
    #[error("{0}")]
    Range(String),
}

/// The post that tells of `hardware`.
pub fn write(hardware: &Hardware) -> String {
    serde_json::to_string(hardware).expect("hardware is plain data")
}

/// Reads a post. Fields that it does not know are skipped, so that a later agent may add some.
pub fn read(post: &str) -> Result<Hardware, Unsound> {
    let hardware: Hardware = serde_json::from_str(post)?;
    for cores in &hardware.cores {
        let (count, threads) = (f64::from(cores.count), f64::from(cores.threads));
        check("count", Some(count), 1.0..=8192.0)?;
        check("threads", Some(threads), count..=8192.0)?;
        check("max_mhz", cores.max_mhz.map(f64::from), 1.0..=100_000.0)?;
    }
    check("cpu_quota", hardware.cpu_quota, 0.001..=1e9)?;
    check("memory_mb", hardware.memory_mb.map(|mb| mb as f64), 1.0..=1e9)?;
    check("link_mbit", hardware.link_mbit.map(f64::from), 1.0..=1e8)?;
    check("celsius", hardware.celsius, CELSIUS)?;
    if let Some(allowance) = hardware.allowance {
        check("allowance.memory_mb", Some(allowance.memory_mb as f64), 1.0..=1e9)?;
        check("allowance.vcores", Some(allowance.vcores as f64), 1.0..=1e9)?;
    }
    check("most_tasks", hardware.strain.map(|it| it.most_tasks.into()), 1.0..=1e9)?;
    Ok(hardware)
}

fn check(field: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), Unsound> {
    value.map_or(Ok(()), |value| check_figure(field, value, range).map_err(Unsound::Range))
}

/// Whether `found` differs enough from what was `posted` to be worth a new post.
pub fn is_news(posted: &Hardware, found: &Hardware) -> bool {
    let celsius = match (posted.celsius, found.celsius) {
        (Some(then), Some(now)) if (now - then).abs() < NOISE_CELSIUS => posted.celsius,
        _ => found.celsius,
    };
    *posted != Hardware { celsius, ..found.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_this_machine_posts_is_read_back() {
        let here = crate::probe("/".as_ref(), &["/".into()]);
        assert_eq!(read(&write(&here)).unwrap(), here);
    }

    #[test]
    fn a_later_agents_fields_are_skipped() {
        let found = read(r#"{"memory_mb": 512, "watts": 4}"#).unwrap();
        assert_eq!(found.memory_mb, Some(512));
    }

    #[test]
    fn a_refusal_names_the_cause() {
        for (post, cause) in [
            (r#"{"cpu_quota": -1}"#, "cpu_quota is -1"),
            (r#"{"cores": [{"count": 4, "threads": 2}]}"#, "threads is 2"),
            (r#"{"memory_mb": 0}"#, "memory_mb is 0"),
            (r#"{"disk": "tape"}"#, "unknown variant `tape`"),
            ("{", "EOF"),
        ] {
            let refusal = read(post).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
        }
    }

    #[test]
    fn a_wandering_sensor_is_no_news_but_a_new_quota_is() {
        let at = |celsius, quota| Hardware {
            celsius: Some(celsius),
            cpu_quota: Some(quota),
            ..Hardware::default()
        };
        assert!(!is_news(&at(50.0, 0.6), &at(52.0, 0.6)));
        assert!(is_news(&at(50.0, 0.6), &at(54.0, 0.6)));
        assert!(is_news(&at(50.0, 0.6), &at(50.0, 0.15)));
    }
}

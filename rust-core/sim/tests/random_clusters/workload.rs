//! Draws a busy cluster with the shipped settings: backlogs, streams and single jobs of a few users.

use fastrand::Rng;

use crate::common::{one_in, pick};

pub fn draw(rng: &mut Rng) -> String {
    let mut lines = vec!["set yarn.scheduler.capacity.root.default.user-limit-factor=1".to_owned()];
    for kind in 0..rng.u32(1..=2) {
        lines.push(format!(
            "node n{kind}x count={} memory={}G cores={} speed={}",
            rng.u32(2..=6),
            pick(rng, &[4, 8, 8, 16]),
            pick(rng, &[4, 8]),
            pick(rng, &[0.5, 1.0, 1.0, 2.0]),
        ));
    }
    let users = rng.u32(1..=3);
    for family in 0..rng.u32(1..=4) {
        lines.push(format!(
            "job j{family}x count={} every={}s at={}s am={}G user=u{}",
            pick(rng, &[1, 5, 10, 20]),
            pick(rng, &[0, 0, 5, 20, 60]),
            rng.u32(..60),
            pick(rng, &[1, 2, 2]),
            rng.u32(..users),
        ));
        let times = pick(rng, &["5s", "10s,12s", "20s,30s,40s", "60s"]);
        let (count, gb) = (pick(rng, &[1, 4, 10, 40, 100]), pick(rng, &[1, 1, 1, 2]));
        if one_in(rng, 5) {
            lines.push(format!("  executors {} memory={gb}G time={times}", count.min(6)));
            continue;
        }
        lines.push(format!("  maps {count} memory={gb}G time={times}"));
        if one_in(rng, 2) {
            let time = pick(rng, &["5s", "20s"]);
            lines.push(format!("  reduces {} time={time}", rng.u32(1..=4)));
        }
    }
    lines.join("\n")
}

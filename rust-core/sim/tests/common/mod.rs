//! Seeds for the randomised tests.

use std::env;
use std::panic::{self, RefUnwindSafe};

use fastrand::Rng;

/// Runs `test` for `FRUGAL_SEEDS` seeds, or `usual` of them, counting from `FRUGAL_SEED`.
pub fn for_each_seed(usual: u64, test: impl Fn(&mut Rng) + RefUnwindSafe) {
    let read = |name| Some(env::var(name).ok()?.parse::<u64>().expect(name));
    let first = read("FRUGAL_SEED");
    let count = read("FRUGAL_SEEDS").unwrap_or(first.map_or(usual, |_| 1));
    let fails = |&seed: &u64| {
        let failed = panic::catch_unwind(|| test(&mut Rng::with_seed(seed))).is_err();
        if failed {
            eprintln!("Repeat that with FRUGAL_SEED={seed}");
        }
        failed
    };
    let seeds = (first.unwrap_or(0)..).take(count as usize);
    let failed = Vec::from_iter(seeds.filter(fails));
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[below(rng, choices.len())].clone()
}

/// Unlike `Rng::usize`, it draws the same from a seed on a 32-bit machine.
pub fn below(rng: &mut Rng, limit: usize) -> usize {
    rng.u64(..limit as u64) as usize
}

pub fn one_in(rng: &mut Rng, chances: u32) -> bool {
    rng.u32(..chances) == 0
}

//! `frugal profile`: this machine's time and power at each frequency, for three reference workloads.

mod workloads;

use std::error::Error;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use clap::Args;
use frugal_node::boards;
use frugal_node::cpufreq::Cpufreq;
use frugal_node::meter::Meter;
use frugal_scheduler::energy::{self, Reference, Step};

use crate::terminal;

const MOST_STEPS: u32 = 16;
const SAMPLES: u32 = 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct Profile {
    /// The profile whose watts to use if there is no meter: a built-in name, or a file
    #[arg(long, value_name = "PROFILE")]
    like: Option<String>,
    /// A folder on the disk that containers use
    #[arg(long, value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// For how long each workload runs at each frequency
    #[arg(long, value_name = "MS", default_value_t = 3000, value_parser = clap::value_parser!(u64).range(1..=600_000))]
    each: u64,
    /// The folder that holds proc/ and sys/
    #[arg(long, value_name = "DIR", default_value = "/")]
    root: PathBuf,
}

impl Profile {
    pub fn report(&self) -> Result<String, Box<dyn Error>> {
        let file = self.folder.join("frugal-profile-ceilings.json");
        let mut cpufreq = Cpufreq::new(&self.root, &file);
        cpufreq.check()?;
        cpufreq.restore()?;
        ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        let profile = self.measure(&mut cpufreq);
        cpufreq.restore()?;
        Ok(terminal::json(&profile?)?)
    }

    fn measure(&self, cpufreq: &mut Cpufreq) -> Result<energy::Profile, Box<dyn Error>> {
        let like = self.like.as_deref().map(boards::read).transpose()?;
        let like = like.or_else(|| boards::recognise(&self.root));
        let unknown =
            || format!("there is no meter, so give --like one of {}", boards::NAMES.join(", "));
        let idle_watts =
            self.watts().or(like.as_ref().map(|it| it.idle_watts)).ok_or_else(unknown)?;

        let (lowest, found) = cpufreq.range_mhz().ok_or("this machine has no cpufreq")?;
        let stride =
            found.saturating_sub(lowest).div_ceil(MOST_STEPS - 1).max(1).next_multiple_of(100);
        let mut steps = Vec::new();
        let mut full_speed = None;
        for mhz in (lowest..=found).rev().step_by(stride as usize) {
            eprintln!("Profiling at {mhz} MHz");
            cpufreq.cap(mhz)?;
            let mut metered = None;
            let mut rates = [0.0; 3];
            for reference in Reference::ALL {
                let (rate, watts) = thread::scope(|scope| {
                    let watts = scope.spawn(|| self.watts());
                    (workloads::rate(reference, &self.folder, self.time()), watts.join())
                });
                rates[reference as usize] = rate?;
                metered = metered.or(watts.ok().flatten());
                if INTERRUPTED.load(Ordering::Relaxed) {
                    return Err("interrupted".into());
                }
            }
            let full = *full_speed.get_or_insert(rates);
            let [cpu, io, shuffle] = [0, 1, 2].map(|at| (full[at] / rates[at]).max(1.0));
            let watts = metered.or(like.as_ref().map(|it| it.at(mhz).watts)).ok_or_else(unknown)?;
            steps.insert(0, Step { mhz, watts: watts.max(idle_watts), cpu, io, shuffle });
        }
        Ok(energy::Profile { version: energy::Profile::VERSION, idle_watts, steps })
    }

    fn time(&self) -> Duration {
        Duration::from_millis(self.each)
    }

    /// The mean over the time of one workload.
    fn watts(&self) -> Option<f64> {
        let mut meter = Meter::default();
        meter.watts(&self.root, 1.0);
        let samples = (0..SAMPLES).map(|_| {
            let start = Instant::now();
            thread::sleep(self.time() / SAMPLES);
            meter.watts(&self.root, start.elapsed().as_secs_f64())
        });
        Some(samples.sum::<Option<f64>>()? / f64::from(SAMPLES))
    }
}

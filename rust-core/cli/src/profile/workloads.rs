//! The three reference workloads. Each repeats a small piece of work on every core.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::io::{self, Read, Seek, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use frugal_scheduler::energy::Reference;

const RECORDS: usize = 1 << 14;
const RECORD_BYTES: usize = 64;
/// A socket's buffer holds this much, so one thread can be both ends.
const SENT_BYTES: usize = 16 << 10;

type Record = [u8; RECORD_BYTES];

/// Pieces of work a second.
pub fn rate(reference: Reference, folder: &Path, time: Duration) -> io::Result<f64> {
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let workers =
            Vec::from_iter((0..cores).map(|_| scope.spawn(|| work(reference, folder, time))));
        workers.into_iter().map(|worker| worker.join().expect("a workload does not panic")).sum()
    })
}

fn work(reference: Reference, folder: &Path, time: Duration) -> io::Result<f64> {
    let records = Vec::from_iter((0..RECORDS).map(|nth| [digest(&nth) as u8; RECORD_BYTES]));
    let mut file = tempfile::tempfile_in(folder)?;
    let (mut sender, mut receiver) = UnixStream::pair()?;
    let (start, mut pieces) = (Instant::now(), 0.0);
    while pieces == 0.0 || start.elapsed() < time {
        file.rewind()?;
        match reference {
            Reference::Cpu => _ = black_box(digest(black_box(&records))),
            Reference::Io => {
                file.write_all(records.as_flattened())?;
                file.sync_data()?;
            }
            Reference::Shuffle => {
                let mut sorted: Vec<Record> = records.clone();
                sorted.sort_unstable();
                file.write_all(sorted.as_flattened())?;
                for part in sorted.as_flattened_mut().chunks_mut(SENT_BYTES) {
                    sender.write_all(part)?;
                    receiver.read_exact(part)?;
                }
            }
        }
        pieces += 1.0;
    }
    Ok(pieces / start.elapsed().as_secs_f64())
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

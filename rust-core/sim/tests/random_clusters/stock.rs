//! Never worse than stock: the same scenario under Frugal, and under stock admission and order.

use frugal_sim::{JobReport, JobState, Report, Scenario};

use crate::common::{for_each_seed, one_in};
use crate::draft::{Draft, parse};
use crate::shrink::shrink;
use crate::workload;

/// With these off, applications start within the ApplicationMasters' share, and nothing is lent.
const STOCK: &str = "set yarn.scheduler.frugal.disable=admission,lending,gangs,msjo,altruism,deadlines,elastic,failing-nodes";

#[test]
fn whatever_finishes_under_stock_admission_and_order_finishes() {
    for_each_seed(400, |rng| {
        let mut draft = Draft::new(rng);
        for _ in 0..draft.rng.u32(..4) {
            match draft.rng.u32(..6) {
                0 => draft.add_service(),
                1 => draft.add_labelled_job(),
                kind => draft.add_gang(kind == 2),
            }
        }
        if !one_in(draft.rng, 4) {
            draft.add_lasting_troubles();
        }
        let text = draft.lines.join("\n");
        parse(&text);
        if hang(&text).is_some() {
            let text = shrink(&text, |text| hang(text).is_some());
            panic!("\n{}", hang(&text).unwrap());
        }
    });
}

#[test]
fn the_mean_time_of_a_workload_is_no_worse_than_under_stock_admission_and_order() {
    for_each_seed(20, |rng| {
        let text = workload::draw(rng);
        let [own, stock] = [&text, &under_stock(&text)].map(|it| mean_time_s(&play(it).unwrap()));
        println!("{own:.1} s against {stock:.1} s: {:.3}", own / stock);
        assert!(own <= 1.05 * stock, "\n{text}");
    });
}

fn mean_time_s(report: &Report) -> f64 {
    let time_ms = |job: &JobReport| job.ended_ms.unwrap().0 - job.submitted_ms.unwrap().0;
    report.jobs.iter().map(time_ms).sum::<u64>() as f64 / 1000.0 / report.jobs.len() as f64
}

/// Both reports, if the jobs all finish under stock and not under Frugal, or an invariant breaks.
fn hang(text: &str) -> Option<String> {
    let all_finish = |report: &Report| {
        report.passed() && report.jobs.iter().all(|job| job.state == JobState::Finished)
    };
    let own = play(text).filter(|report| !all_finish(report))?;
    let stock = play(&under_stock(text)).filter(|report| all_finish(report) || !own.passed())?;
    Some(format!("{text}\n\n{own}\nUnder stock:\n{stock}"))
}

fn under_stock(text: &str) -> String {
    let others = text.lines().filter(|line| !line.contains(".ordering-policy="));
    let leaves = text.lines().filter_map(|line| line.split_once(".user-limit-factor="));
    let first_come = leaves.map(|(leaf, _)| format!("{leaf}.ordering-policy=fifo"));
    let lines = others.map(str::to_owned).chain(first_come).chain([STOCK.to_owned()]);
    Vec::from_iter(lines).join("\n")
}

/// Nothing, if shrinking has spoilt the text.
fn play(text: &str) -> Option<Report> {
    Some(frugal_sim::run_unaudited(&Scenario::parse("random", text).ok()?))
}

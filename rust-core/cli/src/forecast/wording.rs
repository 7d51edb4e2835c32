//! The sentences and cells that the summary and the page share.

use frugal_sim::forecast::{Comparison, Forecast, Layer, Memory};

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.1} s"),
        ..6000.0 => format!("{seconds:.0} s"),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

pub fn wait(seconds: Option<f64>) -> String {
    seconds.map_or("unknown".into(), self::seconds)
}

pub fn percent(part: f64) -> String {
    format!("{:.0}%", 100.0 * part.abs())
}

pub fn gb_hours(amount: f64) -> String {
    match amount {
        ..0.1 => format!("{:.0} GB-seconds", amount * 3600.0),
        ..100.0 => format!("{amount:.1} GB-hours"),
        _ => format!("{amount:.0} GB-hours"),
    }
}

pub fn change(gain: Option<f64>) -> String {
    match gain {
        Some(gain) if gain > 0.0 => format!("{} shorter", percent(gain)),
        Some(loss) => format!("{} longer", percent(loss)),
        None => "within the margin".into(),
    }
}

pub fn verdict(Forecast { all, scheduler, .. }: &Forecast) -> String {
    let (was, would_be) = (seconds(all.recorded.mean_s), seconds(all.frugal.mean_s));
    let finding = match all.gain {
        Some(_) => format!(
            "That is {} than the nearer of the record and the stock model",
            change(all.gain)
        ),
        None => "That is within the model's margin of error, so no change is claimed".into(),
    };
    format!(
        "The mean completion time was {was} under {scheduler}, and is {would_be} in a simulation \
         of Frugal. {finding}."
    )
}

pub fn accuracy(Forecast { all, scheduler, .. }: &Forecast) -> String {
    let Comparison { stock_model, model_error, margin, .. } = *all;
    format!(
        "A model of {scheduler} gives {} for the same jobs, {} {} the record. With the scatter of \
         single jobs, the margin of error is {}.",
        seconds(stock_model.mean_s),
        percent(model_error),
        if model_error < 0.0 { "below" } else { "above" },
        percent(margin),
    )
}

/// Each step's name, mean, change and basis.
pub fn layers(Forecast { all, layers, .. }: &Forecast) -> [[String; 4]; 5] {
    let row = |name: &str, layer: Option<Layer>, basis: &str| {
        let (mean, change) = match layer {
            Some(it) => (seconds(it.mean_s), change(it.gain)),
            None => ("-".into(), "some jobs do not end".into()),
        };
        [name.into(), mean, change, basis.into()]
    };
    [
        ["As it ran", &seconds(all.recorded.mean_s), "-", "recorded"].map(String::from),
        row("Stock scheduler, tuned", layers.tuned_stock, "modelled"),
        row("Frugal's scheduler", layers.scheduler, "simulated"),
        row("With the node agent", layers.scheduler_and_agent, "simulated"),
        ["With the job hook", "-", "no claim", "not modelled"].map(String::from),
    ]
}

pub fn memory(memory: &Memory) -> Vec<String> {
    let all = memory.all;
    let unused = match all.containers {
        0 => "The records do not show how much memory any container used.".into(),
        count => format!(
            "The {count} containers whose use is recorded held {}, and {} of that was above their \
             peaks. Only smaller requests would free it.",
            gb_hours(all.held_gb_hours),
            percent(all.unused_gb_hours / all.held_gb_hours.max(f64::MIN_POSITIVE)),
        ),
    };
    let (was, would_be) = (memory.early_reducers_gb_hours, memory.frugal_early_reducers_gb_hours);
    let early = (was + would_be > 0.0).then(|| {
        let (was, would_be) = (gb_hours(was), gb_hours(would_be));
        format!(
            "Reducers held {was} before their last map ended; under Frugal, simulated, {would_be}."
        )
    });
    [unused].into_iter().chain(early).collect()
}

/// What weakens this forecast in particular.
pub fn cautions(forecast: &Forecast) -> Vec<String> {
    let unmeasured = forecast.nodes.iter().filter(|it| it.tasks == 0).count();
    let counts = [
        (
            forecast.jobs_without_tasks,
            "Jobs with no record of their tasks, which keep their running times",
        ),
        (
            forecast.background_jobs,
            "Applications that had not ended or began earlier, played only as load",
        ),
        (unmeasured, "Nodes whose speed no task shows, taken to be like others of their size"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    counts.map(|(count, what)| format!("{what}: {count}.")).collect()
}

/// A line for each of the first few jobs that would not end under Frugal.
pub fn unfinished(Forecast { unfinished, .. }: &Forecast) -> Vec<String> {
    const SHOWN: usize = 10;
    let count = unfinished.len();
    let heading = format!("Jobs that do not end under Frugal, and are in no figure: {count}.");
    let jobs = unfinished.iter().take(SHOWN).map(|(id, why)| format!("{id}: {why}"));
    (count > 0).then_some(heading).into_iter().chain(jobs).collect()
}

//! Cuts a failing scenario down to what makes it fail.

/// The options that a line makes sense without.
const OPTIONS: [&str; 12] = [
    "tags=",
    "priority=",
    "heartbeat=",
    "runs=",
    "near=",
    "remote=",
    "rack=",
    "speed=",
    "cores=",
    "vcores=",
    "delay=",
    "attempts=",
];

pub fn shrink(text: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut text = text.to_owned();
    for cut in [without_line, without_line, without_option] {
        let mut nth = 0;
        while let Some(smaller) = cut(&text, nth) {
            match fails(&smaller) {
                true => text = smaller,
                false => nth += 1,
            }
        }
    }
    text
}

/// A job goes with its tasks. The first node and the queues stay, so that every job fits.
fn without_line(text: &str, nth: usize) -> Option<String> {
    let mut lines = Vec::from_iter(text.lines());
    let may_go = |&at: &usize| !lines[at].starts_with("node n0") && !lines[at].contains(".root.");
    let at = (0..lines.len()).rev().filter(may_go).nth(nth)?;
    let tasks = lines[at + 1..].iter().take_while(|it| it.starts_with(' ')).count();
    lines.drain(at..=at + if lines[at].starts_with("job") { tasks } else { 0 });
    Some(lines.join("\n"))
}

fn without_option(text: &str, nth: usize) -> Option<String> {
    let is_option = |&at: &usize| OPTIONS.iter().any(|it| text[at + 1..].starts_with(it));
    let from = text.match_indices(' ').map(|(at, _)| at).filter(is_option).nth(nth)?;
    let to = text[from + 1..].find([' ', '\n']).map_or(text.len(), |length| from + 1 + length);
    Some([&text[..from], &text[to..]].concat())
}

//! `${name}` in a value.

use std::env;

/// Hadoop throws when a value takes this many substitutions.
const MOST_SUBSTITUTIONS: usize = 20;

/// The name in the first `${name}` that has no space or other variable in it.
pub fn first(value: &str) -> Option<&str> {
    value.match_indices("${").find_map(|(at, _)| {
        let rest = &value[at + 2..];
        let end = rest.find(['}', ' ', '$'])?;
        (end > 0 && rest[end..].starts_with('}')).then(|| &rest[..end])
    })
}

/// Substitutes up to the first variable that nothing defines. None if they go round in a circle.
pub fn expand<'a>(value: &str, raw: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let mut expanded = value.to_owned();
    for _ in 0..MOST_SUBSTITUTIONS {
        let Some(name) = first(&expanded) else {
            return Some(expanded);
        };
        let meaning = name.strip_prefix("env.").and_then(environment);
        let Some(meaning) = meaning.or_else(|| raw(name).map(String::from)) else {
            return Some(expanded);
        };
        let reference = format!("${{{name}}}");
        if meaning.contains(&reference) {
            return Some(value.to_owned());
        }
        expanded = expanded.replacen(&reference, &meaning, 1);
    }
    None
}

/// `NAME`, `NAME-default` or `NAME:-default`, as in a shell.
fn environment(reference: &str) -> Option<String> {
    let Some((name, default)) = reference.split_once('-') else {
        return env::var(reference).ok();
    };
    let value = match name.strip_suffix(':') {
        Some(name) => env::var(name).ok().filter(|value| !value.is_empty()),
        None => env::var(name).ok(),
    };
    Some(value.unwrap_or(default.into()))
}

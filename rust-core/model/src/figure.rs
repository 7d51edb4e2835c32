//! The check of a number that a node or a job posts.

use std::ops::RangeInclusive;

/// Fails with the field's name unless the figure is one that a machine could have.
pub fn check_figure(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!(
            "{field} is {value}, which is not between {} and {}",
            range.start(),
            range.end()
        )),
    }
}

//! Times that cannot be right. A machine with no clock of its own starts in 1970.

use frugal_scheduler::Millis;

const YEAR_2000: Millis = Millis(946_684_800_000);
/// The most that a job may last, which is 115 days.
pub(super) const LONGEST: Millis = Millis(10_000_000_000);
pub(super) const UNSET: &str = "its time is of a clock that was not set, as in 1970";

/// Whether a moment is a date, and not a count from the start of a trace or of a machine.
pub(super) fn is_date(at: Millis) -> bool {
    at >= YEAR_2000
}

/// Whether a moment is no date, but would be one if it counted seconds.
pub(super) fn may_be_seconds(at: Millis) -> bool {
    !is_date(at) && is_date(at * 1000)
}

/// Whether a moment is no date, although another of the same trace is.
pub(super) fn is_unset(at: Millis, other: Millis) -> bool {
    !is_date(at) && is_date(other)
}

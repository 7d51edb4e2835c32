//! Place: where, and now or later?
//!
//! [`search`] finds the best node that has room, and [`delay`] weighs that against the nodes that
//! will have. A batch of tiny tasks is [packed](pack) instead.

mod delay;
pub(crate) mod pack;
mod search;

use super::crowd;
use super::filter::Filter;
use crate::hold::Hold;
use crate::view::{Offer, Request};

pub(crate) fn choose<'a>(filter: &Filter<'a>) -> Result<Offer<'a>, Hold> {
    match pack::seat(filter)?.or_else(|| search::as_planned(filter)) {
        Some(offer) => Ok(offer),
        None => delay::now_or_later(filter, search::best(filter)?),
    }
}

/// What a short task does to a crowd is part of its cost, and a batch crowds only itself.
pub(crate) fn minds_crowds(request: Request) -> bool {
    crowd::is_minded(request) && !delay::is_short(request) && pack::wave(request).is_none()
}

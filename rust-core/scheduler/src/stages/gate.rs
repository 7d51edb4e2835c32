//! Gate: is it worth starting now?
//!
//! A reducer cannot finish before the last map, so until then it only takes room from maps. It
//! waits while its job has a map to place. That cannot deadlock: maps never wait for reducers.

use super::Request;
use crate::wait::Wait;
use crate::workload::Role;

pub(crate) fn check(request: Request) -> Result<(), Wait> {
    match request.role() == Role::Reducer && request.app.wants(Role::Map) {
        true => Err(Wait::MapsFirst),
        false => Ok(()),
    }
}

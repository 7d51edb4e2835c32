//! Which nodes a gang gets. Its slowest peer sets its pace, so that one is made as fast as can be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use frugal_model::Resources;
use rustc_hash::FxHashSet;

use crate::ledger::{CLEARLY_FASTER, Container, Node, Placement};
use crate::stages::filter::{Filter, WhatIf};
use crate::view::scale::NEARLY;
use crate::view::timeline::Forecast;
use crate::view::{Members, TRIED, View, loans};

#[derive(Clone, Copy)]
pub(super) struct Seat<'a> {
    pub node: &'a Node,
    pub room: Resources,
    /// How many tasks share it.
    pub crowd: u32,
}

impl<'a> Seat<'a> {
    /// A node as it will be when only the containers that `stay` are left.
    pub fn future(view: View, node: &'a Node, stay: impl Fn(&Container) -> bool) -> Self {
        let staying = view.ledger.containers_on(node).filter(|it| stay(it));
        staying.fold(Self { node, room: node.capacity, crowd: 0 }, |seat, it| Self {
            node,
            room: seat.room - it.size,
            crowd: seat.crowd + u32::from(it.is_busy()),
        })
    }
}

/// The nodes that have room now.
pub(super) fn present<'a>(members: &[Members<'a>]) -> Vec<Seat<'a>> {
    let first = members[0].request;
    let (app, cluster) = (first.app, first.view.cluster());
    let compared = TRIED + app.hints.gang.unwrap_or(0) as usize;
    let with_room = members.iter().flat_map(|&Members { request, .. }| {
        let named = request.ask.places().flat_map(|place| cluster.at(place));
        let usable = cluster.with_room(request.partition, request.size());
        usable.filter(move |node| request.locality_at(node).is_some()).take(compared).chain(named)
    });
    let mut seen = FxHashSet::default();
    let nodes = first.reserved_nodes().chain(with_room).filter(|node| seen.insert(node.id));
    nodes
        .map(|node| Seat {
            node,
            room: node.available_to(app.id, first.key),
            crowd: node.load.tasks,
        })
        .collect()
}

/// The nodes that are `free` to reserve, soonest ready first.
pub(super) fn future<'a>(
    members: &[Members<'a>],
    free: impl Fn(&Node) -> bool,
    stay: impl Fn(&Container) -> bool,
) -> Vec<Seat<'a>> {
    let first = members[0].request;
    let forecast = Forecast::new(first);
    let nodes = first.view.cluster().nodes().filter(|node| free(node));
    let mut nodes =
        Vec::from_iter(nodes.map(|node| (loans::ready_ms(forecast, node, first.size()), node)));
    nodes.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    nodes.into_iter().map(|(_, node)| Seat::future(first.view, node, &stay)).collect()
}

/// A place for every member. Nodes that would only wait for the slowest peer are left to others, if
/// nodes like that peer's can take their part.
pub(super) fn seat(members: &[Members], mut seats: Vec<Seat>) -> Option<Vec<Placement>> {
    let best = fastest(members, seats.clone())?;
    seats.retain(|seat| seat.node.rating.cpu.one_task <= best.slowest_node * CLEARLY_FASTER);
    let alike = fastest(members, seats).filter(|alike| alike.pace >= NEARLY * best.pace);
    Some(alike.unwrap_or(best).placements)
}

struct Seating {
    placements: Vec<Placement>,
    /// The rate of the slowest peer.
    pace: f64,
    slowest_node: f64,
}

/// Gives each member in turn, the largest first, the seat where it runs fastest. That also evens
/// out the load. Earlier seats win ties.
fn fastest(members: &[Members], mut seats: Vec<Seat>) -> Option<Seating> {
    let mut members = members.to_vec();
    members.sort_by_key(|it| Reverse(it.request.size().0));
    let mut seating =
        Seating { placements: Vec::new(), pace: f64::INFINITY, slowest_node: f64::INFINITY };
    let rank =
        |at: usize, seat: &Seat| (seat.node.rating.cpu.appeal(seat.crowd).to_bits(), Reverse(at));
    for Members { request, count } in members {
        let mut ask = request.ask.clone();
        let filter = Filter::basic(request);
        let usable = seats.iter().enumerate().filter(|(_, it)| filter.ever(it.node).is_some());
        let mut line = BinaryHeap::from_iter(usable.map(|(at, seat)| rank(at, seat)));
        let goal = seating.placements.len() + count as usize;
        while seating.placements.len() < goal {
            let (_, Reverse(at)) = line.pop()?;
            let seat = &mut seats[at];
            let what_if = WhatIf { room: seat.room, tasks: seat.crowd, peers: &seating.placements };
            let is_possible = filter.check(seat.node, what_if).is_ok();
            let Some(locality) = ask.locality_at(seat.node).filter(|_| is_possible) else {
                continue;
            };
            ask.take(seat.node, locality);
            seat.room -= request.size();
            seat.crowd += 1;
            line.push(rank(at, seat));
            let speed = seat.node.rating.cpu;
            seating.pace = seating.pace.min(speed.rate(seat.crowd.into()));
            seating.slowest_node = seating.slowest_node.min(speed.one_task);
            seating.placements.push(Placement {
                key: request.key,
                node: seat.node.id,
                locality,
                loan: false,
            });
        }
    }
    Some(seating)
}

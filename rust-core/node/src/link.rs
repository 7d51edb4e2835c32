//! The speed of the network.

use std::path::Path;

use crate::files;

/// Only an interface with a device counts: a bridge or a container's `veth` makes its speed up.
pub fn fastest_mbit(root: &Path) -> Option<u32> {
    files::entries(root.join("sys/class/net"), "")
        .filter(|interface| interface.join("device").exists())
        .filter(|interface| files::text(interface.join("operstate")).as_deref() == Some("up"))
        .filter_map(|interface| mbit(&interface))
        .max()
}

fn mbit(interface: &Path) -> Option<u32> {
    // Drivers write "unknown" as -1, which old kernels print without its sign, in 16 or 32 bits.
    let known = |mbit: &u32| ![0, u16::MAX.into(), u32::MAX].contains(mbit);
    let link = files::number(interface.join("speed")).filter(known)?;
    // A gigabit adapter on USB 2, as in a Pi 3B+, is no faster than its bus.
    let bus = files::number(interface.join("device/../speed")).filter(known);
    Some(bus.map_or(link, |bus| link.min(bus)))
}

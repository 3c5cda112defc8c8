//! From a list of units to a world that answers queries, and what that world keeps on the heap.

use crate::clock::timed;
use crate::failure::Result;
use crate::heap::weighed;
use crate::prop_colliders;
use crate::report::Row;
use crate::scene::Scene;

const ROUNDS: usize = 5;

pub fn rows(scene: &Scene) -> Result<Vec<Row>> {
    let (mut our_times, mut peer_times) = (Vec::new(), Vec::new());
    let (mut our_bytes, mut peer_bytes) = (0.0, 0.0);
    for _ in 0..ROUNDS {
        let ((server, seconds), bytes) = weighed(|| timed(|| scene.server()));
        let (world, set) = server?;
        our_times.push(seconds);
        our_bytes = bytes;

        let ((physics, seconds), bytes) = weighed(|| {
            timed(|| {
                let mut physics = prop_colliders::world_of(scene);
                physics.step();
                physics
            })
        });
        peer_times.push(seconds);
        peer_bytes = bytes;

        let (ours, peer) = (world.units(set)?.unit_count() as usize, physics.colliders.len());
        if ours != peer {
            return Err(format!("we loaded {ours} units, and Rapier {peer}").into());
        }
    }
    let units = scene.units.len() as f64;
    Ok(vec![
        Row::time("load", &our_times).beside(&peer_times).of("From a list of units to ready"),
        Row::size("memory", "bytes/unit", our_bytes / units, peer_bytes / units)
            .of("The heap of a dedicated server"),
    ])
}

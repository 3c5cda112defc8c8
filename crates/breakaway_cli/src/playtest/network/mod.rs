//! Unreliable messages between the authority and each client, over UDP or in memory.

mod interface;
mod simulated;
mod udp;

use breakaway_testkit::{Link, LinkConditions};
use fastrand::Rng;

use super::options::Options;
use crate::outcome::Failure;
pub use interface::{Channel, Network};

pub fn open(options: &Options, mut rng: Rng) -> Result<Box<dyn Network>, Failure> {
    let (clients, conditions) = (usize::from(options.clients), options.link());
    Ok(if options.simulated {
        Box::new(simulated::Simulated::new((0..clients).map(|_| links(conditions, &mut rng))))
    } else {
        let network = udp::Udp::new((0..clients).map(|_| links(conditions, &mut rng)));
        Box::new(network.map_err(udp::cannot_bind)?)
    })
}

/// Up and down.
fn links<Up: Clone>(conditions: LinkConditions, rng: &mut Rng) -> (Link<Up>, Link) {
    (Link::new(conditions, rng.u64(..)), Link::new(conditions, rng.u64(..)))
}

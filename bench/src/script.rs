//! What both replication sides are asked to do, and what they answer.
//!
//! The bevy_replicon side is another program, which reads a [`Script`] and prints an [`Outcome`].

use serde::{Deserialize, Serialize};

/// A server has some units broken, its last client joins, and it runs idle and then busy.
#[derive(Serialize, Deserialize)]
pub struct Script {
    pub units: u32,
    pub clients: u32,
    pub broken_at_first: Vec<u32>,
    pub idle_ticks: u32,
    pub busy_ticks: Vec<BusyTick>,
}

#[derive(Serialize, Deserialize)]
pub struct BusyTick {
    pub breaks: Vec<u32>,
    pub respawns: Vec<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The server's seconds in each tick.
    pub idle: Vec<f64>,
    pub busy: Vec<f64>,
    /// All that was sent to the last client until it had caught up.
    pub join_bytes: usize,
    /// For each client, the last included: the units that it ends up holding broken, in order.
    pub broken_on_clients: Vec<Vec<u32>>,
}

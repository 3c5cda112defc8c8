//! An authority and its clients in one thread, over bad links and under the checkers.

mod faults;
mod node;
mod state;
mod stepping;

pub use state::Cluster;

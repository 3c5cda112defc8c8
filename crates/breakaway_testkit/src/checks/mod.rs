//! The checkers. They read the core's public API and the first five bytes of its datagrams.
//!
//! A [`WorldChecker`] holds one world to its own events. What it sees of the authority becomes a
//! [`History`], in which every datagram is dated, and a [`Follower`] holds a client to that.

mod budget;
mod claims;
mod drawing;
mod following;
mod history;
mod set_view;
mod world;

pub(crate) use budget::Meter;
pub(crate) use claims::Ledger;
pub(crate) use following::Follower;
pub(crate) use history::{History, Moment};
pub(crate) use set_view::max_level;
pub use world::WorldChecker;

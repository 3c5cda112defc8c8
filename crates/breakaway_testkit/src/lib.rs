//! A bad network, an in-memory cluster and invariant checkers for testing games that use Breakaway.

mod link;
pub mod scenes;

pub use link::{Link, LinkConditions, LinkStats};

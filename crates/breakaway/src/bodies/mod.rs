//! Moving bodies: their paths, what they do to units, and what is remembered of them.

mod body;
mod client_path;
mod passing;
mod replay;
mod set_index;
mod standing_bounds;
mod verdict;

pub(crate) use body::legs;
pub use body::{Body, Step};
pub use client_path::ClientBody;
pub(crate) use client_path::ClientPath;
pub(crate) use passing::Passings;
pub(crate) use replay::ReplayLog;
pub(crate) use set_index::SetIndex;
pub(crate) use standing_bounds::StandingBounds;
pub use verdict::{BodyHit, Outcome, Sweep};

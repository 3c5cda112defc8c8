//! The game's own traffic, beside the library's datagrams.

use serde::{Deserialize, Serialize};

use super::stage::Target;

/// What a client tells the authority, unreliably.
#[derive(Serialize, Deserialize)]
pub struct Input {
    /// So that a late one can be dropped.
    pub tick: u64,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    /// The latest shot is repeated for a while, in place of acknowledgements.
    pub shot: Option<Shot>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Shot {
    /// When it was fired, which tells it from the one before.
    pub tick: u64,
    pub target: Target,
    pub kind: String,
    pub strength: f32,
    pub point: [f32; 3],
    pub direction: [f32; 3],
}

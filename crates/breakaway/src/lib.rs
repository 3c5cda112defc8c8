//! Breakable props for multiplayer games, with no engine attached.

#![forbid(unsafe_code)]

mod definition;
mod geometry;
mod ids;
pub mod limits;
mod space;
mod units;

pub use definition::{BreakThreshold, Collision, Definition, InvalidField, Piece, Stage, Unit};
pub use ids::{BodyId, ClientId, MeshId, Peer, Primitive, SetId, UnitPart};
pub use space::{Aabb, Placement, Pose, Shape};
pub use units::{HitEffect, HitResponse};

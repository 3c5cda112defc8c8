//! Levels, predictions and generations. Nothing here knows geometry.

mod hit_response;

pub use hit_response::{HitEffect, HitResponse};

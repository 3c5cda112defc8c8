//! Whether the game is still on.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// On the round's entity, once the game is over.
#[derive(Component, Serialize, Deserialize)]
pub struct TimeUp;

/// A run condition.
pub fn is_playing(over: Query<(), With<TimeUp>>) -> bool {
    over.is_empty()
}

//! The components that say how a body breaks things.
//!
//! | body | mark it with | who breaks |
//! | --- | --- | --- |
//! | a player's car, where it is simulated | [`ContactBody`] | a client predicts and claims; the authority confirms |
//! | the authority's copy of a car that a client simulates | [`DrivenBy`] | that client's claims |
//! | a crate or any other dynamic body | nothing | the authority's any-body check |
//! | a kinematic walker | [`Character`] | the authority's any-body check |

mod driven;
mod markers;
mod scripted;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

#[cfg(feature = "avian")]
pub(crate) use driven::{report_client_body, report_scripted};
pub use markers::{Character, ContactBody, DrivenBy, Instigator};
pub use scripted::ScriptedBody;
pub(crate) use scripted::ScriptedPaths;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ScriptedPaths>().add_observer(driven::forget);
}

pub(crate) fn follow() -> ScheduleConfigs<ScheduleSystem> {
    (scripted::sweep, driven::report_scripted).chain()
}

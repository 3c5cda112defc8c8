//! The game's own networking. Breaks are not here: the plugin carries those.
//!
//! The authority replicates the newest pose of every body, and clients play those back.

mod relay;
mod track;
mod transport;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_replicon::prelude::*;

pub use relay::Relay;
pub use track::{MOST_POSES, TimedPose, Track};
pub use transport::{connect, listen};

use crate::cli::is_authority;

pub fn plugin(app: &mut App) {
    app.replicate::<TimedPose>()
        .add_plugins(relay::plugin)
        .add_systems(Update, take_poses.run_if(not(is_authority)))
        .add_systems(FixedUpdate, track::follow)
        .add_systems(FixedLast, publish_poses.run_if(is_authority));
}

/// This client's connection; none on the authority.
#[derive(Resource)]
pub struct LocalId(pub Option<u64>);

fn publish_poses(
    mut bodies: Query<(&mut TimedPose, &Position, &Rotation), Without<Sleeping>>,
    time: Res<Time>,
) {
    for (mut pose, position, rotation) in &mut bodies {
        *pose = TimedPose::new(time.elapsed_secs_f64(), position.0, rotation.0);
    }
}

fn take_poses(mut bodies: Query<(&TimedPose, &mut Track)>) {
    for (pose, mut track) in &mut bodies {
        track.push(*pose);
    }
}

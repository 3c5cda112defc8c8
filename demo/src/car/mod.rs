//! The car that this peer drives, by keys or by autopilot.

mod autopilot;
mod handling;
#[cfg(test)]
mod handling_tests;

use avian3d::prelude::*;
use bevy::prelude::*;

pub use handling::{Controls, RIDE_HEIGHT, WHEELS, body, chassis};

use crate::cli::Options;
use crate::clock::is_playing;
use crate::venue::Venue;

pub fn plugin(app: &mut App) {
    if app.world().resource::<Options>().autopilot {
        app.add_systems(FixedPreUpdate, autopilot::steer.run_if(is_playing));
    }
    app.add_systems(FixedUpdate, (hold.run_if(not(is_playing)), recover, handling::drive).chain());
}

/// Brings the car to a halt when the game ends.
fn hold(car: Single<(&mut Controls, &mut LinearVelocity)>) {
    let (mut controls, mut velocity) = car.into_inner();
    *controls = Controls::default();
    (velocity.x, velocity.z) = (0.0, 0.0);
}

fn recover(
    car: Single<(
        &mut Controls,
        &mut Position,
        &mut Rotation,
        &mut LinearVelocity,
        &mut AngularVelocity,
    )>,
    venue: Res<Venue>,
) {
    let (mut controls, mut position, mut rotation, mut velocity, mut spin) = car.into_inner();
    let is_lost = position.y < venue.ground_height - 5.0 || !venue.area.contains(position.xz());
    if std::mem::take(&mut controls.recover) || is_lost {
        let from = position.xz().clamp(venue.area.min + 5.0, venue.area.max - 5.0);
        let heading = (rotation.0 * Vec3::NEG_Z).xz().normalize_or(Vec2::Y);
        let place = venue.back_on_the_road(from, heading);
        position.0 = place.translation + Vec3::Y * (RIDE_HEIGHT + 0.3);
        (rotation.0, velocity.0, spin.0) = (place.rotation, Vec3::ZERO, Vec3::ZERO);
    }
}

//! A chase camera that swings behind the car, widens with speed, and stays out of walls.

use avian3d::prelude::*;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;

use super::sky::HORIZON;
use crate::car::Controls;
use crate::cli::Options;
use crate::venue::{Terrain, Venue};

/// From the point that it looks at, just over the car, in the frame of its heading.
const BOOM: Vec3 = Vec3::new(0.0, 2.7, 8.6);
const FOCUS_HEIGHT: f32 = 1.3;

#[derive(Component)]
pub struct Chase {
    heading: Quat,
    /// The share of the boom that walls leave free.
    reach: f32,
    speed: f32,
}

pub fn spawn(mut commands: Commands, venue: Res<Venue>, options: Res<Options>) {
    let haze = DistanceFog {
        color: HORIZON,
        falloff: FogFalloff::Linear { start: 70.0, end: 620.0 },
        ..default()
    };
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        haze,
        if options.plain { Msaa::Off } else { Msaa::Sample4 },
        venue.start * Transform::from_translation(BOOM),
        Chase { heading: venue.start.rotation, reach: 1.0, speed: 0.0 },
    ));
}

pub fn chase(
    camera: Single<(&mut Transform, &mut Projection, &mut Chase), Without<Controls>>,
    car: Single<(&Transform, &LinearVelocity), With<Controls>>,
    terrain: Query<(), With<Terrain>>,
    space: SpatialQuery,
    options: Res<Options>,
    time: Res<Time>,
) {
    let (mut camera, mut projection, mut chase) = camera.into_inner();
    let (car, velocity) = *car;
    // Part of the way towards where the car is going, so that a drift shows its flank.
    let going = velocity.0 * if velocity.dot(*car.forward()) > 0.0 { 0.04 } else { 0.0 };
    if let Ok(ahead) = Dir3::new((*car.forward() + going).with_y(0.0)) {
        let heading = Transform::default().looking_to(ahead, Vec3::Y).rotation;
        chase.heading.smooth_nudge(&heading, 4.5, time.delta_secs());
    }
    chase.speed.smooth_nudge(&velocity.length(), 2.0, time.delta_secs());

    let focus = car.translation + Vec3::Y * FOCUS_HEIGHT;
    let around = chase.heading * Quat::from_rotation_y(f32::from(options.view).to_radians());
    let (boom, length) = (around * Dir3::new_unchecked(BOOM.normalize()), BOOM.length());
    let is_terrain = |entity| terrain.contains(entity);
    let wall = space.cast_ray_predicate(focus, boom, length, true, &default(), &is_terrain);
    let free = wall.map_or(1.0, |hit| ((hit.distance - 0.6) / length).max(0.1));
    chase.reach.smooth_nudge(&free, 3.0, time.delta_secs());
    chase.reach = chase.reach.min(free);

    let eye = (focus + boom * length * chase.reach).with_y(focus.y + BOOM.y);
    let ahead = focus + chase.heading * Vec3::NEG_Z * 1.5 + around * Vec3::NEG_Z * 2.5;
    *camera = Transform::from_translation(eye).looking_at(ahead, Vec3::Y);
    if let Projection::Perspective(lens) = &mut *projection {
        lens.fov = (50.0 + chase.speed * 0.4).to_radians();
    }
}

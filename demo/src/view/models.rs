//! What cars, crates and the walker look like.

use std::f32::consts::FRAC_PI_2;

use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::paint::{Matt, Painter, rgb};
use crate::car::{RIDE_HEIGHT, WHEELS};
use crate::loose::{CRATE_SIZE, Loose};
use crate::players::Player;
use crate::venue::Venue;

const WHEEL_RADIUS: f32 = 0.42;
const WHITE: Color = rgb(0xf7f3e8);
const DARK: Color = rgb(0x2e3340);
const CHROME: Color = rgb(0xcfd6dc);
const GLASS: Color = rgb(0x3d5a78);

/// The colour of a player's car.
pub fn player_color(number: u32) -> Color {
    let colors = [0xe8483a, 0x2f8fe0, 0xf7c331, 0x9a62d6, 0x24b59c, 0xf27fb0];
    rgb(colors[number as usize % colors.len()])
}

#[derive(Component)]
pub struct Wheel {
    anchor: Vec3,
    rolled: f32,
    steered: f32,
}

/// A limb of the walker, which swings this way or the other.
#[derive(Component)]
pub struct Limb(f32);

#[derive(SystemParam)]
pub struct Studio<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    matt: Res<'w, Matt>,
}

impl Studio<'_> {
    fn draw(
        &mut self,
        paint: impl FnOnce(&mut Painter),
    ) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let mut painter = Painter::default();
        paint(&mut painter);
        (Mesh3d(self.meshes.add(painter.finish())), MeshMaterial3d(self.matt.0.clone()))
    }
}

pub fn dress_cars(
    mut commands: Commands,
    cars: Query<(Entity, &Player), Added<RigidBody>>,
    mut studio: Studio,
) {
    for (car, player) in &cars {
        let body = studio.draw(|painter| paint_car(painter, player_color(player.number)));
        commands.entity(car).insert(body);
        let tyre = studio.draw(paint_wheel);
        for anchor in WHEELS {
            let (rolled, steered) = (0.0, 0.0);
            commands.spawn((Wheel { anchor, rolled, steered }, tyre.clone(), ChildOf(car)));
        }
    }
}

fn paint_car(painter: &mut Painter, color: Color) {
    let body = [[-1.95, -0.42], [1.95, -0.42], [2.0, 0.05], [1.75, 0.24], [-1.8, 0.3], [-2.0, 0.1]];
    painter.profile(color, 1.76, &body);
    painter.profile(GLASS, 1.5, &[[-1.55, 0.25], [0.85, 0.25], [0.35, 0.85], [-1.2, 0.85]]);
    painter.profile(WHITE, 1.58, &[[-1.3, 0.85], [0.42, 0.85], [0.3, 0.95], [-1.2, 0.95]]);
    painter.profile(color, 1.54, &[[-0.55, 0.25], [-0.38, 0.25], [-0.38, 0.85], [-0.55, 0.85]]);
    painter.profile(
        WHITE,
        0.4,
        &[[-2.01, 0.0], [2.01, 0.0], [2.01, 0.06], [1.76, 0.25], [-1.81, 0.31], [-2.01, 0.11]],
    );
    for side in [-1.0, 1.0] {
        painter.block(CHROME, [1.86, 0.18, 0.24], [0.0, -0.32, side * 1.95]);
        painter.block(rgb(0xfff3c0), [0.34, 0.18, 0.1], [side * 0.6, -0.05, -1.97]);
        painter.block(rgb(0xffa63d), [0.34, 0.15, 0.1], [side * 0.62, -0.02, 1.97]);
        painter.block(color, [0.16, 0.12, 0.08], [side * 0.87, 0.38, -0.6]);
    }
    // The gun on the bonnet.
    painter.block(DARK, [0.26, 0.16, 0.4], [0.0, 0.33, -1.25]);
    painter.block(DARK, [0.09, 0.09, 0.7], [0.0, 0.35, -1.7]);
}

fn paint_wheel(painter: &mut Painter) {
    let on_axle = Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let disc = |radius, width, sides| Cylinder::new(radius, width).mesh().resolution(sides);
    painter.shape(DARK, disc(WHEEL_RADIUS, 0.32, 12), on_axle);
    painter.shape(CHROME, disc(0.23, 0.35, 5), on_axle);
}

/// Works from the car's motion alone, so other players' wheels turn too.
pub fn turn_wheels(
    mut wheels: Query<(&mut Wheel, &mut Transform, &ChildOf)>,
    cars: Query<(&Transform, &LinearVelocity, &AngularVelocity), Without<Wheel>>,
    venue: Res<Venue>,
    time: Res<Time>,
) {
    for (mut wheel, mut transform, child_of) in &mut wheels {
        let Ok((car, velocity, spin)) = cars.get(child_of.parent()) else {
            continue;
        };
        let speed = velocity.dot(*car.forward());
        wheel.rolled =
            (wheel.rolled - speed * time.delta_secs() / WHEEL_RADIUS) % (4.0 * FRAC_PI_2);
        if wheel.anchor.z < 0.0 && speed.abs() > 0.5 {
            let angle = (spin.y * 4.0 / speed).clamp(-0.55, 0.55);
            wheel.steered.smooth_nudge(&angle, 12.0, time.delta_secs());
        }
        let height = (*car * wheel.anchor).y - venue.ground_height;
        let drop = height.clamp(RIDE_HEIGHT - 0.15, RIDE_HEIGHT + 0.12) - WHEEL_RADIUS - 0.03;
        transform.translation = wheel.anchor - Vec3::Y * drop;
        transform.rotation =
            Quat::from_rotation_y(wheel.steered) * Quat::from_rotation_x(wheel.rolled);
    }
}

pub fn dress_loose(
    mut commands: Commands,
    bodies: Query<(Entity, &Loose), Added<RigidBody>>,
    mut studio: Studio,
) {
    for (body, loose) in &bodies {
        if *loose == Loose::Crate {
            commands.entity(body).insert(studio.draw(paint_crate));
            continue;
        }
        commands.entity(body).insert(studio.draw(paint_robot));
        let limb = studio.draw(|painter| painter.block(DARK, [0.17, 0.62, 0.2], [0.0, -0.29, 0.0]));
        for (x, y, swing) in
            [(-0.15, -0.3, 1.0), (0.15, -0.3, -1.0), (-0.4, 0.3, -1.0), (0.4, 0.3, 1.0)]
        {
            commands.spawn((
                Limb(swing),
                limb.clone(),
                Transform::from_xyz(x, y, 0.0),
                ChildOf(body),
            ));
        }
    }
}

/// Painted, unlike the town's crates, because these slide and do not break.
fn paint_crate(painter: &mut Painter) {
    let size = CRATE_SIZE;
    painter.block(rgb(0x3f8fd0), [size - 0.06; 3], [0.0; 3]);
    let edge = (size - 0.14) * 0.5;
    for (a, b) in [(-edge, -edge), (-edge, edge), (edge, -edge), (edge, edge)] {
        painter.block(WHITE, [size, 0.14, 0.14], [0.0, a, b]);
        painter.block(WHITE, [0.14, size, 0.14], [a, 0.0, b]);
        painter.block(WHITE, [0.14, 0.14, size], [a, b, 0.0]);
    }
}

fn paint_robot(painter: &mut Painter) {
    painter.block(rgb(0xf58a2e), [0.6, 0.7, 0.42], [0.0, 0.03, 0.0]);
    painter.block(WHITE, [0.5, 0.42, 0.46], [0.0, 0.64, 0.0]);
    painter.block(GLASS, [0.38, 0.14, 0.04], [0.0, 0.67, -0.23]);
    painter.block(DARK, [0.04, 0.22, 0.04], [0.0, 0.95, 0.0]);
    painter.block(rgb(0xe8483a), [0.11; 3], [0.0, 1.08, 0.0]);
}

pub fn swing_limbs(
    mut limbs: Query<(&Limb, &mut Transform, &ChildOf)>,
    bodies: Query<&LinearVelocity>,
    time: Res<Time>,
) {
    for (limb, mut transform, child_of) in &mut limbs {
        let speed = bodies.get(child_of.parent()).map_or(0.0, |v| v.length());
        let swing = (time.elapsed_secs_wrapped() * 11.0).sin() * (speed * 0.25).min(0.9);
        transform.rotation = Quat::from_rotation_x(swing * limb.0);
    }
}

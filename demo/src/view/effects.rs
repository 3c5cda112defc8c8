//! Tracers and fireballs.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::paint::rgb;
use crate::weapons::{BLAST_RADIUS, Shot, Weapon};

#[derive(Resource)]
pub struct Kit {
    ball: Handle<Mesh>,
    /// From the hottest to smoke.
    colors: [Handle<StandardMaterial>; 4],
}

impl FromWorld for Kit {
    fn from_world(world: &mut World) -> Self {
        let glowing = |color| StandardMaterial { base_color: rgb(color), unlit: true, ..default() };
        Self {
            colors: [0xfff3b0, 0xffc23d, 0xff7a2e, 0xe9e4dc].map(|c| world.add_asset(glowing(c))),
            ball: world.add_asset(Sphere::new(1.0).mesh().uv(7, 5)),
        }
    }
}

/// Something that drifts, swells and shrinks away.
#[derive(Component)]
pub struct Puff {
    velocity: Vec3,
    size: Vec3,
    age: f32,
    life: f32,
}

pub fn show_shots(
    mut commands: Commands,
    mut shots: MessageReader<Shot>,
    kit: Res<Kit>,
    mut rng: Local<fastrand::Rng>,
) {
    let mut spawn = |color: usize, place: Transform, velocity, life| {
        let (size, age) = (place.scale, 0.0);
        commands.spawn((
            Puff { velocity, size, age, life },
            place,
            Mesh3d(kit.ball.clone()),
            MeshMaterial3d(kit.colors[color].clone()),
            NotShadowCaster,
        ));
    };
    for shot in shots.read() {
        let (from, to) = (Vec3::from(shot.from), Vec3::from(shot.to));
        let ball = |at, radius| Transform::from_translation(at).with_scale(Vec3::splat(radius));
        match shot.weapon {
            Weapon::Gun => {
                let streak = Transform::from_translation(from.midpoint(to)).looking_at(to, Vec3::Y);
                let size = Vec3::new(0.07, 0.07, from.distance(to) * 0.5);
                spawn(1, streak.with_scale(size), Vec3::ZERO, 0.09);
                spawn(0, ball(to, 0.4), Vec3::Y, 0.18);
            }
            Weapon::Blast => {
                for puff in 0..24 {
                    let out = Vec3::new(rng.f32() - 0.5, rng.f32() * 0.5, rng.f32() - 0.5);
                    let heat = puff % 4;
                    let velocity =
                        out.normalize_or_zero() * BLAST_RADIUS * (1.0 + heat as f32) * 0.7;
                    let life = 0.3 + heat as f32 * 0.13 + rng.f32() * 0.15;
                    spawn(heat, ball(to, 1.7 - heat as f32 * 0.3), velocity, life);
                }
            }
        }
    }
}

pub fn fade(
    mut commands: Commands,
    mut puffs: Query<(Entity, &mut Puff, &mut Transform)>,
    time: Res<Time>,
) {
    for (entity, mut puff, mut transform) in &mut puffs {
        puff.age += time.delta_secs();
        puff.velocity.smooth_nudge(&(Vec3::Y * 2.0), 5.0, time.delta_secs());
        transform.translation += puff.velocity * time.delta_secs();
        let share = puff.age / puff.life;
        transform.scale = puff.size * (1.0 - share * share);
        if share >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}

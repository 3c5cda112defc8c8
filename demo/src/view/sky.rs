//! The sun, and a dome with clouds that stays around the camera.

use std::f32::consts::TAU;

use bevy::light::{CascadeShadowConfigBuilder, NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;

use super::paint::{Painter, rgb};
use crate::cli::Options;

/// The haze that the ground fades into.
pub const HORIZON: Color = rgb(0xdcecf2);
const ZENITH: Color = rgb(0x4f9fe6);
/// The dome's radius, inside the camera's far plane.
const RADIUS: f32 = 900.0;
const TO_SUN: Vec3 = Vec3::new(-0.62, 0.68, 0.39);

#[derive(Component)]
pub struct Sky;

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    options: Res<Options>,
) {
    // Sun and sky add up to about white on a lit face, so colours need no tone mapping.
    commands.insert_resource(GlobalAmbientLight {
        color: rgb(0xdbe6ff),
        brightness: 900.0,
        ..default()
    });
    let sun = DirectionalLight {
        color: rgb(0xfff0d2),
        illuminance: 2250.0,
        shadow_maps_enabled: !options.plain,
        ..default()
    };
    let cascades = CascadeShadowConfigBuilder {
        num_cascades: 2,
        first_cascade_far_bound: 28.0,
        maximum_distance: 120.0,
        ..default()
    };
    let from_sun = Transform::default().looking_to(-TO_SUN, Vec3::Y);
    commands.spawn((sun, cascades.build(), from_sun));

    let mut painter = Painter::default();
    paint_dome(&mut painter);
    paint_clouds(&mut painter);
    let disc = Transform::from_translation(TO_SUN * RADIUS * 0.9);
    painter.shape(rgb(0xfffbe0), Sphere::new(30.0).mesh().uv(12, 8), disc);
    let unlit = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    commands.spawn((
        Sky,
        Mesh3d(meshes.add(painter.finish())),
        MeshMaterial3d(materials.add(unlit)),
        (NotShadowCaster, NotShadowReceiver),
    ));
}

fn paint_dome(painter: &mut Painter) {
    for triangle in Sphere::new(RADIUS).mesh().uv(16, 24).triangles().into_iter().flatten() {
        for corner in triangle.vertices {
            // The sphere's poles are on Z, and the gradient wants its rings level.
            let corner = corner.xzy();
            let height = (corner.y / RADIUS * 2.2).clamp(0.0, 1.0);
            painter.corner(corner, HORIZON.mix(&ZENITH, height.powf(0.7)));
        }
    }
}

fn paint_clouds(painter: &mut Painter) {
    let mut rng = fastrand::Rng::with_seed(3);
    let puff = Sphere::new(1.0).mesh().uv(7, 5);
    for cloud in 0..18 {
        let around = Quat::from_rotation_y((cloud as f32 + rng.f32()) * TAU / 18.0);
        let (height, size) = (110.0 + rng.f32() * 170.0, 22.0 + rng.f32() * 20.0);
        for (along, scale) in [(-1.1, 0.65), (0.0, 1.0), (1.2, 0.75), (2.0, 0.45)] {
            let center = Vec3::new(along * size, height + scale * size * 0.3, 720.0);
            for corner in puff.triangles().into_iter().flatten().flat_map(|t| t.vertices) {
                let color = rgb(0xd9e6f5).mix(&Color::WHITE, (corner.y + 0.8).min(1.0));
                let offset = corner * Vec3::new(1.2, 0.55, 1.0) * size * scale;
                painter.corner(around * (center + offset), color);
            }
        }
    }
}

pub fn follow_camera(
    camera: Single<&Transform, (With<Camera3d>, Without<Sky>)>,
    mut sky: Single<&mut Transform, With<Sky>>,
) {
    sky.translation = camera.translation;
}

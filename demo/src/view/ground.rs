//! Draws the grass, the roads and the scenery.

use std::f32::consts::TAU;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::paint::{Matt, Painter, rgb};
use crate::roads::{Roads, Stretch};
use crate::venue::Venue;

const GRASS: Color = rgb(0x84b85a);
const PAINT: Color = rgb(0xf2eee0);
/// Colour, half width and height of the pavement, the kerb and the asphalt. Each lies over the
/// last, so junctions need no shapes of their own.
const LAYERS: [(Color, f32, f32); 3] =
    [(rgb(0xd3cbbb), 5.8, 0.016), (rgb(0xeee8da), 3.75, 0.024), (rgb(0x6a6f7c), 3.5, 0.032)];
const PAINT_HEIGHT: f32 = 0.04;

pub fn spawn(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    matt: Res<Matt>,
    venue: Res<Venue>,
) {
    let mut draw = |mesh| (Mesh3d(meshes.add(mesh)), MeshMaterial3d(matt.0.clone()));
    let mut painter = Painter::default();
    paint_roads(&mut painter, &venue.roads);
    let far = venue.area.inflate(1500.0);
    let (west, east) = (far.center().with_x(far.min.x), far.center().with_x(far.max.x));
    strip(&mut painter, GRASS, [west, east], far.half_size().y, 0.0);
    let height = Transform::from_xyz(0.0, venue.ground_height, 0.0);
    commands.spawn((draw(painter.finish()), height, NotShadowCaster));

    for scenery in &venue.scenery {
        let Some(mesh) = bevy_breakaway::to_bevy_mesh(&scenery.mesh) else { continue };
        let is_flat = scenery.collider.is_none();
        commands.spawn(draw(mesh)).insert_if(NotShadowCaster, || is_flat);
    }
}

/// From the top down, so that what is covered fails the depth test and is never shaded.
fn paint_roads(painter: &mut Painter, roads: &Roads) {
    let stretches = || roads.stretches().filter(|stretch| stretch.from < stretch.to);
    stretches().for_each(|stretch| paint_markings(painter, roads, stretch));
    for (color, half_width, height) in LAYERS.into_iter().rev() {
        for stretch in stretches() {
            strip(painter, color, roads.segment(stretch).vertices, half_width, height);
        }
        for point in &roads.points {
            let corner = |i| *point + Vec2::from_angle(i as f32 * -TAU / 16.0) * half_width;
            let disc: [_; 16] = std::array::from_fn(|i| corner(i).extend(height).xzy());
            painter.polygon(color, &disc);
        }
    }
}

/// A dashed middle line, and a zebra crossing before each junction where there is room.
fn paint_markings(painter: &mut Painter, roads: &Roads, stretch: Stretch) {
    let segment = roads.segment(stretch);
    let (length, ahead) = (segment.length(), *segment.direction());
    let mut mark = |middle: f32, half_length: f32, right: f32, half_width: f32| {
        let at = |along: f32| segment.point1() + ahead * along + ahead.perp() * right;
        let ends = [at(middle - half_length), at(middle + half_length)];
        strip(painter, PAINT, ends, half_width, PAINT_HEIGHT);
    };
    let mut clear = [0.0; 2];
    for (end, (point, middle)) in
        [(stretch.from, 6.5), (stretch.to, length - 6.5)].into_iter().enumerate()
    {
        if roads.is_junction(point) {
            clear[end] = 9.0;
            if length > 30.0 {
                (-3..3).for_each(|bar| mark(middle, 1.1, bar as f32 * 1.1 + 0.55, 0.28));
            }
        }
    }
    let room = length - clear[0] - clear[1];
    let dashes = (room / 6.0).round().min(2000.0);
    for dash in 0..dashes as u32 {
        mark(clear[0] + (dash as f32 + 0.5) * room / dashes, 1.2, 0.0, 0.09);
    }
}

fn strip(painter: &mut Painter, color: Color, [a, b]: [Vec2; 2], half_width: f32, height: f32) {
    let right = (b - a).normalize_or_zero().perp() * half_width;
    let corners = [a + right, b + right, b - right, a - right];
    painter.polygon(color, &corners.map(|corner| corner.extend(height).xzy()));
}

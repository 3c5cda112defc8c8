//! Random shapes, and layouts that are hard on an index.

use fastrand::Rng;
use glam::{Quat, Vec3};

use crate::{Aabb, Definition, Placement, Shape, Stage, Unit};

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(rng, -reach, reach)))
}

/// Often upright or square to the axes, since parallel edges are both common and delicate.
pub fn rotation(rng: &mut Rng) -> Quat {
    match rng.u8(..5) {
        0 => Quat::from_rotation_y(f32::from(rng.u8(..4)) * std::f32::consts::FRAC_PI_2),
        1 | 2 => Quat::from_rotation_y(between(rng, 0.0, 7.0)),
        _ => Quat::from_scaled_axis(vector(rng, 3.0)),
    }
}

pub fn shape(rng: &mut Rng) -> Shape {
    match rng.u8(..5) {
        0 => Shape::sphere(0.0),
        1 => Shape::sphere(between(rng, 0.05, 2.0)),
        2 => Shape::capsule(between(rng, 1.0, 4.0), between(rng, 0.05, 0.6)),
        _ => Shape::cuboid(vector(rng, 4.0).abs() + 0.05),
    }
}

/// A panel, and a gantry on two legs that bends and leaves a stump.
pub fn definitions() -> Vec<Definition> {
    let leg = |x, height| Aabb::new([x, 0.0, -0.1], [x + 0.2, height, 0.1]);
    let bent = Aabb::new([-2.0, 0.0, 0.0], [2.0, 0.5, 3.0]);
    let mut gantry =
        Definition::plain_box("gantry", [4.0, 3.0, 0.2]).with_stage(Stage::new(None, vec![bent]));
    gantry.hit_boxes = vec![leg(-2.0, 3.0), leg(1.8, 3.0)];
    gantry.broken.hit_boxes = vec![leg(-2.0, 0.3)];
    vec![Definition::plain_box("panel", [2.0, 1.0, 0.1]), gantry]
}

pub fn layouts(rng: &mut Rng) -> Vec<(&'static str, Vec<Unit>)> {
    let mut lay = |count: u32, place: &dyn Fn(&mut Rng, u32) -> Placement| -> Vec<Unit> {
        let unit = |i| Unit::new(rng.u32(..2), place(rng, i).with_rotation(rotation(rng)));
        (0..count).map(unit).collect()
    };
    let ground = |rng: &mut Rng, reach| vector(rng, reach).with_y(0.0);
    vec![
        ("one", lay(1, &|_, _| Placement::IDENTITY)),
        ("seventeen", lay(17, &|r, _| Placement::at(ground(r, 9.0)))),
        ("field", lay(4200, &|r, _| Placement::at(ground(r, 150.0)))),
        ("cloud", lay(900, &|r, _| Placement::at(vector(r, 25.0)))),
        ("fence", lay(900, &|_, i| Placement::at([i as f32 * 2.0, 0.0, 0.0]))),
        ("stack", lay(300, &|_, i| Placement::at([0.0, i as f32, 0.0]))),
        ("one spot", lay(300, &|_, _| Placement::at([5.0, 0.0, 5.0]))),
        ("far out", lay(600, &|r, _| Placement::at(ground(r, 60.0) + 7.9e6))),
        (
            "clumps",
            lay(900, &|r, i| Placement::at(ground(r, 15.0) + Vec3::X * 9f32.powi(i as i32 % 8))),
        ),
        (
            "stretched",
            lay(600, &|r, _| Placement::at(ground(r, 60.0)).with_scale(vector(r, 3.0).round())),
        ),
        (
            "giants",
            lay(900, &|r, i| {
                let scale = if i % 300 == 7 { 500.0 } else { 1.0 };
                Placement::at(ground(r, 70.0)).with_scale([scale; 3])
            }),
        ),
    ]
}

//! The faces that a piece of debris can lie on.
//!
//! A slanting splinter has large bounds, and laid on a side of them it would stand on its tip. So
//! the direction is sought in which its points reach least far from their middle. That is where its
//! convex hull has the face that puts it lowest.

use glam::Vec3;

use crate::space::Aabb;

/// A plane that a piece touches and does not cross, in the prop's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Face {
    /// Points away from the piece: down, when it lies on this face.
    pub normal: Vec3,
    /// Any point in the plane.
    pub point: Vec3,
}

/// Only this many of a piece's points are tried in the search, evenly picked.
const MAX_SEARCH_POINTS: usize = 256;

/// The two broadest faces of a box that is stretched by `scale`.
pub(crate) fn of_box(bounds: &Aabb, scale: Vec3) -> [Face; 2] {
    let normal = Vec3::AXES[(Vec3::from(bounds.size()) * scale.abs()).min_position()];
    [Face { normal, point: bounds.max.into() }, Face { normal: -normal, point: bounds.min.into() }]
}

/// The face that these points lie lowest on, and the best on their other side.
pub(crate) fn of_points(points: &[Vec3]) -> [Face; 2] {
    let middle = points.iter().sum::<Vec3>() / points.len() as f32;
    let stride = points.len().div_ceil(MAX_SEARCH_POINTS).max(1);
    let tried: Vec<Vec3> = points.iter().step_by(stride).map(|&point| point - middle).collect();
    let reach = |down: Vec3| tried.iter().map(|point| point.dot(down)).fold(f32::MIN, f32::max);
    let best = lowest(reach);
    let other = lowest(|down| if down.dot(best) < -0.5 { reach(down) } else { f32::MAX });
    [best, other].map(|normal| {
        let farthest = points.iter().max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal)));
        Face { normal, point: farthest.copied().unwrap_or_default() }
    })
}

/// The direction of least cost: the best of a coarse grid, and then ever finer steps from there.
fn lowest(cost: impl Fn(Vec3) -> f32) -> Vec3 {
    let grid = |side: i32| {
        let cell = move |i: i32| {
            Vec3::new((i % side) as f32, (i / side % side) as f32, (i / side / side) as f32)
        };
        (0..side.pow(3)).map(move |i| cell(i) - (side / 2) as f32)
    };
    let rated = |direction: Vec3| direction.try_normalize().map(|unit| (cost(unit), unit));
    let better = |a: (f32, Vec3), b: (f32, Vec3)| if b.0 < a.0 { b } else { a };
    let mut best = grid(5).filter_map(rated).fold((f32::MAX, Vec3::NEG_Y), better);
    let mut step = 0.4;
    while step > 0.002 {
        let from = best.1;
        best = grid(3).filter_map(|offset| rated(from + offset * step)).fold(best, better);
        step *= 0.7;
    }
    best.1
}

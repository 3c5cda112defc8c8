//! A moving ball or capsule against a box that is centred on the origin and follows the axes.
//!
//! The distance between two convex things, one moving steadily, is a convex function of time. So
//! Newton's method, begun before the contact, closes in on it and never steps past it.

use glam::Vec3A;

use super::cuboid::MovingBox;
use super::vectors::slowness;

/// Enough for a graze, where each step only halves what is left.
const MAX_STEPS: u32 = 32;

/// When the points within `radius` of `core`, a point or a stretch of its Y axis, first touch.
#[inline(never)]
pub(super) fn first_touch(core: &MovingBox, radius: f32, still: Vec3A) -> Option<f32> {
    let start = core.first_touch(still + radius)?;
    // Stepping on from here keeps the precision that a long path would lose.
    let core = core.advanced(start);
    let mut gone = 0.0;
    for _ in 0..MAX_STEPS {
        let now = core.advanced(gone);
        let (on_core, on_box) = closest_points(&now, still);
        let apart = on_core - on_box;
        let distance = apart.length();
        let rounding = (apart / distance.max(1e-20)).abs().dot(on_core.abs()) + core.half.y;
        if distance - radius <= rounding * 5e-7 + 1e-6 {
            break;
        }
        let closing = -apart.dot(core.motion) / distance;
        if distance - radius > closing * (1.0 - start - gone) {
            return None;
        }
        gone += (distance - radius) / closing;
    }
    Some((start + gone).min(1.0))
}

/// The nearest points of the core, where it now is, and of the box: the middle pair, if many are.
pub(super) fn closest_points(core: &MovingBox, still: Vec3A) -> (Vec3A, Vec3A) {
    let (direction, half_length) = (core.axes.y_axis, core.half.y);
    let at = |along: f32| {
        let point = core.center + direction * along;
        (point, point.clamp(-still, still))
    };
    if half_length == 0.0 {
        return at(0.0);
    }
    // Along the core, the slope of the squared distance rises in straight pieces, which join where
    // the core crosses the plane of a face. Find the piece on which it passes zero.
    let slowness = slowness(direction);
    let (low, high) = ((-still - core.center) * slowness, (still - core.center) * slowness);
    let mut falling = (-half_length, 0.0);
    let mut rising = (half_length, 0.0);
    let mut level = (f32::INFINITY, f32::NEG_INFINITY);
    for joint in [-half_length, half_length, low.x, low.y, low.z, high.x, high.y, high.z] {
        let joint = joint.clamp(-half_length, half_length);
        let (on_core, on_box) = at(joint);
        let apart = on_core - on_box;
        let slope = apart.dot(direction);
        if slope.abs() <= 1e-6 * (apart.abs().max_element() + half_length) {
            level = (level.0.min(joint), level.1.max(joint));
        } else if slope < 0.0 && joint >= falling.0 {
            falling = (joint, slope);
        } else if slope > 0.0 && joint <= rising.0 {
            rising = (joint, slope);
        }
    }
    if level.0 <= level.1 {
        return at((level.0 + level.1) * 0.5);
    }
    at(falling.0 + (rising.0 - falling.0) * falling.1 / (falling.1 - rising.1))
}

//! Angles from plain arithmetic. A platform's `sin` may differ in its last bit, and peers
//! compare hit boxes exactly, so the town calls none.

use glam::Vec2;

/// The cosine and sine of an angle in degrees.
pub(crate) fn cos_sin(degrees: f32) -> Vec2 {
    let radians = ((f64::from(degrees) + 180.0).rem_euclid(360.0) - 180.0).to_radians();
    let (mut cos, mut sin, mut term) = (0.0, 0.0, 1.0);
    for n in 0..14 {
        cos += term;
        term *= radians / f64::from(2 * n + 1);
        sin += term;
        term *= -radians / f64::from(2 * n + 2);
    }
    Vec2::new(cos as f32, sin as f32)
}

/// The quaternion about +Y that turns +Z to `facing`, a unit vector on the ground as (x, z).
pub(crate) fn rotation_facing(facing: Vec2) -> [f32; 4] {
    let half = (facing + Vec2::Y).try_normalize().unwrap_or(Vec2::X);
    [0.0, half.x, 0.0, half.y]
}

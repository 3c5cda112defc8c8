//! Where a piece is at any time of its current leg. This is all that a frame computes.

use std::f32::consts::{FRAC_1_PI, PI};

use glam::{Quat, Vec3A, Vec4};

use crate::space::Placement;

/// A shrinking piece stays at least this large, so that its matrix can be inverted.
const SMALLEST_SIZE: f32 = 0.01;

/// Steady acceleration of a piece's middle, and of its turn about one axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Leg {
    pub position: Vec3A,
    pub velocity: Vec3A,
    pub acceleration: Vec3A,
    pub rotation: Quat,
    /// `rotation` after half a turn about the axis. Every turn between is a blend of the two.
    half_turned: Quat,
    /// In radians a second.
    spin: f32,
    spin_gain: f32,
    /// In the world's seconds.
    pub start: f64,
}

impl Leg {
    pub fn still(start: f64, position: Vec3A, rotation: Quat) -> Self {
        let (velocity, acceleration) = (Vec3A::ZERO, Vec3A::ZERO);
        Self {
            position,
            velocity,
            acceleration,
            rotation,
            half_turned: rotation,
            spin: 0.0,
            spin_gain: 0.0,
            start,
        }
    }

    pub fn moving(self, velocity: Vec3A, acceleration: Vec3A) -> Self {
        Self {
            velocity,
            acceleration,
            ..self
        }
    }

    /// Turning about a unit axis of the world.
    pub fn turning(self, axis: Vec3A, spin: f32, spin_gain: f32) -> Self {
        Self {
            half_turned: Quat::from_vec4(axis.extend(0.0)) * self.rotation,
            spin,
            spin_gain,
            ..self
        }
    }

    #[inline]
    pub fn position_after(&self, time: f32) -> Vec3A {
        self.position + (self.velocity + self.acceleration * (0.5 * time)) * time
    }

    pub fn velocity_after(&self, time: f32) -> Vec3A {
        self.velocity + self.acceleration * time
    }

    #[inline]
    pub fn rotation_after(&self, time: f32) -> Quat {
        let (sine, cosine) =
            sin_cos_up_to_sign((self.spin + self.spin_gain * (0.5 * time)) * (0.5 * time));
        Quat::from_vec4(Vec4::from(self.rotation) * cosine + Vec4::from(self.half_turned) * sine)
    }
}

/// Sine and cosine, or both negated, which is the same rotation. Taylor's series is good to five
/// places here and several times as fast as the standard library.
#[inline]
fn sin_cos_up_to_sign(angle: f32) -> (f32, f32) {
    // Adding this leaves no bits for a fraction, so it rounds without a call.
    const ROUNDER: f32 = 12_582_912.0;
    let half_turns = angle * FRAC_1_PI;
    let x = (half_turns - ((half_turns + ROUNDER) - ROUNDER)) * PI;
    let square = x * x;
    let powers = Vec4::new(1.0, square, square * square, square * square * square) * square;
    let sine = 1.0
        + powers.dot(Vec4::new(
            -1.0 / 6.0,
            1.0 / 120.0,
            -1.0 / 5040.0,
            1.0 / 362_880.0,
        ));
    let cosine = 1.0 + powers.dot(Vec4::new(-0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0));
    (sine * x, cosine)
}

/// All that it takes to draw a piece.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    pub leg: Leg,
    /// The unit's stretch.
    pub scale: Vec3A,
    /// The piece's middle in the stretched prop's frame.
    pub pivot: Vec3A,
    /// When it has shrunk away, in the world's seconds.
    pub expires: f64,
    /// How high its middle is above the ground when it lies there, so how far it sinks as it shrinks.
    pub lying_height: f32,
    pub batch: u32,
    pub unit: u32,
}

impl Motion {
    #[inline]
    pub fn placement(&self, now: f64, shrink_rate: f32) -> Placement {
        let time = (now - self.leg.start) as f32;
        let size = ((self.expires - now) as f32 * shrink_rate).clamp(SMALLEST_SIZE, 1.0);
        let middle = self.leg.position_after(time) - Vec3A::Y * (self.lying_height * (1.0 - size));
        let rotation = self.leg.rotation_after(time);
        Placement {
            position: (middle - rotation * (self.pivot * size)).into(),
            rotation: rotation.into(),
            scale: (self.scale * size).into(),
        }
    }
}

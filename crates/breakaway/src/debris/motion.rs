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
        Self { velocity, acceleration, ..self }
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

    pub fn rotation_after(&self, time: f32) -> Quat {
        let (sine, cosine) = sin_cos_up_to_sign(Vec4::splat(self.half_angle_after(time)));
        Quat::from_vec4(self.blend(sine.x, cosine.x))
    }

    #[inline]
    fn half_angle_after(&self, time: f32) -> f32 {
        (self.spin + self.spin_gain * (0.5 * time)) * (0.5 * time)
    }

    #[inline]
    fn blend(&self, sine: f32, cosine: f32) -> Vec4 {
        Vec4::from(self.rotation) * cosine + Vec4::from(self.half_turned) * sine
    }
}

/// Sines and cosines, or both negated, which is the same rotation. Taylor's series is good to four
/// places here and many times as fast as the standard library.
#[inline]
fn sin_cos_up_to_sign(angles: Vec4) -> (Vec4, Vec4) {
    // Adding this leaves no bits for a fraction, so it rounds without a call.
    const ROUNDER: f32 = 12_582_912.0;
    let half_turns = angles * FRAC_1_PI;
    let x = (half_turns - ((half_turns + ROUNDER) - ROUNDER)) * PI;
    let (square, fourth) = (x * x, (x * x) * (x * x));
    let series =
        |[a, b, c, d]: [f32; 4]| (square * a + 1.0) + fourth * ((square * c + b) + fourth * d);
    let sine = series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]) * x;
    (sine, series([-0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]))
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

/// Where a piece is drawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub placement: Placement,
    pub batch: u32,
    pub unit: u32,
}

/// How many pieces [`place_all`] works on together: few enough to stay in the nearest cache.
const BLOCK: usize = 32;

/// Hands `put` each piece's spot. Short passes over a block, and not one long chain of steps
/// for each piece, let the processor work on several pieces at once.
#[inline]
pub(super) fn place_all(motions: &[Motion], now: f64, shrink_rate: f32, mut put: impl FnMut(Spot)) {
    let [mut times, mut sizes, mut sines, mut cosines] = [[0.0; BLOCK]; 4];
    for block in motions.chunks(BLOCK) {
        for (i, motion) in block.iter().enumerate() {
            times[i] = (now - motion.leg.start) as f32;
            sizes[i] = (motion.expires - now) as f32;
            sines[i] = motion.leg.half_angle_after(times[i]);
        }
        for i in (0..BLOCK).step_by(4) {
            let (sine, cosine) = sin_cos_up_to_sign(Vec4::from_slice(&sines[i..]));
            sine.write_to_slice(&mut sines[i..]);
            cosine.write_to_slice(&mut cosines[i..]);
            let size = Vec4::from_slice(&sizes[i..]) * shrink_rate;
            size.clamp(Vec4::splat(SMALLEST_SIZE), Vec4::ONE).write_to_slice(&mut sizes[i..]);
        }
        for (i, motion) in block.iter().enumerate() {
            let rotation = motion.leg.blend(sines[i], cosines[i]);
            put(motion.spot(times[i], sizes[i], rotation));
        }
    }
}

impl Motion {
    pub fn spot_at_rest(&self) -> Spot {
        self.spot(0.0, 1.0, self.leg.rotation.into())
    }

    #[inline]
    fn spot(&self, time: f32, size: f32, rotation: Vec4) -> Spot {
        let middle = self.leg.position_after(time) - Vec3A::Y * (self.lying_height * (1.0 - size));
        // Turning by cross products alone spares the slow sums across a register.
        let (axis, pivot) = (Vec3A::from_vec4(rotation), self.pivot * size);
        let across = axis.cross(pivot + pivot);
        let turned = pivot + across * rotation.w + axis.cross(across);
        let placement = Placement {
            position: (middle - turned).into(),
            rotation: rotation.into(),
            scale: (self.scale * size).into(),
        };
        Spot { placement, batch: self.batch, unit: self.unit }
    }
}

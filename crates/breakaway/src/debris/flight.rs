//! What a piece does when a leg ends: fly on, bounce, tip onto a broad side, or lie still.
//!
//! An arc is flown in legs of a few metres. The host is asked for the ground at the end of each, and
//! between two answers the ground is a straight line. So pieces follow slopes and drop over edges.

use glam::{Quat, Vec3, Vec3A};

use super::ground::Ground;
use super::motion::{Leg, Motion};

/// The farthest that a piece flies between two questions about the ground, in metres.
const LEG_LENGTH: f32 = 5.0;
/// The shares of its speed along the ground, and of its fall, that a piece keeps in a bounce.
const SLIDE_KEPT: f32 = 0.45;
const BOUNCE_KEPT: f32 = 0.3;
/// A piece that would leave the ground more slowly than this, in metres a second, stays on it.
const LEAST_BOUNCE: f32 = 0.8;
/// The share of its speed along the ground with which a corner that digs in throws a piece up.
const CARTWHEEL: f32 = 0.14;
/// The fastest tumble, in radians a second. More is a blur at 60 frames a second.
pub(super) const MAX_SPIN: f32 = 16.0;
/// Ground this much lower than a sliding piece, in metres, is an edge to fall over.
const LEDGE: f32 = 0.4;
/// Seconds that a piece waits for its turn to ask about the ground that it lies on.
const ASK_AGAIN_AFTER: f32 = 0.1;

#[derive(Clone, Copy, Debug)]
pub(super) enum Next {
    Fly,
    Land,
    /// It lies on ground that the host has not confirmed.
    AskAgain,
    Rest,
}

/// A side that a piece can lie on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    /// In the stretched prop's frame.
    pub down: Vec3,
    /// From the piece's middle.
    pub distance: f32,
}

/// What a piece needs only between legs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    pub next: Next,
    /// The height of the ground where the current leg ends.
    pub ground: f32,
    /// How fast the ground under it rises in this leg, in metres a second.
    pub ground_rise: f32,
    /// Whether the ground has been seen to rise or fall.
    pub is_hilly: bool,
    /// Its axis times its speed.
    pub spin: Vec3,
    pub half_size: Vec3,
    pub sides: [Side; 2],
}

impl Flight {
    /// Starts the leg that follows the one that ends at `now`, and returns how long it lasts.
    pub fn next_leg(
        &mut self,
        motion: &mut Motion,
        now: f64,
        gravity: f32,
        ground: &mut Ground,
    ) -> f32 {
        let (leg, time) = (motion.leg, (now - motion.leg.start) as f32);
        motion.leg =
            Leg::still(now, leg.position_after(time), leg.rotation_after(time).normalize());
        let velocity = leg.velocity_after(time);
        match self.next {
            Next::Fly => self.fly(motion, velocity, gravity, ground),
            Next::Land => {
                let along = velocity.with_y(0.0);
                // Steeper than one in two is more likely an edge between two answers than a slope.
                let rise =
                    self.ground_rise.abs().min(along.length() * 0.5).copysign(self.ground_rise);
                let rebound = ((rise - velocity.y) * BOUNCE_KEPT).max(along.length() * CARTWHEEL);
                if rebound < LEAST_BOUNCE {
                    return self.settle(motion, along * SLIDE_KEPT, gravity, ground);
                }
                let rolling = Vec3::Y.cross(along.into()) / self.radius();
                self.spin = (self.spin * 0.4 + rolling * 0.25).clamp_length_max(MAX_SPIN);
                self.fly(
                    motion,
                    (along * SLIDE_KEPT).with_y(rebound + rise * SLIDE_KEPT),
                    gravity,
                    ground,
                )
            }
            Next::AskAgain => {
                self.spin = Vec3::ZERO;
                self.settle(motion, Vec3A::ZERO, gravity, ground)
            }
            Next::Rest => f32::INFINITY,
        }
    }

    /// The same start, in free fall and tumbling.
    pub fn thrown(&self, still: Leg, velocity: Vec3A, gravity: f32) -> Leg {
        let (axis, speed) = self.spin.normalize_and_length();
        still.moving(velocity, Vec3A::NEG_Y * gravity).turning(axis.into(), speed, 0.0)
    }

    fn radius(&self) -> f32 {
        self.half_size.max_element().max(0.01)
    }

    fn fly(
        &mut self,
        motion: &mut Motion,
        velocity: Vec3A,
        gravity: f32,
        ground: &mut Ground,
    ) -> f32 {
        motion.leg = self.thrown(motion.leg, velocity, gravity);
        let (leg, from) = (&motion.leg, self.ground);
        let landing_after = |clearance: f32, ground_rise: f32| {
            let (height, climb) = (leg.position.y - from - clearance, velocity.y - ground_rise);
            ((climb + (climb * climb + 2.0 * gravity * height).max(0.0).sqrt()) / gravity).max(0.0)
        };
        // Looking a little past the landing on level ground covers a gentle descent as well.
        let on_level = landing_after(motion.lying_height, 0.0);
        let duration = (on_level * 1.2).min(LEG_LENGTH / velocity.with_y(0.0).length()).max(0.03);
        let to = ground.height(leg.position_after(duration), from).unwrap_or(from);
        self.is_hilly |= (to - from).abs() > 1e-3;

        // It touches with whichever end is lowest by then, taken as that of an ellipsoid.
        let up = leg.rotation_after(on_level.min(duration)).conjugate() * Vec3::Y;
        let clearance = (up * self.half_size).length().max(motion.lying_height);
        let rise = (to - from) / duration;
        let landing = landing_after(clearance, rise);
        self.next = if landing <= duration { Next::Land } else { Next::Fly };
        self.ground_rise = rise;
        self.ground = from + rise * landing.min(duration);
        landing.min(duration)
    }

    /// Slides to a stop while it tips onto the side that is nearest to lying down.
    fn settle(
        &mut self,
        motion: &mut Motion,
        sliding: Vec3A,
        gravity: f32,
        ground: &mut Ground,
    ) -> f32 {
        let Leg { position, rotation, .. } = motion.leg;
        let duration = (0.25 + (2.0 * self.radius() / gravity).sqrt() * 0.6).min(1.5);
        let stop = position + sliding * (duration * 0.5);
        let answer = ground.height(stop, self.ground);
        if answer.is_none() && matches!(self.next, Next::AskAgain) {
            return ASK_AGAIN_AFTER;
        }
        let height = answer.unwrap_or(self.ground);
        if height < self.ground - LEDGE {
            self.ground = height;
            return self.fly(motion, sliding, gravity, ground);
        }
        self.is_hilly |= (height - self.ground).abs() > 1e-3;
        self.ground = height;
        let up = answer.and_then(|_| self.slope_normal(stop, ground));
        self.next = if up.is_some() { Next::Rest } else { Next::AskAgain };
        let up = up.unwrap_or(Vec3::Y);

        let [a, b] = self.sides.map(|side| (rotation * side.down, side.distance));
        let (down, distance) = if a.0.dot(up) <= b.0.dot(up) { a } else { b };
        let (axis, angle) = Quat::from_rotation_arc(down.normalize(), -up).to_axis_angle();
        motion.lying_height = distance / up.y;
        // Like a toppling thing it gathers speed: two fifths of the way is steady, the rest gained.
        let (steady, gained) = (0.4 / duration, 1.2 / (duration * duration));
        let drop = height + motion.lying_height - position.y;
        let (velocity, acceleration) =
            (sliding.with_y(drop * steady), (-sliding / duration).with_y(drop * gained));
        motion.leg = motion.leg.moving(velocity, acceleration).turning(
            axis.into(),
            angle * steady,
            angle * gained,
        );
        duration
    }

    /// The way up from the ground at `place`, or none if the host may not be asked now.
    fn slope_normal(&self, place: Vec3A, ground: &mut Ground) -> Option<Vec3> {
        if !self.is_hilly {
            return Some(Vec3::Y);
        }
        let step = self.radius().clamp(0.1, 1.0);
        let mut slope = |along: Vec3A| {
            let slope = (ground.height(place + along * step, self.ground)? - self.ground) / step;
            // Anything steeper is a kerb or a wall beside it.
            Some(if slope.abs() < 1.0 { slope } else { 0.0 })
        };
        Some(Vec3::new(-slope(Vec3A::X)?, 1.0, -slope(Vec3A::Z)?).normalize())
    }
}

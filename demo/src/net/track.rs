//! Bodies that another peer simulates: their poses arrive in bursts, late or not at all, and are
//! played back smoothly a little behind.

use std::collections::VecDeque;

use avian3d::prelude::*;
use bevy::prelude::*;
use breakaway::limits::MAX_COORDINATE;
use serde::{Deserialize, Serialize};

/// How far playback tries to stay behind the newest pose, in seconds: a few lost datagrams.
const BUFFER: f64 = 0.06;
/// Two seconds of physics steps.
pub const MOST_POSES: usize = 128;
/// A body this far from where it should be jumps there, in metres.
const JUMP: f32 = 4.0;

/// Where a body was, by the clock of the peer that says so.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct TimedPose {
    pub time: f64,
    position: [f32; 3],
    rotation: [f32; 4],
}

impl TimedPose {
    pub fn new(time: f64, position: Vec3, rotation: Quat) -> Self {
        Self { time, position: position.into(), rotation: rotation.into() }
    }

    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_array(self.rotation).normalize();
        Transform::from_translation(self.position.into()).with_rotation(rotation)
    }

    fn is_valid(&self) -> bool {
        (0.0..1e9).contains(&self.time)
            && Vec3::from(self.position).length() < MAX_COORDINATE
            && (0.5..2.0).contains(&Vec4::from(self.rotation).length())
    }
}

/// The poses that a body has yet to pass through.
#[derive(Component, Default)]
pub struct Track {
    poses: VecDeque<TimedPose>,
    playhead: f64,
    /// Seconds for which this peer's own physics moves the body instead.
    pub released_for: f32,
}

impl Track {
    pub fn push(&mut self, pose: TimedPose) {
        if pose.is_valid() && self.poses.back().is_none_or(|last| pose.time > last.time) {
            if self.poses.len() == MOST_POSES {
                self.poses.pop_front();
            }
            self.poses.push_back(pose);
        }
    }

    /// Whether any pose has arrived.
    pub fn has_begun(&self) -> bool {
        !self.poses.is_empty()
    }

    fn advance(&mut self, step: f64) -> Option<Transform> {
        let (oldest, newest) = (self.poses.front()?.time, self.poses.back()?.time);
        let pace = 1.0 + ((newest - self.playhead - BUFFER) * 2.0).clamp(-0.1, 1.0);
        self.playhead = (self.playhead + step * pace).clamp(oldest.max(newest - 2.0), newest);
        while self.poses.get(1).is_some_and(|next| next.time <= self.playhead) {
            self.poses.pop_front();
        }
        let last = self.poses[0];
        let Some(next) = self.poses.get(1) else {
            return Some(last.transform());
        };
        let (from, to) = (last.transform(), next.transform());
        let gap = next.time - last.time;
        // A car that was put back on the road did not drive there.
        let is_jump = from.translation.distance(to.translation) > 80.0 * gap as f32;
        let share = if is_jump { 0.0 } else { (self.playhead - last.time) / gap };
        let between =
            Transform::from_translation(from.translation.lerp(to.translation, share as f32));
        Some(between.with_rotation(from.rotation.slerp(to.rotation, share as f32)))
    }
}

/// Moves bodies by their velocity, so that they push what they meet.
pub fn follow(
    mut bodies: Query<(
        &mut Track,
        &RigidBody,
        (&mut Position, &mut Rotation),
        (&mut LinearVelocity, &mut AngularVelocity),
    )>,
    time: Res<Time>,
) {
    for (mut track, body, (mut position, mut rotation), (mut velocity, mut spin)) in &mut bodies {
        track.released_for -= time.delta_secs();
        let target = track.advance(time.delta_secs_f64());
        let Some(target) = target.filter(|_| track.released_for <= 0.0) else {
            continue;
        };
        if position.distance(target.translation) > JUMP {
            (position.0, rotation.0) = (target.translation, target.rotation);
        }
        let turn = target.rotation * rotation.0.inverse();
        let turn = if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis();
        let offset = target.translation - position.0;
        // A dynamic body is drawn gently to its place, and left to fall asleep there.
        if body.is_dynamic() && offset.length() < 0.03 && turn.length() < 0.03 {
            continue;
        }
        let rate = if body.is_dynamic() { 15.0 } else { time.delta_secs().recip() };
        (velocity.0, spin.0) = (offset * rate, turn * rate);
    }
}

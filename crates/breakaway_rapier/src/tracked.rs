//! One Rapier body, as the adapter follows it through a step.

use breakaway::{Aabb, Body, UnitPart};
use rapier3d::prelude::{Pose, RigidBody, RigidBodyHandle, RigidBodyType, Vector};

use crate::fit::{Fitting, Part};
use crate::handles::{body_id, pose_out};
use crate::settings::BodyRole;

/// What the game has said about a body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub role: BodyRole,
    pub instigator: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Tracked {
    pub handle: RigidBodyHandle,
    pub marks: Marks,
    pub mass: f32,
    pub start: Pose,
    pub end: Pose,
    /// Before the step, the one that it is about to have; after it, the one that it met things with.
    pub velocity: Vector,
    /// The square of the speed that it had in the step before.
    pub earlier_speed_squared: f32,
    /// The velocity for which a character's way was cleared. The step judges it by no less, or one
    /// that its controller slows would pass through a unit that stands.
    pub cleared_for: Option<Vector>,
    pub is_awake: bool,
    pub is_dynamic: bool,
    /// It has come or changed in a way that no timer foresees: new, teleported, reshaped or heavier.
    pub has_appeared: bool,
    /// The look-ahead has given it another body's push in this step.
    pub is_knocked: bool,
    /// The survey that last found it.
    pub seen_in: u64,
    pub fitting: Fitting,
    /// The box in which it has solid units given colliders, and those units.
    pub region: Aabb,
    pub near: Vec<UnitPart>,
}

impl Tracked {
    pub(crate) fn new(handle: RigidBodyHandle, marks: Marks) -> Self {
        Self {
            handle,
            marks,
            mass: 0.0,
            start: Pose::IDENTITY,
            end: Pose::IDENTITY,
            velocity: Vector::ZERO,
            earlier_speed_squared: 0.0,
            cleared_for: None,
            is_awake: true,
            is_dynamic: true,
            has_appeared: true,
            is_knocked: false,
            seen_in: 0,
            fitting: Fitting::default(),
            region: Aabb::EMPTY,
            near: Vec::new(),
        }
    }

    /// Notes where it is. What moved it there since the last step is no path.
    #[inline]
    pub(crate) fn stand_at(&mut self, body: &RigidBody) {
        self.has_appeared |= self.end.translation != body.translation();
        (self.start, self.end) = (*body.position(), *body.position());
        self.weigh(body);
    }

    #[inline]
    pub(crate) fn begin_step(&mut self, body: &RigidBody, seconds: f32) {
        self.stand_at(body);
        self.earlier_speed_squared = self.velocity.length_squared();
        self.is_awake = !body.is_sleeping();
        self.is_dynamic = body.is_dynamic();
        self.is_knocked = false;
        self.velocity = match body.body_type() {
            RigidBodyType::KinematicPositionBased if seconds > 0.0 => {
                (body.next_position().translation - body.translation()) / seconds
            }
            RigidBodyType::Dynamic if self.mass > 0.0 => {
                body.linvel() + body.user_force() * (seconds / self.mass)
            }
            _ => body.linvel(),
        };
        if let Some(cleared_for) = self.cleared_for.take()
            && cleared_for.length_squared() > self.velocity.length_squared()
        {
            self.velocity = cleared_for;
        }
    }

    #[inline]
    pub(crate) fn end_step(&mut self, body: &RigidBody) {
        self.end = *body.position();
        self.is_awake |= !body.is_sleeping();
        self.weigh(body);
        if body.linvel().length_squared() > self.velocity.length_squared() {
            self.velocity = body.linvel();
        }
    }

    fn weigh(&mut self, body: &RigidBody) {
        let before = std::mem::replace(&mut self.mass, body.mass());
        self.has_appeared |= self.mass > before;
    }

    /// Whether the any-body check may have judged it harmless when it no longer is.
    pub(crate) fn is_news(&self) -> bool {
        self.has_appeared || self.velocity.length_squared() > self.earlier_speed_squared
    }

    /// A box around all of its path, however it turns.
    #[inline]
    pub(crate) fn rough_bounds(&self) -> Aabb {
        let (start, end) = (self.start.translation, self.end.translation);
        let radius = self.fitting.radius;
        Aabb::new((start.min(end) - radius).to_array(), (start.max(end) + radius).to_array())
    }

    /// One part and its path, as the core takes it.
    #[inline]
    pub(crate) fn path_of(&self, part: &Part) -> Body {
        let (start, mut end) = (part.pose_on(&self.start), part.pose_on(&self.end));
        if part.share < 1.0 {
            end = Pose::from_parts(
                start.translation.lerp(end.translation, part.share),
                start.rotation.lerp(end.rotation, part.share),
            );
        }
        let velocity = if part.share > 0.0 { self.velocity } else { Vector::ZERO };
        let mut body = Body::new(body_id(self.handle), part.shape, self.mass, pose_out(&start))
            .moved_to(pose_out(&end))
            .with_velocity(velocity.to_array());
        body.instigator = self.marks.instigator;
        body.is_contact_body = self.marks.role != BodyRole::Loose;
        body
    }
}

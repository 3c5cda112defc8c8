//! What each body did in the latest physics step.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use breakaway::BodyHit;

#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    pub from: Isometry3d,
    pub to: Isometry3d,
    /// The faster of those before and after the step.
    pub velocity: Vec3,
    pub mass: f32,
}

impl Motion {
    pub fn at_rest(at: Isometry3d) -> Self {
        Self { from: at, to: at, velocity: Vec3::ZERO, mass: 0.0 }
    }

    /// Whether a loose body that moves so is heavy and fast enough for the any-body check.
    pub fn could_break_any(&self, world: &breakaway::World) -> bool {
        world
            .any_body_threshold()
            .is_some_and(|least| self.mass >= least.mass && self.velocity.length() >= least.speed)
    }

    /// Whether the any-body check may have gone to sleep on `earlier`, and would not on this.
    pub fn outdoes(&self, earlier: &Self) -> bool {
        self.velocity.length_squared() > earlier.velocity.length_squared()
            || self.mass > earlier.mass
            || self.from.translation != earlier.to.translation
    }
}

/// Only bodies that are awake are in it.
#[derive(Resource, Default)]
pub(super) struct Motions {
    /// Where each was and how it moved as the step began.
    pub starts: EntityHashMap<(Isometry3d, Vec3)>,
    pub latest: EntityHashMap<Motion>,
    pub earlier: EntityHashMap<Motion>,
    /// Whether a loose body has appeared, sped up or been teleported in this step.
    pub must_wake: bool,
}

/// What bodies met in the step that has just ended.
#[derive(Resource, Default)]
pub(super) struct StepHits(pub Vec<BodyHit>);

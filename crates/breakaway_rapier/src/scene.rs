//! The parts of a Rapier simulation that the adapter borrows.

use rapier3d::prelude::*;

/// A Rapier simulation, lent for one call.
///
/// A `&mut PhysicsWorld` converts into it. A game that keeps Rapier's sets apart fills it in.
pub struct Scene<'a> {
    /// The length of the step is read from these.
    pub integration_parameters: &'a IntegrationParameters,
    /// The bodies. Only the velocities of those that break solid units are changed.
    pub bodies: &'a mut RigidBodySet,
    /// The colliders, to which those of solid units are added.
    pub colliders: &'a mut ColliderSet,
    /// Rapier needs it to remove a collider.
    pub islands: &'a mut IslandManager,
    /// Rapier needs it to remove a collider.
    pub soft_bodies: &'a mut SoftBodySet,
    /// It is told of new colliders at once, so that queries find them before the next step.
    pub broad_phase: &'a mut BroadPhaseBvh,
    /// Rapier needs it for queries.
    pub narrow_phase: &'a NarrowPhase,
}

impl Scene<'_> {
    pub(crate) fn queries<'q>(&'q self, filter: QueryFilter<'q>) -> QueryPipeline<'q> {
        let dispatcher = self.narrow_phase.query_dispatcher();
        self.broad_phase.as_query_pipeline(dispatcher, self.bodies, self.colliders, filter)
    }

    pub(crate) fn seconds(&self) -> f32 {
        let seconds = self.integration_parameters.dt;
        if seconds.is_finite() { seconds.max(0.0) } else { 0.0 }
    }
}

impl<'a> From<&'a mut PhysicsWorld> for Scene<'a> {
    fn from(physics: &'a mut PhysicsWorld) -> Self {
        Self {
            integration_parameters: &physics.integration_parameters,
            bodies: &mut physics.bodies,
            colliders: &mut physics.colliders,
            islands: &mut physics.islands,
            soft_bodies: &mut physics.soft_bodies,
            broad_phase: &mut physics.broad_phase,
            narrow_phase: &physics.narrow_phase,
        }
    }
}

//! A host that also knows Rapier's scenery, for debris to land on.

use breakaway::{Aabb, Body, Host};
use rapier3d::prelude::{Collider, QueryFilter, Ray, Vector};

use crate::bodies::Bodies;
use crate::handles::unit_of_collider;
use crate::scene::Scene;

/// In metres: farther than a piece falls in its life.
const DEEPEST_FALL: f32 = 1000.0;

pub(crate) struct WithGround<'a, 's> {
    pub bodies: &'a mut Bodies,
    pub scene: &'a Scene<'s>,
}

impl Host for WithGround<'_, '_> {
    fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        self.bodies.bodies_in(region, bodies);
    }

    fn ground_below(&mut self, point: [f32; 3]) -> Option<f32> {
        let is_scenery = |_, collider: &Collider| unit_of_collider(collider).is_none();
        let scenery = QueryFilter::only_fixed().exclude_sensors().predicate(&is_scenery);
        let down = Ray::new(point.into(), Vector::NEG_Y);
        // Not solid: a piece that has flown into a wall finds the wall's foot, and does not climb it.
        let (_, depth) = self.scene.queries(scenery).cast_ray(&down, DEEPEST_FALL, false)?;
        Some(point[1] - depth)
    }
}

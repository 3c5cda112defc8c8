//! Before a step: taking away the colliders of the units that are about to break.
//!
//! Left standing, a 12 kg panel would stop a car dead before the sweep could break it. Nothing
//! breaks here, so a wrong guess costs little: the collider is back when the step ends.

use breakaway::{Body, Outcome, Shape, Step, UnitPart, World};
use rapier3d::parry::query::contact;
use rapier3d::prelude::{Aabb, Collider, QueryFilter, Vector};

use crate::bodies::Bodies;
use crate::colliders::UnitColliders;
use crate::scene::Scene;
use crate::settings::BodyRole;
use crate::tracked::Tracked;

/// Shapes are grown by this many metres beyond the distance at which Rapier makes a contact.
const CONTACT_SLACK: f32 = 0.03;
/// A push that changes a velocity by less than this, in metres a second, is not followed.
const LEAST_KNOCK: f32 = 0.5;

#[derive(Clone, Default)]
pub(crate) struct LookAhead {
    /// The places of the bodies whose pushes are yet to be followed, and their velocities.
    movers: Vec<(usize, Vector)>,
}

impl LookAhead {
    pub(crate) fn run(
        &mut self,
        world: &mut World,
        scene: &mut Scene,
        bodies: &mut Bodies,
        colliders: &mut UnitColliders,
    ) {
        for body in &mut bodies.all {
            colliders.surround(world, scene, body, body.velocity);
        }
        let mut is_any_leaning = false;
        for body in bodies.all.iter().filter(|body| !body.near.is_empty()) {
            let may_lean = !body.is_awake
                || clear_way(world, scene, colliders, body, body.velocity).is_leaning;
            is_any_leaning |= may_lean && body.is_dynamic;
        }
        // A push within the step matters to a body that is against a unit already, and to one that
        // it throws past the colliders around it. Any other is seen in time, before the next step.
        let least_speed =
            if is_any_leaning { LEAST_KNOCK } else { 0.5 * colliders.margin / scene.seconds() };
        self.movers.clear();
        let velocities = bodies.all.iter().map(|body| body.velocity).enumerate();
        self.movers.extend(
            velocities
                .filter(|(_, velocity)| velocity.length_squared() >= least_speed * least_speed),
        );
        while let Some((mover, velocity)) = self.movers.pop() {
            let known = self.movers.len();
            self.find_knocked(scene, bodies, mover, velocity);
            for &(place, velocity) in &self.movers[known..] {
                colliders.surround(world, scene, &mut bodies.all[place], velocity);
                clear_way(world, scene, colliders, &bodies.all[place], velocity);
            }
        }
    }

    /// Adds to the movers the bodies that this one is about to push, each once a step.
    fn find_knocked(&mut self, scene: &Scene, bodies: &mut Bodies, mover: usize, velocity: Vector) {
        let Tracked { handle, mass, is_dynamic, .. } = bodies.all[mover];
        let Some(body) = scene.bodies.get(handle) else {
            return;
        };
        let travel = velocity.length() * scene.seconds();
        let reach = contact_distance(scene) + body.soft_ccd_prediction().min(travel);
        let queries =
            scene.queries(QueryFilter::only_dynamic().exclude_sensors().exclude_rigid_body(handle));
        let own_colliders = body.colliders().iter().filter_map(|&own| scene.colliders.get(own));
        for own in own_colliders.filter(|own| own.is_enabled() && !own.is_sensor()) {
            let bounds = own.compute_aabb();
            let around = Aabb::new(bounds.mins - reach, bounds.maxs + reach);
            for (_, other) in queries.intersect_aabb_conservative(around) {
                let Some(place) = other.parent().and_then(|parent| bodies.place_of(parent)) else {
                    continue;
                };
                let target = &mut bodies.all[place];
                let share = if is_dynamic { mass / (mass + target.mass) } else { 1.0 };
                let closing = (velocity - target.velocity) * share;
                if !target.is_knocked
                    && let Some(push) = push_between(own, other, reach, closing)
                {
                    target.is_knocked = true;
                    self.movers.push((place, target.velocity + push));
                }
            }
        }
    }
}

fn push_between(own: &Collider, other: &Collider, reach: f32, closing: Vector) -> Option<Vector> {
    let bounce = 1.0 + own.restitution().max(other.restitution());
    if closing.length() * bounce < LEAST_KNOCK
        || !own.collision_groups().test(other.collision_groups())
    {
        return None;
    }
    let normal =
        contact(own.position(), own.shape(), other.position(), other.shape(), reach).ok()??.normal1;
    let speed = closing.dot(normal) * bounce;
    (speed >= LEAST_KNOCK).then_some(normal * speed)
}

fn contact_distance(scene: &Scene) -> f32 {
    scene.integration_parameters.prediction_distance() + CONTACT_SLACK
}

/// What a body is about to do to solid units.
#[derive(Default)]
pub(crate) struct Outlook {
    pub breaks: bool,
    /// It meets one that it would break if it were faster.
    pub is_leaning: bool,
}

/// Takes away the colliders of what a body would break at `velocity`.
pub(crate) fn clear_way(
    world: &mut World,
    scene: &mut Scene,
    colliders: &mut UnitColliders,
    body: &Tracked,
    velocity: Vector,
) -> Outlook {
    let can_break = match body.marks.role {
        BodyRole::Contact => true,
        BodyRole::Loose => world.any_body_threshold().is_some_and(|least| body.mass >= least.mass),
        BodyRole::Remote | BodyRole::Ignored => false,
    };
    let (step, mut outlook) = (Step::new(scene.seconds()), Outlook::default());
    for part in body.fitting.parts.iter().filter(|_| can_break) {
        let mut ahead: Body =
            body.path_of(part).with_velocity(velocity.to_array()).advanced(step.seconds);
        ahead.shape = grown(ahead.shape, contact_distance(scene));
        let hits = world.foresee_sweep(&ahead, step).map_or(&[][..], |sweep| sweep.hits);
        for hit in hits.iter().filter(|hit| hit.is_solid) {
            outlook.is_leaning |= matches!(hit.outcome, Outcome::TooSlow { .. });
            if hit.outcome.gave_way() {
                outlook.breaks = true;
                colliders.give_way(scene, UnitPart { set: hit.set, unit: hit.unit });
            }
        }
    }
    outlook
}

fn grown(mut shape: Shape, margin: f32) -> Shape {
    match &mut shape {
        Shape::Cuboid { half_extents } => *half_extents = half_extents.map(|half| half + margin),
        Shape::Sphere { radius } | Shape::Capsule { radius, .. } => *radius += margin,
        _ => {}
    }
    shape
}

//! After a step: breaking what the bodies really met.
//!
//! Rapier lets a body sink into a wall for a step or two before it pushes it out, so even a real
//! path can reach a prop behind a thin wall. Each path is therefore tried first, which for most is
//! all the work, and one that would break something is cut short where a wall is in between.

use breakaway::{Body, BodyHit, Step, UnitPart, World};
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, Ray, RigidBody, Vector};

use crate::handles::unit_of_collider;
use crate::scene::Scene;
use crate::tracked::Tracked;

/// A wall this close to the point of a hit, in metres, is beside it and not before it.
const BESIDE: f32 = 0.01;
/// A surface that faces a body's way less than this cosine is one that it slides along: the ground.
const FACING: f32 = 0.2;

/// Sweeps a contact body, and adds what it met to `hits`.
#[inline]
pub(crate) fn sweep_contact_body(
    world: &mut World,
    scene: &Scene,
    body: &mut Tracked,
    step: Step,
    hits: &mut Vec<BodyHit>,
) {
    for index in 0..body.fitting.parts.len() {
        let mut part = body.fitting.parts[index];
        let path = body.path_of(&part);
        let Ok(tried) = world.foresee_sweep(&path, step) else {
            continue;
        };
        if !tried.hits.iter().any(|hit| hit.outcome.gave_way()) {
            hits.extend_from_slice(tried.hits);
            continue;
        }
        part.share = share_before_wall(scene, part.collider, &path, tried.hits);
        if part.share > 0.0
            && let Ok(sweep) = world.sweep_contact_body(&body.path_of(&part), step)
        {
            hits.extend_from_slice(sweep.hits);
            body.velocity *= sweep.speed_kept;
        }
    }
}

/// Readies a loose body's paths for the any-body check. Returns whether it could break anything.
pub(crate) fn ready_loose_body(
    world: &mut World,
    scene: &Scene,
    body: &mut Tracked,
    step: Step,
) -> bool {
    let is_threat = world
        .any_body_threshold()
        .is_some_and(|least| body.mass >= least.mass && body.velocity.length() >= least.speed);
    for index in (0..body.fitting.parts.len()).filter(|_| is_threat) {
        let part = body.fitting.parts[index];
        let path = body.path_of(&part);
        if let Ok(tried) = world.foresee_sweep(&path, step) {
            body.fitting.parts[index].share =
                share_before_wall(scene, part.collider, &path, tried.hits);
        }
    }
    is_threat
}

/// The share of a path that takes in every break before the first one behind a wall.
fn share_before_wall(
    scene: &Scene,
    collider: ColliderHandle,
    path: &Body,
    hits: &[BodyHit],
) -> f32 {
    let Some(own) = scene.colliders.get(collider) else {
        return 1.0;
    };
    let breaks = || hits.iter().filter(|hit| hit.outcome.gave_way());
    let body_of = |collider: &Collider| scene.bodies.get(collider.parent()?);
    let velocity = Vector::from(path.velocity);
    let (way, speed) = (velocity.normalize_or_zero(), velocity.length());
    let is_dynamic = body_of(own).is_some_and(RigidBody::is_dynamic);
    // A kinematic gate stops a dynamic body too, but one that moves along with it is pushing it.
    let is_firm =
        |body: &RigidBody| body.is_fixed() || (is_dynamic && body.linvel().dot(way) < 0.5 * speed);
    let stops_it = |_, other: &Collider| {
        let is_breaking =
            |part| breaks().any(|hit| UnitPart { set: hit.set, unit: hit.unit } == part);
        own.solver_groups().test(other.solver_groups())
            && body_of(other).is_none_or(is_firm)
            && !unit_of_collider(other).is_some_and(is_breaking)
    };
    let walls = scene.queries(
        QueryFilter::exclude_dynamic()
            .exclude_sensors()
            .groups(own.collision_groups())
            .predicate(&stops_it),
    );
    let mut last_clear = None;
    for hit in breaks() {
        let middle =
            Vector::from(path.previous_pose.position).lerp(path.pose.position.into(), hit.fraction);
        let (direction, distance) = (Vector::from(hit.point) - middle).normalize_and_length();
        let wall = (distance > BESIDE)
            .then(|| {
                walls.cast_ray_and_get_normal(&Ray::new(middle, direction), distance - BESIDE, true)
            })
            .flatten();
        if wall.is_some_and(|(_, wall)| {
            wall.time_of_impact == 0.0 || wall.normal.dot(way).abs() > FACING
        }) {
            return last_clear.map_or(0.0, |clear| 0.5 * (clear + hit.fraction));
        }
        last_clear = Some(hit.fraction);
    }
    1.0
}

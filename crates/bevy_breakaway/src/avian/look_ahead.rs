//! Before a step: gives solid units colliders, and takes away those of the units about to break.
//!
//! Nothing breaks here, so a wrong guess costs little: the collider is back for the next step.

use avian3d::collider_tree::ColliderTrees;
use avian3d::collision::collider::contact_query::contact;
use avian3d::dynamics::solver::solver_body::SolverBody;
use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use breakaway::{Aabb, Role, Step, UnitPart};

use super::colliders::SolidUnits;
use super::motions::{Motion, Motions};
use super::shapes::{AvianBody, AvianBodyItem, SKIN, Shapes, with_skin};
use crate::world::BreakawayWorld;

/// How many steps ahead a break is foreseen. Avian makes contacts a step early, forces add speed
/// during one, and a character is moved before it.
const STEPS_AHEAD: f32 = 2.0;

/// A push of fewer metres a second than this is not followed.
const LEAST_PUSH: f32 = 0.5;

#[derive(SystemParam)]
pub(super) struct Foresight<'w, 's> {
    shapes: Shapes<'w, 's>,
    time: Res<'w, Time>,
    solids: ResMut<'w, SolidUnits>,
    world: ResMut<'w, BreakawayWorld>,
}

impl Foresight<'_, '_> {
    fn clear_way(&mut self, body: &AvianBodyItem, velocity: Vec3, spin: Vec3) {
        let (ahead, from) = (Step::new(self.time.delta_secs() * STEPS_AHEAD), body.isometry());
        let turn = Quat::from_scaled_axis(spin * ahead.seconds);
        let to = Isometry3d::new(
            Vec3::from(from.translation) + velocity * ahead.seconds,
            turn * from.rotation,
        );
        let path = Motion { from, to, velocity, mass: body.mass.value() };
        let mut reach = Aabb::EMPTY;
        self.shapes.for_each_on_path(body, &path, |part| reach = reach.union(&part.path_bounds()));
        let is_near_solid = self.solids.cover(
            body.entity,
            reach.grown(self.shapes.settings.margin),
            velocity.length(),
            &self.world,
        );
        if !is_near_solid || (body.is_loose() && !path.could_break_any(&self.world)) {
            return;
        }
        self.shapes.for_each_on_path(body, &path, |mut part| {
            part.shape = with_skin(part.shape);
            let hits =
                self.world.foresee_sweep(&part, ahead).map(|sweep| sweep.hits).unwrap_or_default();
            for hit in hits.iter().filter(|hit| hit.outcome.gave_way()) {
                self.solids.give_way(UnitPart { set: hit.set, unit: hit.unit });
            }
        });
    }
}

pub(super) fn clear_ways(
    bodies: Query<(AvianBody, &LinearVelocity, &AngularVelocity), With<SolverBody>>,
    mut motions: ResMut<Motions>,
    mut foresight: Foresight,
) {
    motions.starts.clear();
    foresight.solids.stop_giving_way();
    if foresight.world.role() == Role::Preview {
        return foresight.solids.uncover_all();
    }
    for (body, velocity, spin) in bodies.iter().filter(|(body, ..)| body.counts()) {
        motions.starts.insert(body.entity, (body.isometry(), velocity.0));
        foresight.clear_way(&body, velocity.0, spin.0);
    }
}

type Placed<'a> = (&'a Collider, &'a Position, &'a Rotation, &'a ColliderAabb, &'a CollisionLayers);

/// A crate that leans on a fence gets its speed and meets the fence in the same step, and would
/// stop the car that rams it. A crate that stands clear has no contact with the fence in that step.
pub(super) fn follow_pushes(
    awake: Query<(Entity, &LinearVelocity), With<SolverBody>>,
    bodies: Query<(AvianBody, &LinearVelocity)>,
    colliders: Query<Placed, (Without<Sensor>, Without<ColliderDisabled>)>,
    (trees, contacts): (Res<ColliderTrees>, Res<ContactGraph>),
    mut foresight: Foresight,
) {
    let is_touched =
        |collider| contacts.contact_edges_with(collider).any(|edge| edge.is_touching());
    if !foresight.solids.colliders().any(is_touched) {
        return;
    }
    let moving = awake.iter().filter(|(_, velocity)| velocity.length() >= LEAST_PUSH);
    let mut movers: Vec<_> = moving.map(|(entity, velocity)| (entity, velocity.0)).collect();
    let mut pushed = EntityHashSet::default();
    while let Some((mover, velocity)) = movers.pop() {
        let Ok((mover, _)) = bodies.get(mover) else {
            continue;
        };
        let reach = velocity.length() * foresight.time.delta_secs() + SKIN;
        for own in colliders.iter_many(mover.colliders.iter()) {
            let tree = &trees.dynamic_tree;
            tree.aabb_traverse(own.3.grow(Vec3::splat(reach)).into(), |proxy| {
                let found = tree.get_proxy(proxy).and_then(|proxy| {
                    Some((colliders.get(proxy.collider).ok()?, bodies.get(proxy.body?).ok()?))
                });
                let Some((other, (target, its_velocity))) = found else {
                    return true;
                };
                let share = if mover.is_dynamic() {
                    mover.mass.value() / (mover.mass.value() + target.mass.value())
                } else {
                    1.0
                };
                if target.entity != mover.entity
                    && !pushed.contains(&target.entity)
                    && let Some(push) =
                        push_between(own, other, reach, (velocity - its_velocity.0) * share)
                {
                    pushed.insert(target.entity);
                    movers.push((target.entity, its_velocity.0 + push));
                    foresight.clear_way(&target, its_velocity.0 + push, Vec3::ZERO);
                }
                true
            });
        }
    }
}

fn push_between(own: Placed, other: Placed, reach: f32, closing: Vec3) -> Option<Vec3> {
    if closing.length() < LEAST_PUSH || !own.4.interacts_with(*other.4) {
        return None;
    }
    let normal = contact(own.0, *own.1, *own.2, other.0, *other.1, *other.2, reach)
        .ok()??
        .global_normal1(own.2);
    Some(normal * closing.dot(normal)).filter(|_| closing.dot(normal) >= LEAST_PUSH)
}

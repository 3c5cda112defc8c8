//! After a step: breaks what the bodies really met, and slows them for it.

use avian3d::dynamics::solver::solver_body::SolverBody;
use avian3d::prelude::*;
use bevy::prelude::*;
use breakaway::{Role, Step};

use super::host::PhysicsHost;
use super::motions::{Motion, Motions, StepHits};
use super::shapes::{AvianBody, Shapes, with_skin};
use crate::bodies::{ContactBody, ScriptedPaths};
use crate::convert::entity;
use crate::events::{BodyMetUnit, announce};
use crate::world::BreakawayWorld;

/// A body that loses this many metres a second in one step may have run into something.
const JOLT: f32 = 0.1;

/// The number of the physics step that is running, for a game that replays steps (rollback netcode).
///
/// Keep it up to date, and call [`begin_replay`](breakaway::World::begin_replay) on going back. A
/// unit that was broken in the replayed steps then slows the body as before, and does not play again.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct StepNumber(pub u64);

pub(super) fn measure(
    bodies: Query<(AvianBody, &LinearVelocity), With<SolverBody>>,
    time: Res<Time>,
    mut motions: ResMut<Motions>,
    world: Res<BreakawayWorld>,
) {
    let Motions { starts, latest, earlier, must_wake } = &mut *motions;
    std::mem::swap(latest, earlier);
    latest.clear();
    *must_wake = false;
    for (body, after) in bodies.iter().filter(|(body, _)| body.counts()) {
        let (to, last) = (body.isometry(), earlier.get(&body.entity));
        // A body that was knocked awake in this step had no start.
        let woken = || {
            (
                Isometry3d::new(
                    Vec3::from(to.translation) - after.0 * time.delta_secs(),
                    to.rotation,
                ),
                after.0,
            )
        };
        let (start, before) = starts.get(&body.entity).copied().unwrap_or_else(woken);
        // Kinematic bodies are mostly moved between steps; for a dynamic one that is a teleport.
        let from = last.filter(|_| !body.is_dynamic()).map_or(start, |last| last.to);
        let velocity =
            if before.length_squared() > after.length_squared() { before } else { after.0 };
        let motion = Motion { from, to, velocity, mass: body.mass.value() };
        let has_jumped =
            from.translation.distance(to.translation) > 2.0 * velocity.length() * time.delta_secs();
        *must_wake |= body.is_loose()
            && motion.could_break_any(&world)
            && (has_jumped || last.is_none_or(|last| motion.outdoes(last)));
        latest.insert(body.entity, motion);
    }
}

pub(super) fn sweep(
    contact_bodies: Query<(AvianBody, &LinearVelocity), With<ContactBody>>,
    (shapes, mut host): (Shapes, PhysicsHost),
    (time, number): (Res<Time>, Option<Res<StepNumber>>),
    (motions, scripted): (Res<Motions>, Res<ScriptedPaths>),
    mut hits: ResMut<StepHits>,
    mut world: ResMut<BreakawayWorld>,
) {
    if world.role() == Role::Preview {
        return;
    }
    let step = Step::new(time.delta_secs());
    let step = number.map_or(step, |number| step.numbered(number.0));
    for (body, after) in contact_bodies.iter().filter(|(body, _)| body.is_swept_here()) {
        let Some(motion) = motions.latest.get(&body.entity) else {
            continue;
        };
        let (mut kept, earlier_hits) = (1.0, hits.0.len());
        shapes.for_each_on_path(&body, motion, |part| {
            match world.sweep_contact_body(&part.with_velocity(motion.velocity * kept), step) {
                Ok(sweep) => {
                    kept *= sweep.speed_kept;
                    hits.0.extend(sweep.hits);
                }
                Err(error) => warn_once!("body {} breaks nothing: {error}", body.entity),
            }
        });
        // Avian stops a body a hair short of what holds it, so its real path meets nothing.
        if hits.0.len() == earlier_hits && motion.velocity.distance(after.0) > JOLT {
            shapes.for_each_on_path(&body, motion, |mut part| {
                part.shape = with_skin(part.shape);
                let near =
                    world.foresee_sweep(&part, step).map(|sweep| sweep.hits).unwrap_or_default();
                hits.0.extend(near.iter().filter(|hit| hit.is_solid && !hit.outcome.gave_way()));
            });
        }
    }
    if motions.must_wake || scripted.has_ticked {
        world.wake_any_body_check(&mut host);
    }
    hits.0.extend(world.after_physics_step(step, &mut host).unwrap_or_default());
}

pub(super) fn slow_down(
    mut hits: ResMut<StepHits>,
    mut velocities: Query<&mut LinearVelocity>,
    mut commands: Commands,
) {
    for hit in hits.0.drain(..) {
        let entity = entity(hit.body.0);
        if let (true, Ok(mut velocity)) = (hit.speed_kept < 1.0, velocities.get_mut(entity)) {
            velocity.0 *= hit.speed_kept;
        }
        announce(&mut commands, BodyMetUnit { entity, hit });
    }
}

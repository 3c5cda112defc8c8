//! The calls that go around a game's step.

use std::fmt;

use breakaway::{Aabb, Body, BodyHit, Host, Primitive, Step, UnitPart, World};
use rapier3d::prelude::{RigidBodyHandle, Vector};

use crate::bodies::Bodies;
use crate::colliders::UnitColliders;
use crate::ground::WithGround;
use crate::handles::body_handle;
use crate::look_ahead::{LookAhead, clear_way};
use crate::real_path::{ready_loose_body, sweep_contact_body};
use crate::scene::Scene;
use crate::settings::{AdapterSettings, BodyRole};
use crate::tracked::Marks;

/// Ties one [`World`] to one Rapier simulation. The [front page](crate) shows the loop.
///
/// It is a [`Host`] that knows the bodies and the units' colliders: give it to the lookups from a
/// collider. It knows no ground, so [`update`](Self::update) the world through it.
///
/// A game that snapshots its whole simulation for rollback clones the adapter with it, as the
/// adapter holds handles of colliders.
#[derive(Clone)]
pub struct RapierAdapter {
    bodies: Bodies,
    colliders: UnitColliders,
    look_ahead: LookAhead,
    /// The step that has begun and not ended.
    step: Option<Step>,
    hits: Vec<BodyHit>,
}

impl RapierAdapter {
    /// An adapter with the default [`AdapterSettings`].
    pub fn new() -> Self {
        Self::with_settings(&AdapterSettings::default())
    }

    /// An adapter with other settings.
    pub fn with_settings(settings: &AdapterSettings) -> Self {
        Self {
            bodies: Bodies::default(),
            colliders: UnitColliders::new(settings),
            look_ahead: LookAhead::default(),
            step: None,
            hits: Vec::new(),
        }
    }

    /// Says what a body is to the props. Until then it is [loose](BodyRole::Loose). A body that the
    /// game removes from Rapier is forgotten without a call.
    pub fn set_body_role(&mut self, body: RigidBodyHandle, role: BodyRole) {
        self.bodies.mark(body, Marks { role, ..self.bodies.marks_of(body) });
    }

    /// Says who is blamed for a body's breaks.
    pub fn set_instigator(&mut self, body: RigidBodyHandle, instigator: Option<u32>) {
        self.bodies.mark(body, Marks { instigator, ..self.bodies.marks_of(body) });
    }

    /// Call it just before each physics step, after the game has applied its forces and impulses.
    ///
    /// It notes where the bodies are, gives the solid units near them colliders, and takes away for
    /// this step those of the units that are about to break.
    pub fn before_step<'a>(&mut self, world: &mut World, physics: impl Into<Scene<'a>>) {
        self.begin(world, &mut physics.into(), None);
    }

    /// As [`before_step`](Self::before_step), in a game that [replays](World::begin_replay) its
    /// physics: what breaks is remembered under the step's number.
    pub fn before_numbered_step<'a>(
        &mut self,
        world: &mut World,
        physics: impl Into<Scene<'a>>,
        tick: u64,
    ) {
        self.begin(world, &mut physics.into(), Some(tick));
    }

    fn begin(&mut self, world: &mut World, scene: &mut Scene, tick: Option<u64>) {
        let step = Step::new(scene.seconds());
        self.step = Some(tick.map_or(step, |tick| step.numbered(tick)));
        self.bodies.survey(scene);
        for mut gone in self.bodies.gone.drain(..) {
            self.colliders.hold(world, scene, &mut gone, Aabb::EMPTY);
        }
        self.colliders.follow(world, scene, &mut self.bodies.all);
        if self.colliders.has_solids {
            self.look_ahead.run(world, scene, &mut self.bodies, &mut self.colliders);
        }
    }

    /// Call it just after each physics step. It breaks what the bodies met, slows them for it, and
    /// removes the colliders of what broke.
    ///
    /// Returns what each body met, also what held and why. A loose body that is too light or too slow
    /// for every unit is not swept; [`World::foresee_sweep`] tells what it met. Without a
    /// [`before_step`](Self::before_step) it knows of no path, and does nothing.
    pub fn after_step<'a>(
        &mut self,
        world: &mut World,
        physics: impl Into<Scene<'a>>,
    ) -> &[BodyHit] {
        self.hits.clear();
        if let Some(step) = self.step.take() {
            self.end(world, &mut physics.into(), step);
        }
        &self.hits
    }

    fn end(&mut self, world: &mut World, scene: &mut Scene, step: Step) {
        let (mut has_threats, mut has_news) = (false, false);
        for tracked in &mut self.bodies.all {
            let Some(body) = scene.bodies.get(tracked.handle) else {
                continue;
            };
            tracked.end_step(body);
            match tracked.marks.role {
                _ if !tracked.is_awake => {}
                BodyRole::Contact => {
                    sweep_contact_body(world, scene, tracked, step, &mut self.hits)
                }
                BodyRole::Loose => {
                    let is_threat = ready_loose_body(world, scene, tracked, step);
                    has_threats |= is_threat;
                    has_news |= is_threat && tracked.is_news();
                }
                _ => {}
            }
            tracked.has_appeared = false;
        }
        self.bodies.note_moved();
        if has_news {
            world.wake_any_body_check(self);
        }
        if let Ok(hits) = world.after_physics_step(step, self) {
            self.hits.extend_from_slice(hits);
        }
        if has_threats {
            let parts = self.bodies.all.iter_mut().flat_map(|body| &mut body.fitting.parts);
            parts.for_each(|part| part.share = 1.0);
        }
        for hit in self.hits.iter().filter(|hit| hit.speed_kept < 1.0) {
            if let Some(body) =
                scene.bodies.get_mut(body_handle(hit.body)).filter(|body| body.is_dynamic())
            {
                body.set_linvel(body.linvel() * hit.speed_kept, true);
            }
        }
        self.colliders.follow(world, scene, &mut self.bodies.all);
        self.colliders.stand_again(world, scene);
    }

    /// Call it each frame in place of [`World::update`]. Units then wait to respawn while a body is
    /// in their place, and debris lands on the fixed colliders that are no sensors and no units.
    pub fn update<'a>(&mut self, world: &mut World, physics: impl Into<Scene<'a>>, now: f64) {
        let scene = &physics.into();
        world.update_with(now, &mut WithGround { bodies: &mut self.bodies, scene });
    }

    /// Lets a character through the solid units that it is about to break. Call it before Rapier's
    /// character controller, with the same desired translation, or the controller stops short of them.
    ///
    /// The downward part, which games add to keep a character on the ground, counts only as far as
    /// the character is falling already.
    pub fn clear_way<'a>(
        &mut self,
        world: &mut World,
        physics: impl Into<Scene<'a>>,
        character: RigidBodyHandle,
        translation: Vector,
    ) {
        let scene = &mut physics.into();
        self.colliders.follow(world, scene, &mut self.bodies.all);
        let Some(body) = scene.bodies.get(character).filter(|_| self.colliders.has_solids) else {
            return;
        };
        let Some(place) = self.bodies.find(character, body, scene.colliders) else {
            return;
        };
        let (tracked, velocity) = (&mut self.bodies.all[place], translation / scene.seconds());
        tracked.stand_at(body);
        self.colliders.surround(world, scene, tracked, velocity);
        let velocity = velocity.with_y(velocity.y.max(tracked.velocity.y.min(0.0)));
        if clear_way(world, scene, &mut self.colliders, tracked, velocity).breaks {
            tracked.cleared_for = Some(velocity);
        }
        self.bodies.note_moved();
    }

    /// Brings the colliders up to date with levels that have changed since the last step. The calls
    /// around a step do this too; it is for a query between a hit or an update and the next step.
    pub fn sync_colliders<'a>(&mut self, world: &World, physics: impl Into<Scene<'a>>) {
        self.colliders.follow(world, &mut physics.into(), &mut self.bodies.all);
    }

    /// Removes all the units' colliders from Rapier. Call it before dropping the adapter or giving it
    /// another [`World`], if the simulation lives on. Bodies keep their roles.
    pub fn remove_colliders<'a>(&mut self, physics: impl Into<Scene<'a>>) {
        self.colliders.remove_all(&mut physics.into(), &mut self.bodies.all);
    }

    /// How many colliders the units have now.
    pub fn collider_count(&self) -> usize {
        self.colliders.count()
    }
}

impl Host for RapierAdapter {
    fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        self.bodies.bodies_in(region, bodies);
    }

    fn unit_part(&self, primitive: Primitive) -> Option<UnitPart> {
        self.colliders.unit_of(primitive)
    }
}

impl Default for RapierAdapter {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for RapierAdapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RapierAdapter")
            .field("bodies", &self.bodies.all.len())
            .field("colliders", &self.collider_count())
            .finish_non_exhaustive()
    }
}

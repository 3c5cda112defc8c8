//! Colliders for the solid units near bodies.
//!
//! Each body holds the solid units of a box somewhat larger than it needs, and asks the index again
//! only when it leaves that box. Broken units are held too, so a change of level never needs the
//! index: the held units' levels are compared when the world's revision has moved.

use std::collections::hash_map::Entry;

use breakaway::{Aabb, Collision, HitBox, Primitive, UnitPart, World};
use rapier3d::prelude::{Collider, ColliderHandle, SharedShape, Vector};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::handles::{pose_in, primitive, user_data_of};
use crate::scene::Scene;
use crate::settings::AdapterSettings;
use crate::tracked::Tracked;

/// A body's box is larger than it needs by this many metres all round, and by its travel in this
/// many seconds ahead, up to this many metres. So a car asks the index about five times a second.
const SLACK: f32 = 1.0;
const LEAD_SECONDS: f32 = 0.2;
const LONGEST_LEAD: f32 = 8.0;
/// Shapes of removed colliders that are kept, so that a new collider needs no allocation.
const MOST_SPARES: usize = 1024;

#[derive(Clone, Default)]
struct Held {
    holders: u32,
    /// The level that its colliders show; none while it gives way.
    level: Option<u8>,
    colliders: SmallVec<[ColliderHandle; 2]>,
}

/// Makes and removes Rapier's colliders.
#[derive(Clone)]
struct Workshop {
    template: Collider,
    spares: Vec<SharedShape>,
    units: FxHashMap<Primitive, UnitPart>,
}

#[derive(Clone)]
pub(crate) struct UnitColliders {
    pub margin: f32,
    /// Whether any loaded set has a solid definition.
    pub has_solids: bool,
    held: FxHashMap<UnitPart, Held>,
    giving_way: Vec<UnitPart>,
    workshop: Workshop,
    revision: Option<u64>,
    layout_revision: Option<u64>,
}

impl UnitColliders {
    pub(crate) fn new(settings: &AdapterSettings) -> Self {
        Self {
            margin: settings.margin(),
            has_solids: false,
            held: FxHashMap::default(),
            giving_way: Vec::new(),
            workshop: Workshop {
                template: settings.collider.build(),
                spares: Vec::new(),
                units: FxHashMap::default(),
            },
            revision: None,
            layout_revision: None,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.workshop.units.len()
    }

    pub(crate) fn unit_of(&self, collider: Primitive) -> Option<UnitPart> {
        self.workshop.units.get(&collider).copied()
    }

    /// Brings the colliders up to date with the world's levels and layouts.
    pub(crate) fn follow(&mut self, world: &World, scene: &mut Scene, bodies: &mut [Tracked]) {
        if self.revision.replace(world.revision()) == Some(world.revision()) {
            return;
        }
        let layouts = Some(world.layout_revision());
        let is_laid_out_anew = std::mem::replace(&mut self.layout_revision, layouts) != layouts;
        if is_laid_out_anew {
            self.has_solids = world
                .sets()
                .filter_map(|set| world.prop_set(set).ok())
                .any(|set| set.definitions().iter().any(|d| d.collision == Collision::Solid));
            for body in bodies {
                let region = if self.has_solids { body.region } else { Aabb::EMPTY };
                self.hold(world, scene, body, region);
            }
        }
        for (&part, held) in &mut self.held {
            if held.level.is_some_and(|level| is_laid_out_anew || level != level_of(world, part)) {
                self.workshop.show(world, scene, part, held);
            }
        }
    }

    /// Sees to it that a body which moves at `velocity` in the coming step finds colliders.
    #[inline]
    pub(crate) fn surround(
        &mut self,
        world: &World,
        scene: &mut Scene,
        body: &mut Tracked,
        velocity: Vector,
    ) {
        // Anything faster is a teleport, and must not bring the colliders of a whole district.
        let is_real = velocity.length_squared() <= world.settings().max_body_speed.powi(2) * 4.0;
        let velocity = if is_real { velocity } else { Vector::ZERO };
        let start = body.start.translation;
        let (end, reach) = (start + velocity * scene.seconds(), body.fitting.radius + self.margin);
        let (min, max) = (start.min(end) - reach, start.max(end) + reach);
        if min.cmpge(body.region.min.into()).all() && max.cmple(body.region.max.into()).all() {
            return;
        }
        let lead = (velocity * LEAD_SECONDS).clamp_length_max(LONGEST_LEAD);
        let region = Aabb::new(min.min(min + lead).to_array(), max.max(max + lead).to_array());
        self.hold(world, scene, body, region.grown(SLACK));
    }

    /// Makes a body hold the solid units of `region`, and no others.
    pub(crate) fn hold(
        &mut self,
        world: &World,
        scene: &mut Scene,
        body: &mut Tracked,
        region: Aabb,
    ) {
        let before = body.near.len();
        body.region = region;
        world.for_each_unit_near(region, |part| {
            let definition =
                world.prop_set(part.set).ok().and_then(|set| set.unit_definition(part.unit));
            if definition.is_some_and(|definition| definition.collision == Collision::Solid) {
                body.near.push(part);
                let held = self.held.entry(part).or_default();
                held.holders += 1;
                if held.holders == 1 {
                    self.workshop.show(world, scene, part, held);
                }
            }
        });
        for part in body.near.drain(..before) {
            if let Entry::Occupied(mut held) = self.held.entry(part) {
                held.get_mut().holders -= 1;
                if held.get().holders == 0 {
                    self.workshop.keep_first(0, scene, &mut held.remove());
                }
            }
        }
    }

    /// Leaves nothing that was learnt from the world.
    pub(crate) fn remove_all(&mut self, scene: &mut Scene, bodies: &mut [Tracked]) {
        // In a fixed order, since Rapier hands the freed handles out again.
        let mut held: Vec<_> = self.held.drain().collect();
        held.sort_unstable_by_key(|(part, _)| *part);
        for (_, mut held) in held {
            self.workshop.keep_first(0, scene, &mut held);
        }
        for body in bodies {
            body.near.clear();
            (body.region, body.has_appeared) = (Aabb::EMPTY, true);
        }
        self.giving_way.clear();
        (self.revision, self.layout_revision) = (None, None);
    }

    /// Takes a unit's colliders away until [`stand_again`](Self::stand_again).
    pub(crate) fn give_way(&mut self, scene: &mut Scene, part: UnitPart) {
        if let Some(held) = self.held.get_mut(&part).filter(|held| held.level.is_some()) {
            held.level = None;
            self.workshop.keep_first(0, scene, held);
            self.giving_way.push(part);
        }
    }

    pub(crate) fn stand_again(&mut self, world: &World, scene: &mut Scene) {
        for part in self.giving_way.drain(..) {
            if let Some(held) = self.held.get_mut(&part) {
                self.workshop.show(world, scene, part, held);
            }
        }
    }
}

fn level_of(world: &World, part: UnitPart) -> u8 {
    world.units(part.set).map_or(0, |units| units.unit_level(part.unit))
}

impl Workshop {
    /// Gives a unit the colliders of its shown level. One that is right already is left alone, or
    /// the bodies that sleep on it would wake.
    fn show(&mut self, world: &World, scene: &mut Scene, part: UnitPart, held: &mut Held) {
        held.level = Some(level_of(world, part));
        let mut count = 0;
        world.for_each_hit_box_of(part, |hit_box| {
            let current = held.colliders.get(count).and_then(|&handle| scene.colliders.get(handle));
            if !current.is_some_and(|collider| is_same(collider, &hit_box)) {
                self.keep_first(count, scene, held);
                held.colliders.push(self.insert(scene, part, &hit_box));
            }
            count += 1;
        });
        self.keep_first(count, scene, held);
    }

    fn insert(&mut self, scene: &mut Scene, part: UnitPart, hit_box: &HitBox) -> ColliderHandle {
        let mut collider = self.template.clone();
        let mut shape = self.spares.pop().unwrap_or_else(|| SharedShape::cuboid(1.0, 1.0, 1.0));
        if let Some(cuboid) = shape.make_mut().as_cuboid_mut() {
            cuboid.half_extents = hit_box.half_extents.into();
        }
        collider.set_shape(shape);
        collider.set_position(pose_in(&hit_box.pose));
        collider.user_data = user_data_of(part);
        let bounds = collider.compute_broad_phase_aabb(scene.integration_parameters, scene.bodies);
        let handle = scene.colliders.insert(collider);
        scene.broad_phase.set_aabb(scene.integration_parameters, handle, bounds);
        self.units.insert(primitive(handle), part);
        handle
    }

    fn keep_first(&mut self, count: usize, scene: &mut Scene, held: &mut Held) {
        for handle in held.colliders.drain(count..) {
            self.units.remove(&primitive(handle));
            let removed = scene.colliders.remove(
                handle,
                scene.islands,
                scene.bodies,
                scene.soft_bodies,
                true,
            );
            let has_room = self.spares.len() < MOST_SPARES;
            let shape = removed.map(|collider| collider.shared_shape().clone());
            self.spares.extend(shape.filter(|shape| has_room && shape.as_cuboid().is_some()));
        }
    }
}

fn is_same(collider: &Collider, hit_box: &HitBox) -> bool {
    let half_extents = collider.shape().as_cuboid().map(|cuboid| cuboid.half_extents.to_array());
    half_extents == Some(hit_box.half_extents) && *collider.position() == pose_in(&hit_box.pose)
}

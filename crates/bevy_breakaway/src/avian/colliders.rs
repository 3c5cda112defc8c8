//! Colliders for the solid units that are near a body, and for no others.
//!
//! Each body *covers* a box a little larger than it needs, and asks the core again only when it
//! leaves that box. A sleeping body keeps its cover at no cost.

use avian3d::dynamics::solver::islands::WakeBody;
use avian3d::prelude::*;
use bevy::ecs::entity::EntityHashMap;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use breakaway::{Aabb, Collision, HitBox, UnitPart};

use crate::convert::transform;
use crate::world::BreakawayWorld;

/// A cover reaches this many metres, and this many seconds of travel, beyond what is needed now.
const SLACK: (f32, f32) = (1.0, 0.1);

/// The colliders of solid units. A change holds for those that are made after it.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ColliderSettings {
    /// The layers of all units. A collider that does not interact with them neither meets nor
    /// breaks any. By default they are Avian's.
    pub layers: CollisionLayers,
    /// How far around a body's path units have colliders, in metres. The default, 1, covers a
    /// knock during the step and a car's ray-cast wheels.
    pub margin: f32,
    /// By default Avian's.
    pub friction: Friction,
    /// The layers of the static bodies that debris lands on. By default all.
    pub ground: LayerMask,
}

impl Default for ColliderSettings {
    fn default() -> Self {
        Self { layers: default(), margin: 1.0, friction: default(), ground: LayerMask::ALL }
    }
}

/// Marks the static collider of one hit box of a solid unit. It also has a [`UnitPart`](crate::UnitPart).
///
/// These exist only near bodies, so aim weapons with [`cast_ray`](breakaway::World::cast_ray).
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct UnitCollider;

struct Cover {
    region: Aabb,
    /// Broken ones too, since they may come back.
    units: Vec<UnitPart>,
}

#[derive(Default)]
struct Solid {
    covers: u32,
    gives_way: bool,
    colliders: Vec<(HitBox, Entity)>,
}

#[derive(Resource, Default)]
pub(super) struct SolidUnits {
    covers: EntityHashMap<Cover>,
    units: HashMap<UnitPart, Solid>,
    giving_way: Vec<UnitPart>,
    stale: Vec<UnitPart>,
    revision: u64,
    layout_revision: u64,
}

impl SolidUnits {
    /// Makes sure that the solid units in `needed` get colliders. Returns whether there may be any.
    pub fn cover(
        &mut self,
        body: Entity,
        needed: Aabb,
        speed: f32,
        world: &BreakawayWorld,
    ) -> bool {
        self.follow_layout(world);
        match self.covers.get(&body) {
            Some(cover) if cover.region.union(&needed) == cover.region => !cover.units.is_empty(),
            _ => {
                // One wild velocity must not give a whole level colliders.
                let top_speed = world.settings().max_body_speed;
                let region = if speed <= top_speed {
                    needed.grown(SLACK.0 + speed * SLACK.1)
                } else {
                    Aabb::EMPTY
                };
                self.cover_anew(body, region, world)
            }
        }
    }

    fn cover_anew(&mut self, body: Entity, region: Aabb, world: &BreakawayWorld) -> bool {
        self.uncover(body);
        let mut units = Vec::new();
        world.for_each_unit_near(region, |part| {
            let definition =
                world.prop_set(part.set).ok().and_then(|props| props.unit_definition(part.unit));
            if definition.is_some_and(|definition| definition.collision == Collision::Solid) {
                self.units.entry(part).or_default().covers += 1;
                units.push(part);
            }
        });
        self.stale.extend(&units);
        let has_units = !units.is_empty();
        self.covers.insert(body, Cover { region, units });
        has_units
    }

    fn uncover(&mut self, body: Entity) {
        for part in self.covers.remove(&body).into_iter().flat_map(|cover| cover.units) {
            self.units.entry(part).and_modify(|solid| solid.covers -= 1);
            self.stale.push(part);
        }
    }

    pub fn colliders(&self) -> impl Iterator<Item = Entity> {
        self.units.values().flat_map(|solid| &solid.colliders).map(|(_, entity)| *entity)
    }

    pub fn uncover_all(&mut self) {
        let bodies: Vec<_> = self.covers.keys().copied().collect();
        bodies.into_iter().for_each(|body| self.uncover(body));
    }

    /// Takes a unit's colliders away for one step.
    pub fn give_way(&mut self, part: UnitPart) {
        if let Some(solid) = self.units.get_mut(&part) {
            solid.gives_way = true;
            self.giving_way.push(part);
            self.stale.push(part);
        }
    }

    pub fn stop_giving_way(&mut self) {
        for part in self.giving_way.drain(..) {
            self.units.entry(part).and_modify(|solid| solid.gives_way = false);
            self.stale.push(part);
        }
    }

    fn follow_layout(&mut self, world: &BreakawayWorld) {
        if std::mem::replace(&mut self.layout_revision, world.layout_revision())
            != world.layout_revision()
        {
            let regions: Vec<_> =
                self.covers.iter().map(|(&body, cover)| (body, cover.region)).collect();
            for (body, region) in regions {
                self.cover_anew(body, region, world);
            }
        }
    }
}

pub(super) fn forget_body(removed: On<Remove, RigidBody>, mut solids: ResMut<SolidUnits>) {
    solids.uncover(removed.entity);
}

pub(super) fn update(
    mut solids: ResMut<SolidUnits>,
    world: Res<BreakawayWorld>,
    settings: Res<ColliderSettings>,
    contacts: Res<ContactGraph>,
    mut wanted: Local<Vec<HitBox>>,
    mut commands: Commands,
) {
    solids.follow_layout(&world);
    let SolidUnits { units, stale, revision, .. } = &mut *solids;
    if std::mem::replace(revision, world.revision()) != world.revision() {
        stale.extend(units.keys());
    }
    // In a fixed order, so that the same run gives Avian the same contacts.
    stale.sort_unstable();
    stale.dedup();
    for part in stale.drain(..) {
        let Some(solid) = units.get_mut(&part) else {
            continue;
        };
        wanted.clear();
        if solid.covers > 0 && !solid.gives_way {
            world.for_each_hit_box_of(part, |hit_box| wanted.push(hit_box));
        }
        if !solid.colliders.iter().map(|(hit_box, _)| hit_box).eq(wanted.iter()) {
            solid
                .colliders
                .drain(..)
                .for_each(|(_, entity)| despawn(entity, &contacts, &mut commands));
            let set = world.entity_or_placeholder(part.set);
            solid.colliders.extend(
                wanted
                    .iter()
                    .map(|hit_box| (*hit_box, spawn(hit_box, set, &settings, &mut commands))),
            );
        }
        if solid.covers == 0 {
            units.remove(&part);
        }
    }
}

fn spawn(
    hit_box: &HitBox,
    set: Entity,
    settings: &ColliderSettings,
    commands: &mut Commands,
) -> Entity {
    let (at, size) =
        (transform(hit_box.pose), (Vec3::from(hit_box.half_extents) * 2.0).max(Vec3::splat(1e-3)));
    let body = (RigidBody::Static, at, Position(at.translation), Rotation(at.rotation));
    let collider = (Collider::cuboid(size.x, size.y, size.z), settings.layers, settings.friction);
    commands
        .spawn((UnitCollider, crate::param::UnitPart { set, unit: hit_box.unit }, body, collider))
        .id()
}

/// Avian would leave a body that sleeps on the collider hanging in the air.
fn despawn(collider: Entity, contacts: &ContactGraph, commands: &mut Commands) {
    let touching = contacts.contact_edges_with(collider).filter(|edge| edge.is_touching());
    for body in touching
        .flat_map(|edge| [edge.body1, edge.body2])
        .flatten()
        .filter(|&body| body != collider)
    {
        commands.queue_silenced(WakeBody(body));
    }
    commands.entity(collider).try_despawn();
}

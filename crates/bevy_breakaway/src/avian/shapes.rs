//! A body's colliders as the shapes that the core sweeps.

use avian3d::parry::shape::{SharedShape, TypedShape};
use avian3d::prelude::*;
use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use breakaway::{Body, Shape};

use super::colliders::ColliderSettings;
use super::motions::Motion;
use crate::bodies::{Character, ContactBody, DrivenBy, Instigator};
use crate::convert::{body_id, pose};

/// What the plugin reads of a rigid body. The velocity is left out, because it is also written.
#[derive(QueryData)]
pub(super) struct AvianBody {
    pub entity: Entity,
    kind: &'static RigidBody,
    position: &'static Position,
    rotation: &'static Rotation,
    pub mass: &'static ComputedMass,
    pub colliders: &'static RigidBodyColliders,
    pub instigator: Option<&'static Instigator>,
    is_contact: Has<ContactBody>,
    is_driven: Has<DrivenBy>,
    is_character: Has<Character>,
}

impl AvianBodyItem<'_, '_> {
    /// Scenery and unmarked kinematic bodies, such as copies of other players' cars, break nothing.
    pub fn counts(&self) -> bool {
        self.kind.is_dynamic() || self.is_contact || self.is_driven || self.is_character
    }

    pub fn is_dynamic(&self) -> bool {
        self.kind.is_dynamic()
    }

    pub fn is_static(&self) -> bool {
        self.kind.is_static()
    }

    pub fn is_swept_here(&self) -> bool {
        self.is_contact && !self.is_driven
    }

    pub fn is_loose(&self) -> bool {
        !self.is_contact && !self.is_driven
    }

    pub fn isometry(&self) -> Isometry3d {
        Isometry3d::new(self.position.0, self.rotation.0)
    }
}

type Part<'a> = (&'a Collider, &'a ColliderTransform, Option<&'a CollisionLayers>);

#[derive(SystemParam)]
pub(super) struct Shapes<'w, 's> {
    colliders: Query<'w, 's, Part<'static>, (Without<Sensor>, Without<ColliderDisabled>)>,
    pub settings: Res<'w, ColliderSettings>,
}

impl Shapes<'_, '_> {
    /// Visits each shape of a body that can meet units, with its place in the body's frame.
    pub fn for_each(&self, body: &AvianBodyItem, mut visit: impl FnMut(Shape, Isometry3d)) {
        for entity in body.colliders.iter() {
            let Ok((collider, offset, layers)) = self.colliders.get(entity) else {
                continue;
            };
            if layers.copied().unwrap_or_default().interacts_with(self.settings.layers) {
                let offset = if entity == body.entity {
                    Isometry3d::IDENTITY
                } else {
                    Isometry3d::new(offset.translation, offset.rotation.0)
                };
                convert(collider.shape_scaled(), offset, &mut visit);
            }
        }
    }

    /// Visits the body once for each of its shapes, on this path.
    pub fn for_each_on_path(
        &self,
        body: &AvianBodyItem,
        motion: &Motion,
        mut visit: impl FnMut(Body),
    ) {
        self.for_each(body, |shape, offset| {
            let start = Body::new(
                body_id(body.entity),
                shape,
                body.mass.value(),
                pose(motion.from * offset),
            );
            let mut moved = start.moved_to(pose(motion.to * offset)).with_velocity(motion.velocity);
            moved.instigator = body.instigator.map(|instigator| instigator.0);
            moved.is_contact_body = !body.is_loose();
            visit(moved);
        });
    }
}

/// Boxes, balls and capsules stay as they are. Anything else is the box around it.
fn convert(shape: &SharedShape, at: Isometry3d, visit: &mut dyn FnMut(Shape, Isometry3d)) {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => visit(Shape::sphere(ball.radius), at),
        TypedShape::Capsule(capsule) => {
            let [a, b] =
                [capsule.segment.a, capsule.segment.b].map(|end| Vec3::from(end.to_array()));
            let upright = Quat::from_rotation_arc(Vec3::Y, (b - a).normalize_or(Vec3::Y));
            let shape = Shape::capsule(a.distance(b) + 2.0 * capsule.radius, capsule.radius);
            visit(shape, at * Isometry3d::new(a.midpoint(b), upright));
        }
        TypedShape::Compound(compound) => {
            for (inner, shape) in compound.shapes() {
                let inner = Isometry3d::new(
                    inner.translation.to_array(),
                    Quat::from_array(inner.rotation.to_array()),
                );
                convert(shape, at * inner, visit);
            }
        }
        _ => {
            let bounds = shape.compute_local_aabb();
            let [min, max] = [bounds.mins, bounds.maxs].map(|corner| Vec3::from(corner.to_array()));
            visit(Shape::cuboid(max - min), at * Isometry3d::from_translation(min.midpoint(max)));
        }
    }
}

/// Metres past Avian's tolerance and a character's skin: within this, two things touch.
pub(super) const SKIN: f32 = 0.03;

pub(super) fn with_skin(shape: Shape) -> Shape {
    match shape {
        Shape::Cuboid { half_extents } => Shape::cuboid((Vec3::from(half_extents) + SKIN) * 2.0),
        Shape::Sphere { radius } => Shape::sphere(radius + SKIN),
        Shape::Capsule { half_height, radius } => {
            Shape::capsule(2.0 * (half_height + radius + SKIN), radius + SKIN)
        }
        other => other,
    }
}

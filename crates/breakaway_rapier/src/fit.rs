//! A body's colliders as the boxes, balls and capsules that the core sweeps.
//!
//! Those three are taken as they are. Anything else gets the smallest of them that encloses it: a
//! fit that left a corner out would let a unit's collider stop the body before the sweep met it.

use std::f32::consts::PI;
use std::sync::Arc;

use breakaway::Shape as Fit;
use rapier3d::parry::shape::TypedShape;
use rapier3d::prelude::*;
use smallvec::SmallVec;

/// A compound of more shapes than this is fitted whole, as each costs a sweep.
const MOST_CHILDREN: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub shape: Fit,
    /// In the body's frame; none if it is the body's own, as for most.
    pub offset: Option<Pose>,
    pub collider: ColliderHandle,
    /// The share of its path in this step that counts: less than 1 if a wall was in the way.
    pub share: f32,
}

impl Part {
    #[inline]
    pub(crate) fn pose_on(&self, body: &Pose) -> Pose {
        self.offset.map_or(*body, |offset| *body * offset)
    }
}

/// What a collider was when it was fitted. While the shape is shared with us Rapier copies it to
/// change it, so its address tells of any change.
#[derive(Clone)]
struct Source {
    collider: ColliderHandle,
    shape: SharedShape,
    offset: Pose,
}

#[derive(Clone, Default)]
pub(crate) struct Fitting {
    pub parts: SmallVec<[Part; 1]>,
    /// No point of a part is farther than this from the body's origin.
    pub radius: f32,
    sources: SmallVec<[Source; 1]>,
}

impl Fitting {
    /// Fits the body anew if its colliders have changed, and returns whether they have.
    pub(crate) fn refresh(&mut self, body: &RigidBody, colliders: &ColliderSet) -> bool {
        let current = || {
            body.colliders().iter().filter_map(|&handle| {
                let collider = colliders.get(handle)?;
                let offset = collider.position_wrt_parent()?;
                (collider.is_enabled() && !collider.is_sensor())
                    .then(|| (handle, collider.shared_shape(), offset))
            })
        };
        let mut known = self.sources.iter();
        let are_known = current().all(|(handle, shape, offset)| {
            known.next().is_some_and(|source| {
                source.collider == handle
                    && Arc::ptr_eq(&source.shape.0, &shape.0)
                    && source.offset == *offset
            })
        });
        if are_known && known.next().is_none() {
            return false;
        }
        self.sources.clear();
        self.parts.clear();
        self.radius = 0.0;
        for (collider, shape, &offset) in current() {
            match shape.as_compound().map(Compound::shapes) {
                Some(children) if children.len() <= MOST_CHILDREN => children
                    .iter()
                    .for_each(|(within, child)| self.add(collider, child, offset * *within)),
                _ => self.add(collider, shape, offset),
            }
            let shape = shape.clone();
            self.sources.push(Source { collider, shape, offset });
        }
        true
    }

    fn add(&mut self, collider: ColliderHandle, shape: &SharedShape, offset: Pose) {
        let (shape, within) = fit(shape);
        let offset = offset * within;
        let corner = Vector::from(shape.bounds(&breakaway::Pose::IDENTITY).max);
        let radius = offset.translation.length() + corner.length();
        // A half-space has no fit.
        if radius <= breakaway::limits::MAX_COORDINATE {
            self.radius = self.radius.max(radius);
            let offset = Some(offset).filter(|&offset| offset != Pose::IDENTITY);
            self.parts.push(Part { shape, offset, collider, share: 1.0 });
        }
    }
}

/// The fit, and where its middle is in the shape's frame.
fn fit(shape: &SharedShape) -> (Fit, Pose) {
    let upright = |half_height, radius| Fit::Capsule { half_height, radius };
    let bounds = shape.compute_local_aabb();
    let (middle, half) = (bounds.center(), bounds.half_extents());
    let round = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => return (Fit::sphere(ball.radius), Pose::IDENTITY),
        TypedShape::Capsule(capsule) => {
            let axis = (capsule.segment.b - capsule.segment.a).normalize_or(Vector::Y);
            let turn = Rotation::from_rotation_arc(Vector::Y, axis);
            let pose = Pose::from_parts(capsule.center(), turn);
            return (upright(capsule.half_height(), capsule.radius), pose);
        }
        TypedShape::Cylinder(_)
        | TypedShape::RoundCylinder(_)
        | TypedShape::Cone(_)
        | TypedShape::RoundCone(_) => Some((half.y, half.x)),
        TypedShape::ConvexPolyhedron(hull) => Some((0.0, farthest(hull.points(), middle))),
        TypedShape::TriMesh(mesh) => Some((0.0, farthest(mesh.vertices(), middle))),
        _ => None,
    };
    let fit = match round {
        Some((half_height, radius))
            if PI * radius * radius * (2.0 * half_height + radius * 4.0 / 3.0)
                < bounds.volume() =>
        {
            upright(half_height, radius)
        }
        _ => Fit::cuboid((half * 2.0).to_array()),
    };
    (fit, Pose::from_parts(middle, Rotation::IDENTITY))
}

fn farthest(points: &[Vector], from: Vector) -> f32 {
    points.iter().map(|point| point.distance(from)).fold(0.0, f32::max)
}

//! Contacts agree with parry's shape casts and distances.

use fastrand::Rng;
use glam::{Quat, Vec3};
use parry3d::math::{Pose as ParryPose, Rotation, Vector};
use parry3d::query::{self, ShapeCastOptions};
use parry3d::shape::SharedShape;

use super::scenes::{between, rotation, shape, vector};
use crate::geometry::{Geometry, shapes_touch};
use crate::{Aabb, Definition, Placement, Pose, Shape, Unit};

/// Parry iterates, and stops about this near the truth, in metres.
const TOLERANCE: f32 = 4e-3;

fn parry_pose(position: Vec3, rotation: Quat) -> ParryPose {
    ParryPose::from_parts(position.to_array().into(), Rotation::from_array(rotation.into()))
}

fn parry_shape(shape: &Shape) -> SharedShape {
    match *shape {
        Shape::Cuboid { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Capsule { half_height, radius } => SharedShape::capsule_y(half_height, radius),
    }
}

#[test]
fn contacts_agree_with_parry() {
    let rng = &mut Rng::with_seed(3);
    let (mut moving, mut inside, mut missed) = (0, 0, 0);
    for round in 0..20_000 {
        // Parry is given the scene without this offset. Positions are sixteenths, so it is exact.
        let offset = Vec3::splat([0.0, 4096.0][round % 2]);
        let snapped = |v: Vec3| (v * 16.0).round() / 16.0;
        let (center, size) = (vector(rng, 1.0), vector(rng, 3.0).abs() + 0.02);
        let scale = if rng.bool() { Vec3::ONE } else { vector(rng, 2.0) };
        let turn = rotation(rng);
        let placement = Placement::at(offset).with_rotation(turn * between(rng, 0.5, 2.0));
        let geometry = Geometry::build(
            &[Definition::new("box", Aabb::from_center_size(center, size))],
            &[Unit::new(0, placement.with_scale(scale))],
        );
        let target = Shape::cuboid(size * scale.abs());
        let middle = turn * (center * scale);
        let (still, still_pose) = (parry_shape(&target), parry_pose(middle, turn));

        let (shape, facing) = (shape(rng), rotation(rng));
        let motion = vector(rng, [0.0, 1.0, 8.0][round % 3]);
        let start = snapped(middle + vector(rng, 2.0) - motion);
        let from = Pose::new(start + offset, facing);
        let ours = geometry.first_hit(&shape, &from, motion, |_, _| Some(0));

        let cast = |shape: &Shape| {
            let (pose, velocity) = (parry_pose(start, facing), motion.to_array().into());
            let shape = parry_shape(shape);
            if query::intersection_test(&pose, &*shape, &still_pose, &*still).unwrap().intersecting
            {
                return Some(0.0);
            }
            let options = ShapeCastOptions::with_max_time_of_impact(1.0);
            query::cast_shapes(
                &pose,
                velocity,
                &*shape,
                &still_pose,
                Vector::ZERO,
                &*still,
                options,
            )
            .unwrap()
            .map(|hit| hit.time_of_impact)
        };
        // A graze makes the time ill-conditioned, so bracket it with a larger and a smaller shape.
        let fraction = ours.map_or(2.0, |contact| contact.fraction);
        let larger = geometry.sweep_unit(0, 0, &shape.grown(TOLERANCE), &from, motion);
        let context = format!("round {round}: {shape:?}, {ours:?}");
        assert!(cast(&shape.grown(TOLERANCE)).unwrap_or(2.0) <= fraction, "early, {context}");
        assert!(
            larger.map_or(2.0, |c| c.fraction) <= cast(&shape).unwrap_or(2.0),
            "late, {context}"
        );

        let Some(contact) = ours else {
            missed += 1;
            continue;
        };
        let then = parry_pose(start + motion * contact.fraction, facing);
        let point = (contact.point - offset).to_array().into();
        assert!(still.distance_to_point(&still_pose, point, true) < TOLERANCE, "{context}");
        assert!(parry_shape(&shape).distance_to_point(&then, point, true) < TOLERANCE, "{context}");
        assert!(contact.normal.is_normalized(), "{context}");

        // How far the shape must go along the normal to be clear of the box.
        let depth_along = |normal: Vector| {
            let furthest = |shape: &SharedShape, pose, way| {
                shape.as_support_map().unwrap().support_point(pose, way)
            };
            (furthest(&still, &still_pose, normal) - furthest(&parry_shape(&shape), &then, -normal))
                .dot(normal)
        };
        let depth = depth_along(contact.normal.to_array().into());
        if contact.fraction > 0.0 {
            moving += 1;
            assert!(depth.abs() < TOLERANCE, "{depth} deep, {context}");
            assert!(contact.normal.dot(motion) < TOLERANCE, "{context}");
        } else {
            inside += 1;
            let theirs = query::contact(&then, &*parry_shape(&shape), &still_pose, &*still, 0.1);
            let least = depth_along(-theirs.unwrap().unwrap().normal1);
            assert!(depth < least + TOLERANCE, "{depth} deep for {least}, {context}");
            let half = (size * scale.abs() * 0.5).into();
            assert!(shapes_touch(
                &shape.grown(1e-5),
                &Pose::new(start, facing),
                &Pose::new(middle, turn),
                half
            ));
        }
    }
    assert!(moving > 2000 && inside > 2000 && missed > 2000, "{moving} {inside} {missed}");
}

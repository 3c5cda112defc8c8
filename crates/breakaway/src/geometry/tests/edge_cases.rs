//! Cases whose answers are known by hand.

use fastrand::Rng;
use glam::{Quat, Vec3};

use super::scenes::{definitions, layouts, rotation, shape, vector};
use crate::geometry::{Contact, Geometry};
use crate::{Aabb, Definition, Placement, Pose, Shape, Unit};

fn one_box(size: [f32; 3], placement: Placement) -> Geometry {
    Geometry::build(&[Definition::plain_box("box", size)], &[Unit::new(0, placement)])
}

fn cast(geometry: &Geometry, shape: Shape, from: Pose, motion: Vec3) -> Option<Contact> {
    geometry.first_hit(&shape, &from, motion, |_, _| Some(0))
}

#[test]
fn nothing_tunnels_through_a_thin_pane() {
    let bullets = [
        (Shape::sphere(0.0), 0.0),
        (Shape::sphere(0.004), 0.004),
        (Shape::capsule(0.1, 0.01), 0.01),
        (Shape::cuboid([0.02; 3]), 0.01),
    ];
    for thickness in [0.02, 0.0] {
        let pane = one_box([2.0, 2.0, thickness], Placement::IDENTITY);
        for (bullet, nose) in bullets {
            for (step, side) in [(200.0 / 60.0, 1.0), (200.0, -1.0)] {
                let from = Pose::at([0.3, 1.0, side * step * 0.4]);
                let hit = cast(&pane, bullet, from, Vec3::Z * -side * step).unwrap();
                assert!((hit.fraction * step - (step * 0.4 - nose - thickness / 2.0)).abs() < 1e-4);
                assert!(hit.normal.abs_diff_eq(Vec3::Z * side, 1e-4), "{bullet:?} {hit:?}");
                assert!(hit.point.abs_diff_eq(Vec3::new(0.3, 1.0, side * thickness / 2.0), 1e-3));
            }
        }
    }
}

#[test]
fn a_flat_contact_is_reported_at_the_middle_of_the_shared_patch() {
    for yaw in [0.0, 0.7, std::f32::consts::FRAC_PI_2] {
        let turn = Quat::from_rotation_y(yaw);
        let panel = one_box([2.0, 1.0, 0.1], Placement::IDENTITY.with_yaw(yaw));
        let from = Pose::new(turn * Vec3::new(1.0, 1.0, 3.0), turn);
        for (shape, x, y) in
            [(Shape::cuboid([1.0; 3]), 0.75, 0.75), (Shape::capsule(2.0, 0.5), 1.0, 0.75)]
        {
            let hit = cast(&panel, shape, from, turn * Vec3::NEG_Z * 5.0).unwrap();
            assert!((hit.fraction - 0.49).abs() < 1e-5, "{hit:?}");
            assert!(hit.point.abs_diff_eq(turn * Vec3::new(x, y, 0.05), 1e-3), "{hit:?}");
            assert!(hit.normal.abs_diff_eq(turn * Vec3::Z, 1e-4), "{hit:?}");
        }
    }
}

#[test]
fn a_box_that_slides_along_a_wall_touches_it_only_without_a_gap() {
    for yaw in [0.0, 0.3, 2.0] {
        let turn = Quat::from_rotation_y(yaw);
        let wall = one_box([2.0, 1.0, 0.5], Placement::IDENTITY.with_yaw(yaw));
        for (gap, touches) in [(1e-3, false), (-1e-3, true)] {
            let from = Pose::new(turn * Vec3::new(-9.0, 0.5, 0.75 + gap), turn);
            let hit = cast(&wall, Shape::cuboid([1.0; 3]), from, turn * Vec3::X * 20.0);
            assert_eq!(hit.is_some(), touches);
        }
    }
}

#[test]
fn a_ray_along_the_ground_hits_what_stands_on_it() {
    let panel = one_box([2.0, 1.0, 0.1], Placement::IDENTITY);
    for height in [0.0, 1.0] {
        let hit = cast(&panel, Shape::sphere(0.0), Pose::at([0.0, height, 5.0]), Vec3::NEG_Z * 9.0);
        assert_eq!(hit.map(|hit| hit.normal), Some(Vec3::Z));
    }
}

#[test]
fn extreme_sizes_give_finite_contacts() {
    let rng = &mut Rng::with_seed(7);
    let sizes = [0.0, 1e-30, 1e-6, 1.0, -1.0, 8e6];
    let mut hits = 0;
    for _ in 0..5000 {
        let mut extreme = || [(); 3].map(|()| sizes[rng.usize(..sizes.len())]);
        let (size, scale, motion) = (extreme().map(f32::abs), extreme(), Vec3::from(extreme()));
        let [a, b, _] = extreme().map(f32::abs);
        let shapes = [Shape::cuboid(extreme().map(f32::abs)), Shape::capsule(a, b), shape(rng)];
        let unit =
            one_box(size, Placement::IDENTITY.with_rotation(rotation(rng)).with_scale(scale));
        for shape in shapes {
            if let Some(hit) =
                cast(&unit, shape, Pose::new(-motion * rng.f32(), rotation(rng)), motion)
            {
                let is_sound = hit.point.is_finite() && hit.normal.is_normalized();
                assert!(is_sound && (0.0..=1.0).contains(&hit.fraction), "{shape:?} {hit:?}");
                hits += 1;
            }
        }
    }
    assert!(hits > 10_000, "{hits}");
}

#[test]
fn a_units_boxes_are_its_definitions_as_placed() {
    let rng = &mut Rng::with_seed(8);
    let (_, units) = layouts(rng).into_iter().find(|(name, _)| *name == "stretched").unwrap();
    let definitions = definitions();
    let geometry = Geometry::build(&definitions, &units);
    for (index, unit) in (0..).zip(&units) {
        assert_eq!(geometry.definition(index), unit.definition);
        assert_eq!(geometry.placement(index).scale, unit.placement.scale);
        let level = rng.u8(..4);
        let expected = definitions[unit.definition as usize].hit_boxes_at(level);
        let probe = Vec3::from(unit.placement.position) + vector(rng, 3.0);
        let (mut count, mut nearest) = (0, None::<f32>);
        geometry.for_each_box(index, level, |which, pose, half| {
            let half = Vec3::from(half);
            let ours = Aabb::new(-half, half).placed(&pose.into());
            let theirs = expected[which as usize].placed(&unit.placement);
            assert!(Vec3::from(ours.min).abs_diff_eq(theirs.min.into(), 1e-4));
            assert!(Vec3::from(ours.max).abs_diff_eq(theirs.max.into(), 1e-4));
            let all = geometry.bounds().grown(1e-4);
            assert_eq!(all.union(&ours), all);
            let local = pose.quat().inverse() * (probe - pose.origin());
            let distance = (local.abs() - half).max(Vec3::ZERO).length();
            nearest = Some(nearest.map_or(distance, |d| d.min(distance)));
            count += 1;
        });
        assert_eq!(count, expected.len());
        let found = geometry.closest_point(index, level, probe).map(|p| p.distance(probe));
        assert!((found.unwrap_or(-1.0) - nearest.unwrap_or(-1.0)).abs() < 1e-4);
    }
}

//! The index finds just what a look at every unit finds.

use fastrand::Rng;
use glam::Vec3;

use super::scenes::{definitions, layouts, rotation, shape, vector};
use crate::geometry::{BoxIndex, Geometry};
use crate::{Aabb, Pose, Shape};

fn level_of(unit: u32, _definition: u32) -> Option<u8> {
    [Some(0), Some(0), Some(0), Some(1), Some(2), None][unit as usize % 6]
}

#[test]
fn sweeps_find_what_testing_every_unit_finds() {
    let rng = &mut Rng::with_seed(1);
    for (name, units) in layouts(rng) {
        let geometry = Geometry::build(&definitions(), &units);
        let mut hits = 0;
        for round in 0..150 {
            let aim = Vec3::from(units[rng.usize(..units.len())].placement.position);
            let motion = vector(rng, [0.0, 0.5, 4.0, 300.0][round % 4]);
            let motion = motion * [Vec3::ONE, Vec3::new(1.0, 0.0, 1.0), Vec3::X][round % 3];
            let from = Pose::new(aim + vector(rng, 1.5) - motion * rng.f32(), rotation(rng));
            let shape = shape(rng);

            let expected: Vec<_> = (0..geometry.len())
                .filter_map(|u| geometry.sweep_unit(u, level_of(u, 0)?, &shape, &from, motion))
                .map(|contact| (contact.fraction, contact.unit))
                .collect();
            let mut found = Vec::new();
            geometry.sweep(&shape, &from, motion, level_of, |c| found.push((c.fraction, c.unit)));
            found.sort_by_key(|hit| hit.1);
            assert_eq!(found, expected, "{name}, round {round}");

            let first = geometry.first_hit(&shape, &from, motion, level_of);
            let earliest = expected.into_iter().reduce(|a, b| if b < a { b } else { a });
            assert_eq!(first.map(|c| (c.fraction, c.unit)), earliest, "{name}, round {round}");
            hits += found.len();
        }
        assert!(hits > 10, "{name} was hardly hit");
    }
}

#[test]
fn a_region_gives_each_box_in_it_once_and_few_others() {
    let rng = &mut Rng::with_seed(2);
    for (name, units) in layouts(rng) {
        let bounds_of = |i: u32| match i % 9 {
            4 => Aabb::EMPTY,
            _ => definitions()[0].bounds.placed(&units[i as usize].placement),
        };
        let boxes: Vec<_> = (0..units.len() as u32).map(bounds_of).collect();
        let index = BoxIndex::build(boxes.len() as u32, |i| boxes[i as usize]);
        let (mut given, mut inside) = (0, 0);
        for _ in 0..100 {
            let aim = Vec3::from(units[rng.usize(..units.len())].placement.position);
            let region = Aabb::from_center_size(aim + vector(rng, 2.0), vector(rng, 12.0).abs());
            let mut times = vec![0; boxes.len()];
            index.for_each_near(&region, |i| times[i as usize] += 1);
            for (bounds, times) in boxes.iter().zip(times) {
                let meets = u32::from(bounds.intersects(&region));
                assert!(meets <= times && times <= u32::from(!bounds.is_empty()), "{name}");
                (given, inside) = (given + times, inside + meets);
            }
        }
        assert!(given <= 2 * inside, "{name}: {given} for {inside}");
    }
}

#[test]
fn nothing_is_found_among_no_units() {
    for geometry in [Geometry::default(), Geometry::build(&definitions(), &[])] {
        assert!(geometry.bounds().is_empty());
        for motion in [Vec3::ZERO, Vec3::splat(100.0)] {
            let hit = geometry.first_hit(&Shape::sphere(1.0), &Pose::IDENTITY, motion, level_of);
            assert!(hit.is_none());
        }
    }
}

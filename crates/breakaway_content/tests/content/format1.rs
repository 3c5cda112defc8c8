//! The files in `fixtures/format1` are frozen: whatever changes, they must load to this.

use std::path::Path;

use breakaway::{BreakThreshold, Collision, HitEffect, HitResponse, Role, World};
use breakaway_content::Level;

use crate::support::*;

#[test]
fn the_frozen_level_gives_its_sets_links_and_routes() {
    let level = Level::load(sample_path("level.toml")).unwrap();
    assert_eq!(level.name, "Harbour road");
    assert_eq!(level.check(), []);
    let counts: Vec<_> =
        level.sets.iter().map(|set| (set.name.as_str(), set.units.len())).collect();
    assert_eq!(counts, [("furniture", 5), ("fences", 16), ("quay", 3)]);
    let mut world = World::new(Role::Preview);
    let sets = level.add_to(&mut world).unwrap();
    let bounds =
        |set: usize, unit| world.prop_set(sets[set]).unwrap().unit_world_bounds(unit).unwrap();
    assert_bounds(bounds(0, 0), [1.3, 0.0, -2.45], [1.7, 0.6, -2.05]);
    assert_bounds(bounds(0, 3), [9.975, 1.2, 2.75], [10.025, 2.2, 4.75]);
    assert_bounds(bounds(1, 1), [99.975, 0.0, -52.0], [100.025, 1.0, -50.0]);
    assert_bounds(bounds(2, 0), [30.94, 0.0, 4.94], [31.06, 1.2, 5.06]);
    assert_eq!(level.sets[0].units[2].linked_units, [3]);
    assert_eq!(level.sets[1].units[0].linked_units, [1, 13]);
    assert_eq!(level.sets[2].units[1].linked_units, [2]);
    assert_eq!(level.routes[1].points, [[0.0, 0.0, 0.0], [0.0, -1.0, 12.0]]);
}

#[test]
fn the_frozen_definitions_load_on_their_own_and_give_their_values() {
    let level = Level::load(sample_path("props.toml")).unwrap();
    let names: Vec<_> =
        level.definitions.iter().map(|d| (d.name.as_str(), d.pieces.len())).collect();
    assert_eq!(names, [("cone", 5), ("marker", 0), ("panel", 8), ("post", 3)]);
    assert!(level.sets.is_empty());

    let [cone, marker, panel, post] = &level.definitions[..] else { unreachable!() };
    assert!(
        cone.breaks_from_any_body && cone.collision == Collision::Overlap && !cone.needs_support
    );
    assert_bounds(marker.bounds, [-0.5, 0.25, -0.5], [0.5, 0.75, 0.5]);
    assert_eq!((marker.max_level(), marker.breaks_at, marker.respawn_after), (2, None, None));
    assert_bounds(marker.hit_boxes_at(1)[0], [-0.5, 0.0, -0.5], [0.5, 0.5, 0.5]);
    let bullet = HitResponse::new(HitEffect::Steps(1)).for_kind("bullet").with_min_strength(10.0);
    assert_eq!(
        marker.hit_responses,
        [bullet, HitResponse::new(HitEffect::Level(2)).for_kind("explosion")]
    );
    assert_eq!(
        (panel.mass, panel.collision, panel.respawn_after),
        (12.0, Collision::Solid, Some(10.0))
    );
    assert_eq!(panel.breaks_at, Some(BreakThreshold::new(60.0, 2.0)));
    assert!(panel.needs_support && panel.feedback.as_deref() == Some("wood"));
    assert!(level.sounds[&2].ends_with(Path::new("format1/sounds/crack.wav")));
    assert_eq!(
        level.mesh(post.broken.mesh.unwrap()).unwrap().bounds(),
        Some(([-0.06, 0.0, -0.06], [0.06, 0.2, 0.06]))
    );
    assert_bounds(post.hit_boxes_at(1)[0], [-0.05, 0.0, -0.05], [0.05, 0.2, 0.05]);
}

#[test]
fn the_frozen_layout_has_the_same_bits_on_every_machine() {
    let level = load(&sample()).unwrap();
    let placements = level.sets.iter().flat_map(|set| &set.units).map(|unit| unit.placement);
    let floats = placements.flat_map(|p| [&p.position[..], &p.rotation, &p.scale].concat());
    let hash =
        floats.fold(0u64, |hash, value| hash.wrapping_mul(1_000_003) ^ u64::from(value.to_bits()));
    assert_eq!(hash, 7_544_060_238_819_125_287);
}

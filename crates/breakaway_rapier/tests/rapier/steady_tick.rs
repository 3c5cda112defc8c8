use allocation_counter::measure;
use breakaway::{Collision, Placement, Unit};
use rapier3d::prelude::{ColliderBuilder, Vector};

use crate::game::*;

/// Drives between two fences, and gives each tick's allocations and how many colliders it removed.
fn drive(collision: Collision) -> Vec<(u64, usize)> {
    let at =
        |index: u32| Placement::at([(index % 2) as f32 * 6.0 - 3.0, 0.0, (index / 2) as f32 * 2.0]);
    let units: Vec<_> = (0..1000).map(|index| Unit::new(0, at(index))).collect();
    let mut fence = panel().breaking_from_any_body();
    fence.collision = collision;
    let mut game = Game::new(&[fence], &units);
    game.add_kart(20.0, 30.0);
    game.add_body(ColliderBuilder::cylinder(0.4, 0.3).mass(80.0), [0.0, 0.5, 60.0], 30.0);
    game.run(15.0);
    for (_, body) in game.physics.rigid_bodies_mut() {
        body.set_translation(body.translation() - Vector::Z * 450.0, true);
    }
    game.run(2.0);
    let tick = |_| {
        let before = game.units_with_colliders();
        let first = measure(|| game.adapter.before_step(&mut game.world, &mut game.physics));
        game.physics.step();
        game.now += 1.0 / 60.0;
        let second = measure(|| {
            game.adapter.after_step(&mut game.world, &mut game.physics);
            game.world.update_with(game.now, &mut game.adapter);
        });
        let after = game.units_with_colliders();
        (
            first.count_total + second.count_total,
            before.iter().filter(|unit| !after.contains(unit)).count(),
        )
    };
    (0..300).map(tick).collect()
}

#[test]
fn a_steady_tick_among_overlap_units_allocates_nothing() {
    assert!(drive(Collision::Overlap).iter().all(|&tick| tick == (0, 0)));
}

#[test]
fn among_solid_units_only_rapiers_list_of_removed_colliders_allocates() {
    // Rapier starts that list anew in each step.
    let list = |length| {
        measure(|| {
            drop(std::hint::black_box((0..length).fold(Vec::new(), |mut list, handle| {
                list.push(handle);
                list
            })))
        })
        .count_total
    };
    let ticks = drive(Collision::Solid);
    assert!(ticks.iter().any(|&(_, removed)| removed > 0));
    assert!(ticks.iter().all(|&(count, removed)| count <= list(removed)), "{ticks:?}");
}

use breakaway::{Definition, Impact, Role};
use rapier3d::prelude::*;

use crate::game::*;

fn fence() -> Definition {
    panel().breaking_from_any_body()
}

#[test]
fn a_shot_breaks_a_thin_pane_at_every_phase_of_the_timer_and_any_rate() {
    let glass = Definition::plain_box("pane", [2.0, 1.0, 0.02])
        .with_mass(0.1)
        .breaking_at(1.0, 5.0)
        .breaking_from_any_body();
    for pane in [glass.clone(), glass.solid()] {
        for rate in [20, 60, 240] {
            // From close by it appears between two checks, and from afar it comes into their box.
            for (wait, distance) in (0..=rate / 4).flat_map(|wait| [(wait, 0.5), (wait, 170.0)]) {
                let mut game = Game::new(std::slice::from_ref(&pane), &[across(0, 0.0)]);
                game.physics.integration_parameters.dt = 1.0 / rate as f32;
                (0..=wait).for_each(|_| game.step());
                let start = [0.0, 0.5, -distance - 0.37 * wait as f32];
                let shot = game.add_body(ColliderBuilder::ball(0.02).mass(5.0), start, 200.0);
                game.run(f64::from(-start[2]) / 200.0 + 0.1);
                assert!(game.is_broken(0), "{rate} Hz, after {wait} steps, from {distance} m");
                assert!(game.speed(shot) > 195.0);
            }
        }
    }
}

#[test]
fn a_crate_knocked_into_a_fence_within_a_step_goes_through() {
    for (gap, crates) in [(0.0, 1), (0.01, 1), (0.1, 1), (0.6, 1), (0.0, 3)] {
        for phase in 0..8 {
            let mut game = Game::new(&[fence()], &[across(0, 0.05)]);
            game.add_ground();
            let row: Vec<_> =
                (0..crates).map(|index| game.add_crate(-gap - index as f32, 0.0)).collect();
            game.run(3.0);
            assert!(game.physics.bodies[row[0]].is_sleeping());
            let kart = game.add_kart(-gap - crates as f32 - 1.0 - 0.04 * phase as f32, 20.0);
            game.run(0.2);
            assert!(game.is_broken(0), "gap {gap}, {crates} crates, phase {phase}");
            assert!(
                game.speed(row[0]) > 12.0 && game.speed(kart) > 12.0,
                "gap {gap}, {crates} crates, phase {phase}"
            );
        }
    }
}

#[test]
fn a_crate_pushed_slowly_against_a_fence_stays_before_it() {
    let mut game = Game::new(&[fence()], &[across(0, 0.05)]);
    let pushed = game.add_crate(0.0, 0.0);
    game.add_kart(-1.5, 1.0);
    game.run(3.0);
    assert!(!game.is_broken(0) && game.physics.bodies[pushed].translation().z < -0.45);
}

#[test]
fn a_crate_is_stopped_by_what_it_cannot_break_here() {
    let too_strong = fence().breaking_at(500.0, 2.0);
    for (role, definition) in
        [(Role::Client, fence()), (Role::Authority, panel()), (Role::Authority, too_strong)]
    {
        let mut game = Game::of(role, &[definition], &[across(0, 0.0)]);
        let thrown = game.add_crate(-2.0, 10.0);
        game.run(1.0);
        assert!(!game.is_broken(0) && game.speed(thrown) < 0.5);
    }
}

#[test]
fn the_check_sleeps_until_a_body_speeds_up() {
    let mut game = Game::new(&[fence()], &[across(0, 0.0)]);
    let thrown = game.add_crate(-10.0, 0.0);
    game.run(0.3);
    assert!(!game.world.is_any_body_tick_on(game.set));
    game.physics.bodies[thrown].apply_impulse(Vector::Z * 400.0, true);
    game.step();
    assert!(game.world.is_any_body_tick_on(game.set));
}

#[test]
fn a_soft_body_brings_no_colliders_and_holds_up_no_respawn() {
    let mut game = Game::new(&[fence().respawning_after(0.2)], &[across(0, 0.0), across(0, 1.0)]);
    let jelly = SoftBodyBuilder::cuboid(Vector::Y * 0.5, Vector::splat(0.4), 2, 2, 2);
    game.physics.insert_soft_body(jelly);
    game.world.break_on_authority(game.set, 0, Impact::default()).unwrap();
    game.run(1.0);
    assert_eq!((game.is_broken(0), game.adapter.collider_count()), (false, 0));
}

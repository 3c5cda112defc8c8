use breakaway::{Cause, Impact, Outcome, Role};
use breakaway_rapier::{BodyRole, body_handle};
use rapier3d::prelude::*;

use crate::game::*;

#[test]
fn a_kart_keeps_its_speed_through_a_weak_panel_wherever_in_a_step_they_meet() {
    for role in [Role::Authority, Role::Client] {
        for phase in 0..40 {
            let mut game = Game::of(role, &[panel()], &[across(0, 0.0)]);
            let kart = game.add_kart(-3.0 - 0.01 * phase as f32, 20.0);
            game.run(0.5);
            assert!(
                (game.speed(kart) - 20.0 * 1200.0 / 1212.0).abs() < 0.01,
                "{phase}: {}",
                game.speed(kart)
            );
            let cause = if role == Role::Client { Cause::Predicted } else { Cause::Confirmed };
            assert_eq!(game.plays, [(0, cause)]);
            assert_eq!(body_handle(game.hits[0].body), kart);
        }
    }
}

#[test]
fn a_kart_at_a_crawl_is_stopped_and_the_panel_stands() {
    let mut game = Game::new(&[panel()], &[across(0, 0.0)]);
    let kart = game.add_kart(-1.0, 1.0);
    game.run(3.0);
    assert!(game.speed(kart) < 0.01 && game.physics.bodies[kart].translation().z < -2.0);
    assert!(!game.is_broken(0));
    assert!(matches!(game.hits[0].outcome, Outcome::TooSlow { needed: 2.0, .. }));
}

#[test]
fn a_kart_breaks_the_panels_before_a_wall_and_none_behind_it() {
    let units = [across(0, 0.0), across(0, 0.2), across(1, 1.0), across(0, 1.15)];
    for phase in 0..20 {
        let mut game = Game::new(&[panel(), wall()], &units);
        let kart = game.add_kart(-3.0 - 0.02 * phase as f32, 25.0);
        game.run(1.0);
        assert_eq!(
            [0, 1, 2, 3].map(|unit| game.is_broken(unit)),
            [true, true, false, false],
            "{phase}"
        );
        assert!(game.speed(kart) < 1.0);
    }
}

#[test]
fn a_bounce_off_a_wall_leaves_the_prop_just_behind_it() {
    let mut pane = panel().breaking_from_any_body();
    pane.collision = breakaway::Collision::Overlap;
    for (definition, role) in
        [(&pane, BodyRole::Contact), (&pane, BodyRole::Loose), (&panel(), BodyRole::Contact)]
    {
        for (speed, phase) in [5.0, 25.0, 100.0]
            .into_iter()
            .flat_map(|speed| (0..10).map(move |phase| (speed, phase)))
        {
            let mut game = Game::new(std::slice::from_ref(definition), &[across(0, 0.16)]);
            let wall = ColliderBuilder::cuboid(5.0, 5.0, 0.05)
                .translation(Vector::Z * 0.05)
                .restitution(1.0);
            game.physics.insert_collider(wall, None);
            let kart = game.add_kart(-2.0 - speed / 600.0 * phase as f32, speed);
            game.adapter.set_body_role(kart, role);
            game.run(1.0);
            assert!(game.speed(kart) <= 0.01, "it went through the wall");
            assert!(!game.is_broken(0), "{role:?} at {speed} m/s, phase {phase}");
        }
    }
}

#[test]
fn a_kinematic_gate_shields_the_prop_just_behind_it() {
    for phase in 0..10 {
        let mut game = Game::new(&[panel()], &[across(0, 0.16)]);
        let gate = RigidBodyBuilder::kinematic_position_based().translation(Vector::Z * 0.05);
        game.physics.insert(gate, ColliderBuilder::cuboid(5.0, 5.0, 0.05));
        let kart = game.add_kart(-2.0 - 0.04 * phase as f32, 25.0);
        game.run(1.0);
        assert!(game.speed(kart) <= 0.01, "it went through the gate");
        assert!(!game.is_broken(0), "phase {phase}");
    }
}

#[test]
fn a_unit_waits_for_a_parked_car_and_respawn_all_does_not() {
    let mut game = Game::new(&[panel().respawning_after(1.0)], &[across(0, 0.0)]);
    game.add_ground();
    game.world.break_on_authority(game.set, 0, Impact::default()).unwrap();
    let kart = game.add_kart(2.0, 0.0);
    game.run(6.0);
    assert!(game.physics.bodies[kart].is_sleeping() && game.is_broken(0));

    game.physics.bodies[kart].set_translation(Vector::new(0.0, 0.5, 10.0), true);
    game.run(0.6);
    assert!(!game.is_broken(0));

    game.world.break_on_authority(game.set, 0, Impact::default()).unwrap();
    game.physics.bodies[kart].set_translation(Vector::new(0.0, 0.5, 0.0), true);
    game.run(2.0);
    assert_eq!(game.world.respawn_all_on_authority(game.set), Ok(1));
}

#[test]
fn of_a_row_that_falls_due_at_once_only_those_under_bodies_wait() {
    let at = |index: u32| [5.0 * index as f32, 0.0, 0.0];
    let units: Vec<_> =
        (0..60).map(|index| breakaway::Unit::new(0, breakaway::Placement::at(at(index)))).collect();
    let mut game = Game::new(&[panel().respawning_after(0.2)], &units);
    for unit in (0..60).rev() {
        game.world.break_on_authority(game.set, unit, Impact::default()).unwrap();
        if unit % 3 == 0 {
            game.add_body(ColliderBuilder::ball(0.3 + 0.01 * unit as f32), at(unit), 0.0);
        }
    }
    game.run(1.0);
    assert!((0..60).all(|unit| game.is_broken(unit) == (unit % 3 == 0)));
}

#[test]
fn a_teleport_breaks_nothing_on_the_way() {
    let mut game = Game::new(&[panel()], &[across(0, 0.0)]);
    let kart = game.add_kart(-1.5, 20.0);
    game.step();
    game.physics.bodies[kart].set_translation(Vector::new(0.0, 0.5, 2.5), true);
    game.run(0.2);
    assert!(!game.is_broken(0));
}

#[test]
fn a_remote_body_is_stopped_and_an_ignored_one_passes() {
    for (role, passes) in [(BodyRole::Remote, false), (BodyRole::Ignored, true)] {
        let mut game = Game::new(&[panel().breaking_from_any_body()], &[across(0, 0.0)]);
        let kart = game.add_kart(-3.0, 10.0);
        game.adapter.set_body_role(kart, role);
        game.run(1.0);
        assert_eq!((game.speed(kart) > 9.0, game.is_broken(0)), (passes, false));
    }
}

#[test]
fn a_break_is_blamed_on_the_bodys_instigator() {
    let mut game = Game::new(&[panel()], &[across(0, 0.0)]);
    let kart = game.add_kart(-0.1, 20.0);
    game.adapter.set_instigator(kart, Some(7));
    game.adapter.before_step(&mut game.world, &mut game.physics);
    game.physics.step();
    game.adapter.after_step(&mut game.world, &mut game.physics);
    let blamed = game.world.drain_events().find_map(|event| match event {
        breakaway::Event::UnitsRaised(raised) => raised.impact.instigator,
        _ => None,
    });
    assert_eq!(blamed, Some(7));
}

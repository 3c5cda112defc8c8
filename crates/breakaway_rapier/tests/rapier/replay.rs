use breakaway::{Outcome, Role};

use crate::game::*;

#[test]
fn replayed_steps_give_the_same_slowdown_and_no_second_play() {
    let heavy = panel().with_mass(300.0).breaking_from_any_body();
    for (role, is_loose) in
        [(Role::Client, false), (Role::Authority, false), (Role::Authority, true)]
    {
        let mut game = Game::of(role, std::slice::from_ref(&heavy), &[across(0, 0.0)]);
        let body = if is_loose { game.add_crate(-2.0, 20.0) } else { game.add_kart(-2.0, 20.0) };
        let start = *game.physics.bodies[body].position();
        let mut speeds = Vec::new();
        for _ in 0..3 {
            game.world.begin_replay(0);
            game.physics.bodies[body].set_position(start, true);
            game.physics.bodies[body].set_linvel(rapier3d::prelude::Vector::Z * 20.0, true);
            for tick in 0..12 {
                game.adapter.before_numbered_step(&mut game.world, &mut game.physics, tick);
                game.finish_step();
            }
            speeds.push(game.speed(body));
        }
        assert!(
            speeds[0] < 16.1 && speeds.iter().all(|&speed| speed == speeds[0]),
            "{role:?} {is_loose}: {speeds:?}"
        );
        assert_eq!(game.plays.len(), 1);
        assert_eq!(game.hits.last().unwrap().outcome, Outcome::BrokeAgain);
    }
}

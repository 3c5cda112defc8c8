use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::*;

use crate::game::*;

fn fenced() -> Game {
    let mut game = Game::new(&[panel().breaking_from_any_body()], &[across(0, 0.0)]);
    game.add_ground();
    game
}

/// Walks for three seconds from before the fence. Returns whether it broke, and whether the
/// character is past it.
fn walk(mut game: Game, velocity: Vector) -> (bool, bool) {
    let shape = Capsule::new_y(0.6, 0.3);
    let body =
        RigidBodyBuilder::kinematic_position_based().translation(Vector::new(0.0, 0.92, -2.0));
    let (walker, _) = game.physics.insert(body, ColliderBuilder::capsule_y(0.6, 0.3).mass(80.0));
    game.step();
    for _ in 0..180 {
        let (desired, pose) = (velocity / 60.0, *game.physics.bodies[walker].position());
        game.adapter.clear_way(&mut game.world, &mut game.physics, walker, desired);
        let queries =
            game.physics.query_pipeline_with_filter(QueryFilter::new().exclude_rigid_body(walker));
        let moved = KinematicCharacterController::default().move_shape(
            1.0 / 60.0,
            &queries,
            &shape,
            &pose,
            desired,
            |_| {},
        );
        game.physics.bodies[walker]
            .set_next_kinematic_translation(pose.translation + moved.translation);
        game.step();
    }
    (game.is_broken(0), game.physics.bodies[walker].translation().z > 0.0)
}

#[test]
fn a_running_character_breaks_a_fence_and_a_walking_one_is_stopped() {
    for downwards in [0.0, 6.0] {
        for (speed, breaks) in [(4.0, true), (1.5, false)] {
            let outcome = walk(fenced(), Vector::new(0.0, -downwards, speed));
            assert_eq!(outcome, (breaks, breaks), "{speed} m/s, {downwards} down");
        }
    }
}

#[test]
fn a_runner_that_a_wall_slows_does_not_pass_through_a_standing_fence() {
    let mut game = fenced();
    let wall = ColliderBuilder::cuboid(0.5, 2.0, 10.0).translation(Vector::X);
    game.physics.insert_collider(wall, None);
    assert_eq!(walk(game, Vector::new(3.0, 0.0, 1.5)), (true, true));
}

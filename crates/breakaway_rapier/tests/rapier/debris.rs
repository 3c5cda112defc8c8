use breakaway::{Aabb, Impact, MeshId, Piece, Placement, Unit};
use rapier3d::prelude::*;

use crate::game::{Game, panel};

/// Breaks a panel 5 m above the ground, over whatever `add` puts between them, and gives the height
/// at which its one piece, a 20 cm cube, comes to lie.
fn resting_height(add: fn(&mut Game)) -> f32 {
    let mut high = panel();
    high.pieces = vec![Piece::new(MeshId(0), Aabb::new([-0.1; 3], [0.1; 3]))];
    let awning = breakaway::Definition::plain_box("awning", [40.0, 0.2, 40.0]).solid();
    let units = [
        Unit::new(0, Placement::at([0.0, 5.0, 0.0])),
        Unit::new(1, Placement::at([0.0, 1.0, 0.0])),
    ];
    let mut game = Game::new(&[high, awning], &units);
    game.add_ground();
    add(&mut game);
    game.step();
    game.world.break_on_authority(game.set, 0, Impact::default()).unwrap();
    game.run(3.0);
    game.world.debris().next().expect("the piece is still there").placements[0].position[1]
}

fn slab() -> ColliderBuilder {
    ColliderBuilder::cuboid(20.0, 0.5, 20.0).translation(Vector::Y * 2.0)
}

#[test]
fn debris_lands_on_the_first_scenery_below_it() {
    let height = resting_height(|game| _ = game.physics.insert_collider(slab(), None));
    assert!((height - 2.6).abs() < 0.1, "{height}");
}

#[test]
fn debris_falls_through_sensors_bodies_and_units() {
    let height = resting_height(|game| {
        game.physics.insert_collider(slab().sensor(true), None);
        game.physics.insert(RigidBodyBuilder::kinematic_position_based(), slab());
        game.step();
        assert!(game.units_with_colliders().contains(&1));
    });
    assert!((height - 0.1).abs() < 0.1, "{height}");
}

//! Debris as entities.

use avian3d::prelude::*;
use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bevy_breakaway::DebrisPiece;
use bevy_breakaway::prelude::*;

use crate::support::*;

#[test]
fn pieces_land_on_avians_ground_and_go_away() {
    let mut app = app_with(|app| {
        physics(app);
        drawing(app);
    });
    let slab =
        |top: f32| (Collider::cuboid(200.0, 1.0, 200.0), Transform::from_xyz(0.0, top - 0.5, 0.0));
    app.spawn((slab(-5.0), RigidBody::Static));
    app.spawn((slab(-1.0), RigidBody::Static, Sensor));
    app.spawn((slab(-3.0), RigidBody::Kinematic));
    let (_, set) = app.fence(panel());
    app.update();
    app.smash(set, 0);
    app.frames(300);
    let mut pieces = app.world_mut().query_filtered::<(&Transform, &Aabb), With<DebrisPiece>>();
    let heights: Vec<_> =
        pieces.iter(app.world()).map(|(at, bounds)| (*at * Vec3::from(bounds.center)).y).collect();
    assert!(heights.len() >= 4 && heights.iter().all(|y| (-5.0..-4.3).contains(y)), "{heights:?}");
    app.frames(200);
    assert_eq!(app.count::<DebrisPiece>(), 0);
}

#[test]
fn a_rollback_takes_its_pieces_back() {
    let mut app = app_with(drawing);
    let (_, set) = app.fence(panel());
    app.core().try_break_local(set, 0, Impact::default()).unwrap();
    app.update();
    assert!(app.count::<DebrisPiece>() > 0);
    app.core().cancel_prediction(set, 0).unwrap();
    app.update();
    assert_eq!(app.count::<DebrisPiece>(), 0);
}

#[test]
fn a_server_has_no_meshes_and_no_debris() {
    let invisible = |app: &mut App| {
        drawing(app);
        app.add_plugins(BreakawayPlugin::default().invisible());
    };
    for mut app in [app_with(|_| {}), app_with(invisible)] {
        app.spawn(Camera3d::default());
        let (_, set) = app.fence(panel());
        app.smash(set, 0);
        app.frames(2);
        assert_eq!(app.count::<Mesh3d>(), 0);
        assert_eq!(app.core().debris().count(), 0);
    }
}

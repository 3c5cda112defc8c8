//! The role, and the clock that goes with it.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;
use bevy_breakaway::{RemoteClient, UnitCollider};

use crate::support::*;

#[derive(States, Clone, Debug, PartialEq, Eq, Hash)]
enum Mode {
    Playing,
    Editing,
}

#[test]
fn an_editor_state_shows_units_intact_and_runs_nothing() {
    let mut app = app_with(|app| {
        physics(app);
        app.insert_state(Mode::Playing).set_peer_role_in(Mode::Editing, PeerRole::Preview);
    });
    let (_, set) = app.fence(panel().breaking_from_any_body());
    app.spawn(RemoteClient::default());
    app.smash(set, 3);
    app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Editing);
    let car = app.spawn((car(1.0, 20.0), ContactBody));
    app.frames(5);
    assert_eq!(app.core().role(), Role::Preview);
    assert_eq!(app.core().units(set).unwrap().damaged_unit_count(), 0);
    assert!(!app.core().is_watching_any_body(set));
    assert_eq!((app.count::<UnitCollider>(), app.get::<LinearVelocity>(car).z), (0, 20.0));

    app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Playing);
    app.update();
    assert!(app.core().is_watching_any_body(set));
    assert_eq!(app.core().clients().count(), 1);
}

#[derive(Resource, Default)]
struct Seen(Vec<Role>);

fn note_role(world: Res<BreakawayWorld>, mut seen: ResMut<Seen>) {
    seen.0.push(world.role());
}

#[test]
fn startup_systems_have_the_role_that_was_chosen() {
    let app = app_with(|app| {
        app.insert_resource(PeerRole::Client).init_resource::<Seen>();
        app.add_systems(Startup, note_role);
    });
    assert_eq!(app.world().resource::<Seen>().0, [Role::Client]);
}

#[test]
fn systems_that_enter_a_state_have_its_role() {
    let mut app = app_with(|app| {
        app.set_peer_role_in(Mode::Editing, PeerRole::Preview).insert_state(Mode::Editing);
        app.init_resource::<Seen>().add_systems(OnExit(Mode::Editing), note_role);
        app.add_systems(OnEnter(Mode::Editing), note_role);
        app.add_systems(OnEnter(Mode::Playing), note_role);
    });
    for mode in [Mode::Playing, Mode::Editing] {
        app.world_mut().resource_mut::<NextState<Mode>>().set(mode);
        app.update();
    }
    let expected = [Role::Preview, Role::Preview, Role::Authority, Role::Preview];
    assert_eq!(app.world().resource::<Seen>().0, expected);
}

#[test]
fn going_between_two_states_of_one_role_keeps_its_predictions() {
    let mut app = app_with(|app| {
        app.insert_state(Mode::Editing).set_peer_role_in(Mode::Playing, PeerRole::Client);
        app.set_peer_role_in(Mode::Editing, PeerRole::Client);
    });
    let (_, set) = app.fence(panel());
    app.core().claim_break(set, 2, Impact::default()).unwrap();
    app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Playing);
    app.frames(2);
    assert_eq!(app.changes(), [(2, Cause::Predicted, true)]);
}

#[test]
fn a_pause_holds_respawn_for_a_single_player_but_not_for_a_host() {
    let mut app = app_with(|_| {});
    let (_, set) = app.fence(panel().respawning_after(0.5));
    app.smash(set, 0);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.frames(64);
    assert_eq!(app.changes().len(), 1);
    app.spawn(RemoteClient::default());
    app.frames(64);
    assert_eq!(app.changes()[1..], [(0, Cause::Respawned, false)]);
}

//! Sets as entities, and their events.

use bevy::prelude::*;
use bevy_breakaway::SetFailed;
use bevy_breakaway::prelude::*;
use breakaway::{Error, Pose};
use breakaway_content::{Level, LevelSet};

use crate::support::*;

fn level(names: &[&str]) -> Level {
    let mut level = Level::new("yard");
    level.definitions = [panel()].into();
    for (index, name) in names.iter().enumerate() {
        let mut set = LevelSet::new(*name, row(3).collect());
        set.origin = Pose::at([0.0, 0.0, 10.0 * index as f32]);
        level.sets.push(set);
    }
    level
}

fn entity_of(app: &mut App, name: &str) -> Option<Entity> {
    let core = app.core();
    core.set_entity(core.find_set(name)?)
}

#[test]
fn a_change_comes_once_as_a_message_and_once_to_the_sets_observer() {
    #[derive(Resource, Default)]
    struct Seen(Vec<u32>);

    let mut app = app_with(|_| {});
    let (fence, set) = app.fence(panel());
    let other = app.spawn(BareUnits::new("house", 4, 2));
    app.init_resource::<Seen>();
    app.world_mut()
        .entity_mut(fence)
        .observe(|change: On<UnitLevelChanged>, mut seen: ResMut<Seen>| seen.0.push(change.unit));
    let house = app.core().set_id(other).unwrap();
    app.smash(set, 6);
    app.smash(house, 1);
    app.frames(3);
    assert_eq!(app.world().resource::<Seen>().0, [6]);
    let heard =
        app.heard::<UnitLevelChanged>().iter().map(|change| (change.entity, change.new_level));
    assert_eq!(heard.collect::<Vec<_>>(), [(fence, 1), (other, 2)]);
}

#[test]
fn an_observer_that_is_added_after_the_spawn_hears_of_the_load() {
    let mut app = app_with(|_| {});
    let give_generation = |loaded: On<SetLoaded>, mut breakaway: Breakaway| {
        breakaway.apply_generation(loaded.set, 7).unwrap();
    };
    let mut commands = app.world_mut().commands();
    let house = commands.spawn(BareUnits::new("house", 4, 2)).observe(give_generation).id();
    app.world_mut().flush();
    app.update();
    let set = app.core().set_id(house).unwrap();
    assert_eq!(app.core().units(set).unwrap().generation(), Some(7));
}

#[test]
fn the_last_events_of_a_despawned_set_still_name_it() {
    let mut app = app_with(|_| {});
    let (fence, set) = app.fence(panel());
    app.smash(set, 0);
    app.world_mut().despawn(fence);
    app.update();
    assert_eq!(app.heard::<UnitsRaised>()[0].entity, fence);
}

#[test]
fn a_level_that_is_spawned_before_the_last_one_goes_gets_its_sets_then() {
    let mut app = app_with(|_| {});
    let old = app.spawn(LevelRoot::from(level(&["a"])));
    let set = app.core().find_set("a").unwrap();
    app.smash(set, 0);
    let new = app.spawn(LevelRoot::from(level(&["a", "b"])));
    app.frames(3);
    app.world_mut().despawn(old);
    app.update();
    let entity = entity_of(&mut app, "a").unwrap();
    assert_eq!(app.world().get::<ChildOf>(entity).unwrap().parent(), new);
    let set = app.core().set_id(entity).unwrap();
    assert_eq!(app.core().units(set).unwrap().damaged_unit_count(), 0);
    assert_eq!(app.heard::<SetFailed>().len(), 1);
}

#[test]
fn sets_follow_their_levels_transform_on_a_server_that_propagates_none() {
    let mut app = app_with(|_| {});
    let root =
        app.spawn((LevelRoot::from(level(&["a", "b"])), Transform::from_xyz(100.0, 0.0, 0.0)));
    let distance = |app: &mut App, x| {
        app.core().cast_ray([x, 0.5, 20.0], Vec3::NEG_Z, 50.0).map(|hit| hit.distance.round())
    };
    assert_eq!(distance(&mut app, 100.0), Some(10.0));
    app.frames(2);
    app.insert(root, Transform::from_xyz(0.0, 0.0, 5.0));
    app.update();
    assert_eq!((distance(&mut app, 100.0), distance(&mut app, 0.0)), (None, Some(5.0)));
}

#[test]
fn another_level_keeps_the_sets_whose_names_remain() {
    let mut app = app_with(|_| {});
    let root = app.spawn(LevelRoot::from(level(&["a", "b"])));
    let own = app.spawn((PropSet::new("own", [panel()], row(1)), ChildOf(root)));
    let b = entity_of(&mut app, "b").unwrap();
    let set = app.core().set_id(b).unwrap();
    app.smash(set, 2);
    app.insert(root, LevelRoot::from(level(&["b", "c"])));
    assert_eq!([entity_of(&mut app, "a"), entity_of(&mut app, "b")], [None, Some(b)]);
    assert_eq!(app.count::<PropSet>(), 3);
    assert!(app.core().prop_set(set).unwrap().is_unit_broken(2));

    app.world_mut().entity_mut(root).remove::<LevelRoot>();
    app.world_mut().flush();
    assert_eq!(app.core().sets().count(), 1);
    assert_eq!(entity_of(&mut app, "own"), Some(own));
}

#[test]
fn a_despawned_set_is_forgotten_unless_it_keeps_its_state() {
    for keeps in [false, true] {
        let mut app = app_with(|_| {});
        let spawn = |app: &mut App| {
            let level = LevelRoot::from(level(&["a"]));
            let root = if keeps { app.spawn((level, KeepState)) } else { app.spawn(level) };
            (root, app.core().find_set("a").unwrap())
        };
        let (root, set) = spawn(&mut app);
        app.smash(set, 1);
        app.world_mut().despawn(root);
        app.update();
        assert_eq!(app.core().sets().count(), 0);
        let (_, set) = spawn(&mut app);
        assert_eq!(app.core().prop_set(set).unwrap().is_unit_broken(1), keeps);
    }
}

#[test]
fn a_bad_layout_is_reported_and_changes_nothing() {
    let mut app = app_with(|_| {});
    let (fence, set) = app.fence(panel());
    app.insert(fence, PropSet::new("fence", [panel()], [Unit::new(9, Placement::IDENTITY)]));
    let twin = app.spawn(BareUnits::new("fence", 1, 1));
    app.world_mut().despawn(twin);
    app.update();
    let [bad, duplicate] = app.heard::<SetFailed>() else { panic!("not two failures") };
    assert!(matches!(bad.error, Error::InvalidUnit { unit: 0, .. }) && bad.entity == fence);
    assert!(matches!(duplicate.error, Error::DuplicateSet { .. }) && duplicate.entity == twin);
    assert_eq!(app.core().units(set).unwrap().unit_count(), 10);
}

#[test]
fn despawning_a_set_frees_its_entities_meshes_and_materials() {
    let mut app = app_with(|app| {
        physics(app);
        drawing(app);
    });
    app.spawn(Camera3d::default());
    app.spawn(crate_at(Vec3::new(0.0, 0.5, -1.0)));
    app.frames(2);
    let census = |app: &mut App| {
        let world = app.world();
        let assets = (
            world.resource::<Assets<Mesh>>().len(),
            world.resource::<Assets<StandardMaterial>>().len(),
        );
        (app.count::<Transform>(), assets)
    };
    let before = census(&mut app);
    let (fence, set) = app.fence(panel());
    app.smash(set, 1);
    app.frames(5);
    assert!(
        app.count::<bevy_breakaway::UnitCollider>() > 0
            && app.count::<bevy_breakaway::DebrisPiece>() > 0
    );
    app.world_mut().despawn(fence);
    app.frames(3);
    assert_eq!(census(&mut app), before);
}

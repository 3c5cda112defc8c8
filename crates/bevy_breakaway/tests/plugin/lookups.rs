//! From an entity to a unit.

use bevy::prelude::*;
use bevy_breakaway::PropBatch;
use bevy_breakaway::prelude::*;
use breakaway::Error;

use crate::support::*;

#[test]
fn a_hit_on_a_mesh_finds_the_nearest_unit_part_above_it() {
    let mut app = app_with(|_| {});
    let set = app.spawn(
        BareUnits::new("house", 4, 3).with_hit_response(HitResponse::new(HitEffect::Steps(1))),
    );
    let wall = app.spawn(UnitPart { set, unit: 1 });
    let window = app.spawn((UnitPart { set, unit: 2 }, ChildOf(wall)));
    let (pane, brick, stranger) =
        (app.spawn(ChildOf(window)), app.spawn(ChildOf(wall)), app.spawn(()));
    let shoot = |app: &mut App, entity| {
        app.call(move |breakaway| {
            breakaway.apply_hit_result_on_authority(entity, &Hit::new("shell", 1.0))
        })
    };
    assert_eq!(shoot(&mut app, pane), Ok(Some(UnitPart { set, unit: 2 })));
    assert_eq!(shoot(&mut app, brick), Ok(Some(UnitPart { set, unit: 1 })));
    assert_eq!(shoot(&mut app, stranger), Ok(None));
    assert_eq!(
        app.call(move |breakaway| breakaway.find_for_primitive(pane)),
        None,
        "bare units are no prop set"
    );

    app.insert_resource(PeerRole::Client).update();
    assert_eq!(shoot(&mut app, pane), Err(Error::NotAuthority));
    let predicted =
        app.call(move |breakaway| breakaway.predict_hit_result(pane, &Hit::new("shell", 1.0)));
    assert_eq!(predicted, Ok(Some(UnitPart { set, unit: 2 })));
    app.update();
    assert_eq!(app.changes().last(), Some(&(2, Cause::Predicted, true)));
}

#[test]
fn batches_and_what_hangs_from_a_set_lead_to_it() {
    let mut app = app_with(drawing);
    let (set, _) = app.fence(panel());
    let other = app.spawn(BareUnits::new("house", 20, 1));
    let sign = app.spawn(ChildOf(set));
    app.update();
    let mut batches = app.world_mut().query_filtered::<(Entity, &ChildOf), With<PropBatch>>();
    let (batch, parent) = batches.single(app.world()).unwrap();
    assert_eq!(parent.parent(), set);
    app.call(move |breakaway| {
        assert_eq!(
            [batch, sign].map(|entity| breakaway.find_for_primitive(entity)),
            [Some(set); 2]
        );
        assert_eq!(breakaway.find_units_for_primitive(sign), None);
        assert_eq!(breakaway.find_unit_for_primitive(set, batch, 7), Some(7));
        assert_eq!(breakaway.find_unit_for_primitive(set, batch, 10), None);
        assert_eq!(breakaway.find_unit_for_primitive(other, batch, 7), None);
    });
}

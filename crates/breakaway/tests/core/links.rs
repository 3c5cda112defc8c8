use breakaway::*;

use crate::harness::*;

/// A post that links to a rail, which links to another.
fn chain() -> Vec<Unit> {
    let mut units = row(4);
    units[0].linked_units = vec![1];
    units[1].linked_units = vec![2];
    units
}

#[test]
fn links_point_one_way_and_each_linked_unit_is_a_break_of_its_own() {
    let mut solo = Solo::new(Role::Authority, &[panel().respawning_after(5.0)], &chain());
    solo.smash(1);
    assert_eq!(
        solo.changes(),
        [(1, 0, 1, Cause::Confirmed, true), (2, 0, 1, Cause::Confirmed, true)]
    );
    assert_eq!(solo.world.time_to_respawn(solo.set, 2), Some(5.0));
    solo.wait(1.0);
    assert!(solo.smash(0) && !solo.smash(0));
    assert_eq!(solo.played(), [0]);
    assert_eq!(solo.world.time_to_respawn(solo.set, 1), Some(4.0));
}

#[test]
fn links_follow_a_break_by_any_route_and_no_lesser_damage() {
    let staged = panel()
        .with_stage(Stage::default())
        .with_hit_response(HitResponse::new(HitEffect::Steps(1)));
    let mut solo = Solo::new(Role::Authority, std::slice::from_ref(&staged), &chain());
    solo.world.apply_hit_on_authority(solo.set, 0, &Hit::new("bullet", 1.0)).unwrap();
    assert_eq!(solo.shown(), [1, 0, 0, 0]);
    solo.world.apply_hit_on_authority(solo.set, 0, &Hit::new("bullet", 1.0)).unwrap();
    assert_eq!(solo.shown(), [2, 2, 2, 0]);

    let mut solo = Solo::new(Role::Authority, &[staged], &chain());
    solo.world
        .sweep_contact_body(&car([0.0, 0.7, -2.4], 20.0).advanced(STEP), Step::new(STEP))
        .unwrap();
    assert_eq!(*solo.raises()[0].units, [0, 1, 2]);
}

#[test]
fn a_linked_prediction_that_the_authority_does_not_share_falls_back() {
    let mut net = Net::new(&[panel()], &chain(), 1);
    net.clients[0].predict(0);
    net.server.smash(1);
    net.run(2.0);
    assert_eq!(net.clients[0].shown(), [0, 1, 1, 0]);
}

#[test]
fn a_watcher_plays_each_linked_unit_with_the_same_impact() {
    let mut units = row(40);
    units[20].linked_units = vec![3, 39, 21];
    units[39].linked_units = vec![21, 20, 0];
    let mut net = Net::new(&[panel()], &units, 1);
    net.server.smash(3);
    net.server
        .world
        .break_on_authority(net.server.set, 20, smash().at([80.5, 0.5, 0.0]).by(2))
        .unwrap();
    net.run(0.1);
    let seen = |peer: &mut Solo| {
        peer.level_events().iter().map(|c| (c.unit, c.plays, c.impact)).collect::<Vec<_>>()
    };
    let on_server = seen(&mut net.server);
    assert_eq!(on_server.len(), 5);
    assert_eq!(seen(&mut net.clients[0]), on_server);
}

#[test]
fn a_million_units_with_cycles_and_self_links_each_break_once() {
    const COUNT: u32 = 1_000_000;
    let link = |(index, unit): (u32, Unit)| unit.linked_to([index, (index + 1) % COUNT, index / 2]);
    let units: Vec<_> = (0..).zip(grid(COUNT)).map(link).collect();
    let mut solo = Solo::new(Role::Authority, &[panel()], &units);
    solo.predict(5);
    assert_eq!(solo.world.drain_events().count(), COUNT as usize);
    solo.world.cancel_prediction(solo.set, 5).unwrap();
    assert_eq!(solo.world.drain_events().count(), COUNT as usize);

    solo.smash(5);
    let mut plays = vec![0u8; COUNT as usize];
    for event in solo.world.drain_events() {
        match event {
            Event::UnitLevelChanged(change) => plays[change.unit as usize] += 1,
            Event::UnitsRaised(raised) => assert_eq!(raised.units.len(), COUNT as usize),
            other => panic!("{other:?}"),
        }
    }
    assert!(plays.iter().all(|&count| count == 1));
}

//! The checkers catch what they should, and the core bears loads that schedules are too small for.

use breakaway::{Aabb, Budget, ClientBody, ClientId, Impact, Peer, Primitive, SetId, Step};
use breakaway_testkit::scenes::{self, Field};
use breakaway_testkit::{Cluster, LinkConditions, Rule};

const CLIENT: ClientId = ClientId(0);

/// The set has the same id on both peers.
fn joined(scene: &scenes::Scene) -> (Cluster, SetId) {
    let mut cluster = Cluster::new(9);
    cluster.add_client(LinkConditions::perfect()).unwrap();
    let add = |peer| cluster.call(peer, |world| scene.add_to(world, "props")).unwrap().unwrap();
    let [there, here] = [Peer::Authority, Peer::Client(CLIENT)].map(add);
    assert_eq!(there, here);
    cluster.run(0.5).unwrap();
    (cluster, there)
}

#[test]
fn a_missing_event_is_reported_with_its_seed() {
    let (mut cluster, set) = joined(&scenes::fence(2));
    let violation = cluster.call(Peer::Client(CLIENT), |world| {
        world.try_break_local(set, 1, Impact::default()).unwrap();
        world.poll_event()
    });
    assert_eq!(
        violation.unwrap_err().to_string(),
        "Events: `props` shows unit 1 at 1, and its events say 0, on client 0 at 0.500 s (seed 9 replays it)"
    );
}

#[test]
fn a_missing_instance_change_is_caught() {
    let (mut cluster, set) = joined(&scenes::fence(2));
    let draw = |world: &mut breakaway::World| {
        world.set_instance_slots(set, |slot| Primitive(slot.definition.into()))
    };
    cluster.call(Peer::Authority, draw).unwrap().unwrap();
    let violation = cluster.call(Peer::Authority, |world| {
        world.break_on_authority(set, 1, Impact::default()).unwrap();
        world.poll_instance_change()
    });
    assert_eq!(violation.unwrap_err().rule, Rule::Drawing);
}

#[test]
fn a_level_that_the_authority_never_had_is_caught() {
    let (mut cluster, set) = joined(&scenes::fence(2));
    let violation = cluster.call(Peer::Client(CLIENT), |world| {
        world.set_role(breakaway::Role::Authority);
        world.break_on_authority(set, 1, Impact::default()).unwrap();
        world.set_role(breakaway::Role::Client);
    });
    assert_eq!(violation.unwrap_err().rule, Rule::History);
}

#[test]
fn traffic_past_the_budget_is_caught() {
    let (mut cluster, set) = joined(&Field::new(2000, 1).scene(scenes::panel()));
    let flood = |world: &mut breakaway::World| {
        world.set_client_budget(CLIENT, Budget::new(1_000_000, 1200)).unwrap();
        (0..2000).for_each(|unit| {
            assert!(world.break_on_authority(set, unit, Impact::default()).unwrap())
        });
    };
    cluster.call(Peer::Authority, flood).unwrap();
    assert_eq!(cluster.run(1.0).unwrap_err().rule, Rule::Traffic);
}

#[test]
fn traffic_that_never_ends_is_caught() {
    let (mut cluster, _) = joined(&scenes::fence(2));
    // The authority drops the client, which goes on saying hello.
    cluster.call(Peer::Authority, |world| world.remove_client(CLIENT)).unwrap().unwrap();
    cluster.call(Peer::Client(CLIENT), |world| world.reconnect()).unwrap().unwrap();
    assert_eq!(cluster.settle(10.0).unwrap_err().rule, Rule::Silence);
}

#[test]
fn more_breaks_than_can_play_converge_on_a_tight_and_bad_link() {
    const UNITS: u32 = 40_000;
    let (mut cluster, set) =
        joined(&Field::new(UNITS, 1).scene(scenes::panel().respawning_after(6.0)));
    let bad = LinkConditions::perfect().with_latency(0.2).with_jitter(0.1).with_loss(0.3);
    cluster.set_conditions(CLIENT, bad, bad);
    cluster.set_client_budget(CLIENT, Budget::new(2000, 256)).unwrap();
    cluster
        .call(Peer::Authority, |world| world.set_client_viewpoint(CLIENT, [0.0; 3]))
        .unwrap()
        .unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3 {
        let mut units = std::iter::repeat_with(|| rng.u32(..UNITS)).take(30_000);
        let wave = |world: &mut breakaway::World| {
            units.try_for_each(|unit| {
                world.break_on_authority(set, unit, Impact::default()).map(drop)
            })
        };
        cluster.call(Peer::Authority, wave).unwrap().unwrap();
        (0..8).for_each(|_| cluster.step(0.1).unwrap());
    }
    cluster.settle(120.0).unwrap();
}

#[test]
fn one_hang_of_the_authority_does_not_put_off_later_resends() {
    let (mut cluster, set) = joined(&scenes::fence(2));
    let break_unit = |cluster: &mut Cluster, unit| {
        cluster
            .call(Peer::Authority, |world| world.break_on_authority(set, unit, Impact::default()))
            .unwrap()
            .unwrap();
        cluster.step(0.02).unwrap();
    };
    break_unit(&mut cluster, 1);
    cluster.set_stalled(Peer::Authority, true);
    cluster.run(8.0).unwrap();
    cluster.set_stalled(Peer::Authority, false);
    cluster.run(0.5).unwrap();

    cluster.cut(CLIENT);
    break_unit(&mut cluster, 2);
    cluster.heal(CLIENT);
    cluster.run(1.0).unwrap();
    assert_eq!(cluster.world(Peer::Client(CLIENT)).units(set).unwrap().unit_level(2), 1);
}

#[test]
fn eight_drivers_at_a_fifth_lost_end_with_the_same_colliders() {
    let (field, mut cluster) = (Field::new(400, 1), Cluster::new(3));
    let bad = LinkConditions::perfect().with_latency(0.05).with_jitter(0.02).with_loss(0.2);
    (0..8).for_each(|_| _ = cluster.add_client(bad).unwrap());
    let scene = field.scene(scenes::panel().solid());
    for peer in cluster.peers() {
        cluster.call(peer, |world| scene.add_to(world, "field")).unwrap().unwrap();
    }
    let (mut cars, step) = (field.cars(8), Step::new(1.0 / 60.0));
    for _ in 0..300 {
        for (client, car) in cluster.clients().zip(&mut cars) {
            *car = field.drive(car, step.seconds);
            let body = ClientBody::new(car.shape, car.mass, car.pose);
            let sweep =
                |world: &mut breakaway::World| world.sweep_contact_body(car, step).map(drop);
            cluster.call(Peer::Client(client), sweep).unwrap().unwrap();
            cluster
                .call(Peer::Authority, |world| world.report_client_body(client, body))
                .unwrap()
                .unwrap();
        }
        cluster.step(step.seconds.into()).unwrap();
    }
    cluster.settle(60.0).unwrap();
    let colliders = |peer| {
        let mut boxes = Vec::new();
        let everywhere = Aabb::new([-100.0; 3], [100.0; 3]);
        cluster.world(peer).for_each_hit_box(everywhere, |hit_box| boxes.push(hit_box));
        boxes
    };
    let standing = colliders(Peer::Authority);
    assert!((100..350).contains(&standing.len()), "{} stand", standing.len());
    cluster.peers().for_each(|peer| assert_eq!(colliders(peer), standing));
}

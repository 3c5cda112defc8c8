//! Debris: how it sets off, lands and goes, and what it may cost.

mod scene;

use std::collections::BTreeMap;

use breakaway::*;
use glam::{Quat, Vec3};

use scene::*;

#[test]
fn pieces_start_as_the_unit_stood_and_lie_flat_however_it_was_stretched_or_mirrored() {
    for scale in [[1.0; 3], [1.7, 0.8, 2.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -2.0], [0.1, 1.0, 8.0]] {
        let placement = Placement::at([3.0, 1.0, -2.0]).with_yaw(0.7).with_scale(scale);
        let pose = Pose::at([50.0, 4.0, 0.0]).with_yaw(2.0);
        let mut scene = Scene::new(&[Unit::new(0, placement)]);
        scene.world.move_set(scene.set, pose).unwrap();
        scene.smash(0, 12.0);
        let drawn = scene.drawn();
        assert_eq!(drawn.len(), PIECES);
        for piece in drawn.values() {
            let intact = Vec3::from(placement.within(&pose).transform_point([1.0, 2.0, 3.0]));
            assert!(
                intact.distance(piece.placement.transform_point([1.0, 2.0, 3.0]).into()) < 1e-3
            );
        }
        scene.run(4.5);
        scene.assert_lying_on(|_| 5.0);
    }
}

#[test]
fn a_car_throws_a_fence_forward_and_up_and_linked_units_slump() {
    let mut units = row(4);
    units[0].linked_units = vec![1, 2, 3];
    let mut scene = Scene::new(&units);
    scene.smash(0, 20.0);
    let velocities = scene.velocities();
    let hit = velocities[&0];
    assert!(
        (12.0..24.0).contains(&hit.z) && (2.0..7.0).contains(&hit.y) && hit.x.abs() < 2.0,
        "{hit}"
    );
    assert!(
        velocities[&1].length() < hit.length() * 0.4 && velocities[&3].length() < 1.5,
        "{velocities:?}"
    );
    scene.run(0.2);
    let is_tumbling = |piece: &Drawn| {
        Quat::from_array(piece.placement.rotation).angle_between(Quat::IDENTITY) > 0.3
    };
    assert!(scene.drawn().range(..(1, 0)).all(|(_, piece)| is_tumbling(piece)));
}

#[test]
fn an_explosion_throws_outward() {
    let places = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let mut scene = Scene::new(&places.map(|way| Unit::new(0, Placement::at(way * 3.0))));
    let mut blast = RadialHit::new("blast", 1.0, [0.0, 0.3, 0.0], 8.0);
    blast.speed = 20.0;
    assert_eq!(scene.world.apply_radial_hit_on_authority(&blast), Ok(4));
    for (velocity, way) in scene.velocities().values().zip(places) {
        assert!(velocity.dot(way) > 5.0 && velocity.y > 1.0, "{velocity}");
    }
}

#[test]
fn a_bullet_throws_less_than_a_car() {
    let mut scene = Scene::new(&row(2));
    scene.smash(0, 800.0);
    scene.smash(1, 20.0);
    let velocities = scene.velocities();
    assert!((3.0..velocities[&1].z).contains(&velocities[&0].z), "{velocities:?}");
}

#[test]
fn the_breaker_a_watcher_and_the_host_each_throw_the_same_pieces_once() {
    let mut units = row(3);
    units[1].linked_units = vec![2];
    let mut host = Scene::new(&units);
    let mut clients = [(); 2].map(|()| Scene::of(Role::Client, panel(), &units));
    let exchange = |host: &mut Scene, clients: &mut [Scene; 2]| {
        for _ in 0..10 {
            for (client, id) in clients.iter_mut().zip([ClientId(0), ClientId(1)]) {
                client.run_at(20.0, 0.05);
                while let Some((_, bytes)) = client.world.poll_datagram() {
                    host.world.handle_datagram(Peer::Client(id), bytes).unwrap();
                }
            }
            host.run_at(20.0, 0.05);
            while let Some((Peer::Client(id), bytes)) = host.world.poll_datagram() {
                clients[id.0 as usize].world.handle_datagram(Peer::Authority, bytes).unwrap();
            }
        }
    };
    host.smash(0, 5.0);
    host.run(8.0);
    (0..2).for_each(|id| host.world.add_client(ClientId(id)).unwrap());
    exchange(&mut host, &mut clients);
    assert!(clients[0].world.prop_set(clients[0].set).unwrap().is_unit_broken(0));
    assert_eq!(clients[0].count(), 0, "catching up is silent");

    let impact = host.impact(1, 17.3);
    clients[0].world.try_break_local(clients[0].set, 1, impact).unwrap();
    host.smash(1, 17.3);
    exchange(&mut host, &mut clients);
    host.run(4.0);
    for client in &mut clients {
        client.run(4.0);
        assert_eq!(client.count(), 2 * PIECES);
        assert_same_places(&mut host, client, Vec3::ZERO);
    }
}

#[test]
fn the_frame_rate_does_not_change_where_pieces_go() {
    let [mut slow, mut fast] = [2.0, 240.0].map(|rate| {
        let mut scene = Scene::new(&row(1));
        scene.terrain.height = |at| Some(at.z * 0.1);
        scene.smash(0, 20.0);
        scene.run_at(rate, 1.5);
        scene
    });
    assert_same_places(&mut slow, &mut fast, Vec3::ZERO);
}

#[test]
fn pieces_land_on_slopes_and_below_edges_without_jumping() {
    let grounds: [fn(Vec3) -> Option<f32>; 5] = [
        |_| Some(0.0),
        |at| Some(at.z * 0.25 + at.x * 0.1),
        |at| Some(at.z * -0.2),
        |at| Some(if at.z > 1.0 { -8.0 } else { 0.0 }),
        |_| Some(-3.0),
    ];
    for ground in grounds {
        let mut scene = Scene::new(&row(1));
        scene.terrain.height = ground;
        scene.smash(0, 20.0);
        let mut before = scene.drawn();
        for _ in 0..280 {
            scene.run(1.0 / 60.0);
            let after = scene.drawn();
            for (was, is) in before.values().zip(after.values()) {
                assert!(is.middle.y > ground(is.middle).unwrap() - 0.05, "{is:?}");
                assert!(
                    (0..8).all(|i| was.corners[i].distance(is.corners[i]) < 0.65),
                    "{was:?}\n{is:?}"
                );
            }
            before = after;
        }
        scene.assert_lying_on(|at| ground(at).unwrap());
        assert!(scene.terrain.questions < 25 * PIECES as u32, "{}", scene.terrain.questions);
    }
}

#[test]
fn with_no_usable_answer_the_ground_is_at_the_foot() {
    let answers: [fn(Vec3) -> Option<f32>; 3] =
        [|_| None, |_| Some(f32::NAN), |_| Some(f32::NEG_INFINITY)];
    // An origin at the foot, above roots, and in the middle.
    for ((bottom, foot), answer) in [(0.0, 7.0), (-0.1, 7.0), (-1.0, 6.0)].into_iter().zip(answers)
    {
        let mut definition = panel();
        definition.bounds.min[1] = bottom;
        let mut scene =
            Scene::of(Role::Authority, definition, &[Unit::new(0, Placement::at([0.0, 7.0, 0.0]))]);
        scene.terrain.height = answer;
        scene.world.break_on_authority(scene.set, 0, Impact::default()).unwrap();
        scene.run(3.0);
        scene.assert_lying_on(|_| foot);
    }
}

#[test]
fn the_host_is_asked_within_its_budget_and_every_piece_still_finds_the_ground() {
    let mut scene = Scene::new(&row(40)).tuned(|debris| debris.ground_queries_per_update = 16);
    scene.terrain.height = |_| Some(-2.0);
    (0..40).for_each(|unit| scene.smash(unit, 2.0));
    for _ in 0..280 {
        scene.run(1.0 / 60.0);
        assert!(std::mem::take(&mut scene.terrain.questions) <= 16);
    }
    scene.assert_lying_on(|_| -2.0);
    assert_eq!(scene.terrain.questions, 0);
}

#[test]
fn a_slanting_piece_lies_on_its_real_side() {
    let slant = Quat::from_axis_angle(Vec3::new(1.0, 0.3, 0.8).normalize(), 0.9);
    let points = [0, 1, 2, 3, 4, 5, 6, 7].map(|i| {
        let corner =
            Vec3::new((i & 1) as f32 * 0.3, (i >> 1 & 1) as f32 * 1.5, (i >> 2) as f32 * 0.04);
        (slant * corner + Vec3::Y).to_array()
    });
    let mut definition = panel();
    definition.pieces = vec![Piece::from_points(MeshId(1), points)];
    let units = [[1.0; 3], [-2.0, 1.0, 0.5]]
        .map(|scale| Unit::new(0, Placement::IDENTITY.with_scale(scale)));
    let mut scene = Scene::of(Role::Authority, definition, &units);
    (0..2).for_each(|unit| scene.smash(unit, 9.0));
    scene.run(4.0);
    assert_eq!(scene.count(), 2);
    for piece in scene.drawn().values() {
        let heights = points.map(|point| piece.placement.transform_point(point)[1]);
        assert!(heights.iter().all(|height| (-0.002..0.09).contains(height)), "{heights:?}");
        assert!(heights.iter().any(|height| *height < 0.002), "{heights:?}");
    }
}

#[test]
fn pieces_shrink_into_the_ground_and_are_gone_at_their_lifetime() {
    let mut scene = Scene::new(&row(1));
    scene.smash(0, 5.0);
    scene.run(4.5);
    let mut sizes: BTreeMap<_, _> = scene.drawn().into_keys().map(|key| (key, 1.0)).collect();
    for _ in 0..151 {
        scene.run(1.0 / 60.0);
        for (key, piece) in scene.drawn() {
            let size = piece.placement.scale[0];
            assert!((0.0..0.02).contains(&(sizes.insert(key, size).unwrap() - size)));
            assert!(piece.corners.iter().any(|corner| corner.y.abs() < 0.002));
        }
    }
    assert!(sizes.len() == PIECES && sizes.values().all(|size| *size < 0.03));
    assert_eq!(scene.world.debris().count(), 0);
}

#[test]
fn only_reaching_the_broken_level_throws() {
    let mut scene = Scene::of(Role::Authority, panel().with_stage(Stage::default()), &row(1));
    for (level, pieces) in [(1, 0), (2, PIECES)] {
        scene.world.raise_unit_level_on_authority(scene.set, 0, Impact::to_level(level)).unwrap();
        assert_eq!(scene.count(), pieces);
    }
}

#[test]
fn a_rollback_takes_back_its_own_pieces_and_no_others() {
    let mut scene = Scene::new(&row(3));
    let set = scene.set;
    scene.smash(0, 5.0);
    scene.world.respawn_all_on_authority(set).unwrap();
    for unit in 0..3 {
        scene.world.try_break_local(set, unit, Impact::default()).unwrap();
    }
    scene.world.cancel_prediction(set, 2).unwrap();
    assert_eq!(scene.count(), 3 * PIECES, "before they were ever drawn");
    scene.world.cancel_prediction(set, 0).unwrap();
    assert_eq!((scene.count(), scene.units()), (2 * PIECES, vec![0, 1]));
    scene.run(2.0);
    assert_eq!(scene.units(), [0], "at the timeout");
}

#[test]
fn a_new_generation_a_new_layout_and_an_unload_clear_the_set() {
    let endings: [fn(&mut World, SetId); 4] = [
        |world, set| assert!(world.apply_generation(set, 2).unwrap()),
        |world, set| world.set_units(set, &row(5)).unwrap(),
        |world, set| world.set_layout(set, [panel().with_mass(3.0)], &row(1)).unwrap(),
        |world, set| world.unload_set(set).unwrap(),
    ];
    for end in endings {
        let mut scene = Scene::new(&row(1));
        let other = scene.world.add_prop_set("other", [panel()]).unwrap();
        scene.world.set_units(other, &row(1)).unwrap();
        scene.world.apply_generation(scene.set, 1).unwrap();
        scene.world.break_on_authority(other, 0, Impact::default()).unwrap();
        scene.smash(0, 5.0);
        scene.run(0.1);
        end(&mut scene.world, scene.set);
        assert_eq!(scene.count(), PIECES);
        assert!(scene.world.debris().all(|batch| batch.set == other));
    }
}

#[test]
fn shifting_the_origin_moves_pieces_and_their_ground() {
    let offset = Vec3::new(-300.0, 20.0, 40.0);
    let [mut fixed, mut shifted] = [Vec3::ZERO, offset].map(|offset| {
        let mut scene = Scene::new(&row(2));
        scene.world.set_viewers(&[[0.0; 3]]).unwrap();
        scene.smash(0, 15.0);
        scene.run(0.3);
        scene.smash(1, 15.0);
        scene.world.shift_origin(offset).unwrap();
        scene
    });
    for _ in 0..4 {
        assert_same_places(&mut fixed, &mut shifted, offset);
        fixed.run(1.0);
        shifted.run(1.0);
    }
}

#[test]
fn pieces_that_lie_still_follow_the_origin_the_settings_and_the_budget() {
    let [mut fixed, mut scene] = [(); 2].map(|()| {
        let mut scene = Scene::new(&row(2)).tuned(|debris| debris.max_pieces = PIECES as u32);
        scene.smash(0, 5.0);
        scene.run(4.0);
        scene.assert_lying_on(|_| 0.0);
        scene
    });
    let offset = Vec3::new(-300.0, 20.0, 40.0);
    scene.world.shift_origin(offset).unwrap();
    for _ in 0..2 {
        assert_same_places(&mut fixed, &mut scene, offset);
        scene.run(0.1);
    }
    let mut scene = scene.tuned(|debris| debris.shrink_time = 3.5);
    assert!(scene.drawn().values().all(|piece| piece.placement.scale[0] < 0.9));
    fixed.smash(1, 5.0);
    assert_eq!((fixed.count(), fixed.units()), (PIECES, vec![1]));
}

#[test]
fn over_the_budget_the_oldest_and_the_farthest_go_first() {
    let mut scene = Scene::new(&row(400)).tuned(|debris| debris.max_pieces = 3 * PIECES as u32);
    for unit in [7, 3, 9, 5] {
        scene.smash(unit, 5.0);
        scene.run(0.1);
    }
    assert_eq!(scene.units(), [3, 5, 9]);
    scene.world.set_viewers(&[[0.0; 3], [200.0, 0.0, 0.0]]).unwrap();
    [50, 100, 1].into_iter().for_each(|unit| scene.smash(unit, 5.0));
    assert_eq!(scene.units(), [1, 3, 100]);
    scene.run(8.0);
    scene.smash(399, 5.0);
    assert_eq!(scene.count(), 0, "too far to see");
}

#[test]
fn a_mass_break_stays_in_budget_and_empties_and_loses_no_change() {
    let mut scene = Scene::new(&row(2000)).tuned(|debris| debris.max_distance = 1e4);
    scene.world.set_viewers(&[[2001.0, 0.0, 0.0]]).unwrap();
    (0..2000).for_each(|unit| scene.smash(unit, 10.0));
    let played = |event: &Event| matches!(event, Event::UnitLevelChanged(change) if change.plays);
    assert_eq!(scene.world.drain_events().filter(played).count(), 2000);
    assert_eq!(scene.units(), Vec::from_iter(745..1257));
    assert_eq!(scene.count(), 4096);
    scene.run(7.1);
    assert_eq!(scene.count(), 0);
}

#[test]
fn a_busy_pool_allocates_nothing_and_keeps_its_budget() {
    let mut scene = Scene::new(&row(60)).tuned(|debris| debris.max_pieces = 100);
    let mut random = fastrand::Rng::with_seed(1);
    let mut frame = |scene: &mut Scene, breaks: u32| {
        for _ in 0..breaks {
            let unit = random.u32(0..60);
            scene.world.break_on_authority(scene.set, unit, scene.impact(unit, 20.0)).unwrap();
        }
        scene.world.set_viewers(&[[random.f32() * 120.0, 0.0, 0.0]]).unwrap();
        scene.world.respawn_all_on_authority(scene.set).unwrap();
        scene.run(0.1);
        scene.world.drain_events().for_each(drop);
        scene.count()
    };
    frame(&mut scene, 500);
    let used = allocation_counter::measure(|| {
        for index in 0..300 {
            assert!((1..=100).contains(&frame(&mut scene, [0, 1, 0, 3, 40][index % 5])));
        }
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn a_dedicated_server_has_no_debris_and_pays_nothing() {
    let cost = |definition| {
        let mut scene = Scene::of(Role::Authority, definition, &row(50))
            .tuned(|debris| *debris = DebrisSettings::OFF);
        let used = allocation_counter::measure(|| {
            (0..50).for_each(|unit| scene.smash(unit, 10.0));
            scene.run(1.0);
        });
        assert_eq!((scene.count(), scene.terrain.questions), (0, 0));
        used.bytes_total
    };
    assert_eq!(cost(panel()), cost(Definition::plain_box("no pieces", [2.0, 1.0, 0.1])));
}

#[test]
fn flattened_and_huge_units_and_wild_impacts_give_finite_pieces() {
    let scales = [[0.0; 3], [1.0, 0.0, 1.0], [8e6; 3], [1e-20, -1e-20, 1.0]];
    let units = scales.map(|scale| Unit::new(0, Placement::IDENTITY.with_scale(scale)));
    for impact in
        [Impact::default(), Impact::default().at([8e6; 3]).with_velocity([0.0, -1e9, 0.0])]
    {
        let mut scene = Scene::new(&units);
        for unit in 0..4 {
            scene.world.break_on_authority(scene.set, unit, impact).unwrap();
        }
        for _ in 0..10 {
            scene.run(0.5);
            assert_eq!(
                scene.drawn().values().filter(|piece| piece.middle.is_finite()).count(),
                4 * PIECES
            );
        }
    }
}

#[test]
fn bad_settings_and_viewers_are_refused_by_name() {
    let mut settings = Settings::default();
    settings.debris.gravity = f32::NAN;
    let error = World::with_settings(Role::Client, settings).unwrap_err();
    assert!(error.to_string().contains("debris.gravity"), "{error}");
    assert!(World::new(Role::Client).set_viewers(&[[f32::NAN; 3]]).is_err());
}

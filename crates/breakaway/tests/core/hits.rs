use breakaway::*;

use crate::harness::*;

fn responses() -> Vec<HitResponse> {
    vec![
        HitResponse::new(HitEffect::Steps(1)).for_kind("bullet").with_min_strength(10.0),
        HitResponse::new(HitEffect::Level(2)).for_kind("blast").with_min_strength(30.0),
        HitResponse::new(HitEffect::Level(9)).with_min_strength(500.0),
    ]
}

fn bollard() -> Definition {
    let mut bollard = panel().with_stage(Stage::default()).with_stage(Stage::default());
    bollard.hit_responses = responses();
    bollard
}

#[test]
fn the_highest_matching_response_wins() {
    let cases = [
        ("bullet", 9.9, 0),
        ("bullet", 10.0, 1),
        ("blast", 29.0, 0),
        ("blast", 30.0, 2),
        ("axe", 499.0, 0),
        ("bullet", 500.0, 3),
    ];
    for (kind, strength, level) in cases {
        let mut bare = Solo::bare(Role::Authority, 1, 3);
        bare.world.set_hit_responses(bare.set, responses()).unwrap();
        for mut solo in [bare, Solo::new(Role::Authority, &[bollard()], &row(1))] {
            let hit = Hit::new(kind, strength);
            assert_eq!(solo.world.predict_hit(solo.set, 0, &hit), Ok(level > 0));
            assert_eq!(solo.world.apply_hit_on_authority(solo.set, 0, &hit), Ok(level > 0));
            assert_eq!(
                (solo.shown(), solo.confirmed()),
                (vec![level], vec![level]),
                "{kind} {strength}"
            );
        }
    }
}

#[test]
fn steps_count_from_shown_in_a_prediction_and_from_confirmed_on_the_authority() {
    let mut solo = Solo::new(Role::Authority, &[bollard()], &row(1));
    let bullet = Hit::new("bullet", 10.0);
    solo.world.predict_hit(solo.set, 0, &bullet).unwrap();
    solo.world.predict_hit(solo.set, 0, &bullet).unwrap();
    solo.world.apply_hit_on_authority(solo.set, 0, &bullet).unwrap();
    assert_eq!((solo.shown(), solo.confirmed()), (vec![2], vec![1]));
    assert_eq!(solo.raises()[0].source, RaiseSource::Hit);
}

#[test]
fn a_ray_finds_the_nearest_standing_unit_of_any_set() {
    let mut solo = Solo::new(Role::Authority, &[panel()], &row(3));
    let behind = solo.world.add_prop_set("behind", [panel()]).unwrap();
    solo.world.set_units(behind, &row(1)).unwrap();
    solo.world
        .move_set(behind, Pose::at([4.0, 0.0, 7.0]).with_yaw(std::f32::consts::FRAC_PI_2))
        .unwrap();
    let shoot = |solo: &Solo, reach| solo.world.cast_ray([4.0, 0.5, -10.0], [0.0, 0.0, 3.0], reach);

    let hit = shoot(&solo, f32::INFINITY).unwrap();
    assert_eq!((hit.set, hit.unit, hit.normal), (solo.set, 1, [0.0, 0.0, -1.0]));
    assert!((hit.distance - 9.95).abs() < 1e-3 && (hit.point[2] + 0.05).abs() < 1e-3);
    assert_eq!(shoot(&solo, 9.9), None);
    solo.smash(1);
    let hit = shoot(&solo, 100.0).unwrap();
    assert!(hit.set == behind && (hit.distance - 16.0).abs() < 1e-3 && hit.normal[2] < -0.999);
}

#[test]
fn an_overlap_names_the_standing_units_that_the_shape_touches() {
    let mut solo = Solo::new(Role::Authority, &[panel()], &row(6));
    solo.smash(2);
    let mut found = Vec::new();
    solo.world
        .overlap_shape(Shape::sphere(3.1), Pose::at([8.0, 0.5, 0.0]), |part| found.push(part.unit));
    found.sort_unstable();
    assert_eq!(found, [1, 3]);
}

#[test]
fn a_blast_reaches_its_radius_fades_and_pushes_outwards() {
    let blast = RadialHit::new("blast", 50.0, [8.0, 0.5, 0.0], 7.5).by(3);
    let mut solo = Solo::new(Role::Authority, &[bollard()], &row(6));
    assert_eq!(solo.world.predict_radial_hit(&blast), Ok(5));
    assert_eq!((solo.shown(), solo.confirmed()), (vec![2, 2, 2, 2, 2, 0], vec![0; 6]));

    let mut solo = Solo::new(Role::Authority, &[bollard()], &row(6));
    assert_eq!(solo.world.apply_radial_hit_on_authority(&blast.fading_to(0.2)), Ok(3));
    assert_eq!(solo.confirmed(), [0, 2, 2, 2, 0, 0]);
    let raises = solo.raises();
    assert_eq!(
        (raises[0].impact.direction, raises[2].impact.direction),
        ([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])
    );
    assert_eq!(raises[0].impact.instigator, Some(3));
}

#[test]
fn every_peer_holds_the_same_impact_within_the_stated_precision() {
    let mut net = Net::new(&[panel()], &row(300), 1);
    let mut random = fastrand::Rng::with_seed(1);
    for unit in 0..300 {
        let reach = [1.0, 7.0, 5000.0][unit as usize % 3];
        let mut spread = |size: f32| [(); 3].map(|()| (random.f32() * 2.0 - 1.0) * size);
        let (offset, velocity) = (spread(reach), spread(35.0));
        let point = [offset[0] + 4.0 * unit as f32, offset[1], offset[2]];
        let given = smash().at(point).with_velocity(velocity).by(random.u32(..) >> (unit % 32));
        net.server.world.break_on_authority(net.server.set, unit, given).unwrap();
        net.frame();
        let held = net.server.level_events()[0].impact.unwrap();
        assert_eq!(net.clients[0].level_events()[0].impact, Some(held));
        let cosine: f32 = (0..3).map(|axis| held.direction[axis] * given.direction[axis]).sum();
        assert!(cosine > 2f32.to_radians().cos() && (held.speed - given.speed).abs() <= 0.125);
        assert!((0..3).all(|axis| (held.point.unwrap()[axis] - point[axis]).abs() <= 0.032));
        assert_eq!(held.instigator, given.instigator);
    }
}

#[test]
fn one_blast_is_one_step_however_many_of_a_gathered_group_it_reaches() {
    struct Floor;
    impl Hooks for Floor {
        fn gather_units_raised_with(&mut self, _: u32, _: u8, gathered: &mut Vec<u32>) {
            gathered.extend(0..4);
        }
    }
    let mut solo = Solo::new(Role::Authority, &[bollard()], &row(4));
    solo.world.set_hooks(solo.set, Floor).unwrap();
    let blast = RadialHit::new("bullet", 10.0, [6.0, 0.0, 0.0], 20.0);
    solo.world.predict_radial_hit(&blast).unwrap();
    solo.world.apply_radial_hit_on_authority(&blast).unwrap();
    assert_eq!((solo.shown(), solo.confirmed()), (vec![1; 4], vec![1; 4]));
}

use breakaway::*;

use crate::harness::*;

const ODD: [f32; 10] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    -1.0,
    0.0,
    1e-40,
    7.9e6,
    -7.9e6,
];

#[test]
fn no_number_makes_a_call_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..3000 {
        let mut number = || {
            if random.u8(..6) == 0 { ODD[random.usize(..ODD.len())] } else { random.f32() * 3.0 }
        };
        let mut numbers = || [number(), number(), number()];
        let [a, b, c] = numbers();
        let pose = Pose::new(numbers(), [a, b, c, numbers()[0]]);
        let shape = [Shape::cuboid(numbers()), Shape::sphere(a), Shape::capsule(b, c)][round % 3];
        let impact = smash().at(numbers()).with_velocity(numbers());
        let body = Body::new(BodyId(1), shape, numbers()[0] * 500.0, pose)
            .with_velocity(numbers())
            .advanced(numbers()[0]);
        let (step, unit) = (Step::new(numbers()[0]), [0, 2, 3, u32::MAX][round % 4]);

        let odd = Definition::plain_box("odd", numbers())
            .with_mass(numbers()[0])
            .solid()
            .breaking_at(a, b)
            .respawning_after(c);
        let mut solo = Solo::new(Role::Authority, &[panel().breaking_from_any_body()], &row(3));
        let (world, set) = (&mut solo.world, solo.set);
        let placed = Unit::new(0, Placement::from(pose).with_scale(numbers()));
        _ = world.set_layout(
            set,
            [odd.breaking_from_any_body()],
            &[placed, Unit::new(0, Placement::IDENTITY)],
        );
        _ = world.move_set(set, Pose::at(numbers()).with_yaw(numbers()[0]));
        _ = world.shift_origin(numbers());
        world.add_client(ClientId(0)).unwrap();
        _ = world.report_client_body(ClientId(0), ClientBody::new(shape, a, pose));
        _ = world.set_client_viewpoint(ClientId(0), numbers());
        _ = world.cast_ray(numbers(), numbers(), numbers()[0]);
        _ = world.cast_shape(shape, pose, numbers());
        world.overlap_shape(shape, pose, |_| {});
        world.for_each_hit_box(Aabb::new(numbers(), numbers()), |_| {});
        _ = world.predict_radial_hit(&RadialHit::new("blast", a, numbers(), b).fading_to(c));
        _ = world.sweep_contact_body(&body, step);
        world.wake_any_body_check(&mut vec![body]);
        _ = world.after_physics_step(step, &mut vec![body]);
        _ = world.predict_hit(set, unit, &Hit::new("", a).with_impact(impact));
        _ = world.break_on_authority(set, unit, impact);
        _ = world.cancel_prediction(set, unit);
        _ = world.prop_set(set).unwrap().unit_world_bounds(unit);
        numbers().into_iter().for_each(|now| world.update_with(now.into(), &mut vec![body]));
        let impacts = solo.level_events().into_iter().filter_map(|change| change.impact);
        assert!(impacts.flat_map(|impact| impact.point).flatten().all(f32::is_finite));
    }
}

#[test]
fn a_bad_argument_is_an_error_that_names_it_and_changes_nothing() {
    let mut solo = Solo::new(Role::Authority, &[panel()], &row(2));
    let (world, set) = (&mut solo.world, solo.set);
    let mut settings = Settings::default();
    settings.fresh_window = f32::NAN;
    let messages = [
        world.break_on_authority(set, 2, smash()).err(),
        world.break_on_authority(SetId::from_bits(0), 0, smash()).err(),
        world.break_on_authority(set, 0, smash().at([f32::NAN; 3])).err(),
        world.add_prop_set("props", [panel()]).err(),
        world.add_prop_set("more", [panel(), panel().with_mass(-1.0)]).err(),
        world.add_bare_units("").err(),
        world.init_units(set, 1, 1).err(),
        world.set_settings(settings).err(),
        world.handle_datagram(Peer::Client(ClientId(3)), &[0]).err(),
    ];
    let expected = [
        "unit 2 is out of range: the set has 2",
        "the set is not loaded in this world",
        "`impact` must be finite, with a point within 8,000 km of the origin",
        "a set named `props` is loaded already",
        "set `more`, definition 1 (`panel`): `mass` must be finite and not negative",
        "`name` must be from 1 to 255 bytes long",
        "set `props` is a prop set, and this call is for bare units",
        "`fresh_window` must be from 0 to 8,000,000",
        "client 3 has not been added",
    ];
    assert_eq!(messages.map(|error| error.unwrap().to_string()), expected);
    assert_eq!((solo.shown(), solo.world.sets().count()), (vec![0, 0], 1));
}

#[test]
fn limits_are_refused_by_name() {
    let mut world = World::new(Role::Authority);
    let too_many = |what, limit| Some(Error::LimitExceeded { what, limit });
    let set = world.add_bare_units("first").unwrap();
    assert_eq!(
        world.init_units(set, limits::MAX_UNITS + 1, 1).err(),
        too_many("units in one set", limits::MAX_UNITS)
    );

    let props = world.add_prop_set("props", [panel()]).unwrap();
    let mut unit = Unit::new(0, Placement::IDENTITY);
    unit.linked_units = vec![0; limits::MAX_LINKS as usize + 1];
    assert_eq!(
        world.set_units(props, &[unit]).err(),
        too_many("links in one set", limits::MAX_LINKS)
    );

    (0..limits::MAX_CLIENTS).for_each(|id| world.add_client(ClientId(id.into())).unwrap());
    assert_eq!(
        world.add_client(ClientId(u64::MAX)).err(),
        too_many("clients", limits::MAX_CLIENTS)
    );
    (2..limits::MAX_SETS).for_each(|index| _ = world.add_bare_units(&index.to_string()).unwrap());
    assert_eq!(world.add_bare_units("one more").err(), too_many("sets", limits::MAX_SETS));
}

#[test]
fn a_world_can_be_shared_between_threads() {
    let solo = Solo::new(Role::Authority, &[panel()], &row(2));
    let hit = std::thread::scope(|scope| {
        scope.spawn(|| solo.world.cast_ray([4.0, 0.5, -1.0], [0.0, 0.0, 1.0], 2.0)).join()
    });
    assert_eq!(hit.unwrap().map(|hit| hit.unit), Some(1));
}

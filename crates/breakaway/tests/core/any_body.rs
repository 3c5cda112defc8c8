use breakaway::*;

use crate::harness::*;

/// Bodies that fly straight, and the questions that were asked about them.
#[derive(Default)]
struct Physics {
    bodies: Vec<Body>,
    asked: Vec<Aabb>,
}

impl Host for Physics {
    fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        self.asked.push(*region);
        self.bodies.bodies_in(region, bodies);
    }
}

impl Physics {
    fn run(&mut self, solo: &mut Solo, steps: u32, seconds: f32) {
        for _ in 0..steps {
            self.bodies.iter_mut().for_each(|body| *body = body.advanced(seconds));
            solo.world.after_physics_step(Step::new(seconds), self).unwrap();
            solo.now += f64::from(seconds);
            solo.world.update_with(solo.now, self);
        }
    }
}

fn pane() -> Definition {
    Definition::plain_box("pane", [2.0, 2.0, 0.02]).breaking_at(20.0, 2.0).breaking_from_any_body()
}

fn ball(x: f32, z: f32, mass: f32, speed: f32) -> Body {
    Body::new(BodyId(9), Shape::sphere(0.05), mass, Pose::at([x, 1.0, z]))
        .with_velocity([0.0, 0.0, speed])
}

#[test]
fn only_a_heavy_fast_loose_body_breaks_and_only_a_flagged_unit() {
    let mut unflagged = pane();
    unflagged.breaks_from_any_body = false;
    let mut units = row(6);
    units[4].definition = 1;
    let mut solo = Solo::new(Role::Authority, &[pane(), unflagged], &units);
    let walker = Body::new(BodyId(3), Shape::capsule(1.8, 0.3), 80.0, Pose::at([20.0, 0.9, -1.0]))
        .with_velocity([0.0, 0.0, 2.0]);
    let bodies = vec![
        ball(0.0, -1.0, 20.0, 2.0),
        ball(4.0, -1.0, 19.0, 9.0),
        ball(8.0, -1.0, 99.0, 1.9),
        ball(12.0, -1.0, 99.0, 9.0).as_contact_body(),
        ball(16.0, -1.0, 99.0, 9.0),
        walker,
    ];
    Physics { bodies, ..Physics::default() }.run(&mut solo, 60, STEP);
    assert_eq!(solo.confirmed(), [1, 0, 0, 0, 0, 1]);
    assert_eq!(solo.raises()[0].source, RaiseSource::AnyBody(BodyId(3)));
}

#[test]
fn the_check_sleeps_ticks_while_a_body_is_about_and_sleeps_again() {
    let mut solo = Solo::new(Role::Authority, &[pane()], &row(2));
    let mut physics = Physics { bodies: vec![ball(2.0, -5.0, 50.0, 0.0)], ..Physics::default() };
    assert!(solo.world.is_watching_any_body(solo.set));
    physics.run(&mut solo, 120, STEP);
    assert_eq!(physics.asked.len(), 8, "once in each interval");
    assert!(!solo.world.is_any_body_tick_on(solo.set));

    physics.bodies[0].velocity[2] = 3.0;
    physics.run(&mut solo, 16, STEP);
    assert!(solo.world.is_any_body_tick_on(solo.set));
    physics.bodies[0].velocity[2] = 0.0;
    physics.run(&mut solo, 1, STEP);
    assert!(!solo.world.is_any_body_tick_on(solo.set));
}

#[test]
fn the_box_is_around_the_flagged_units_that_still_stand() {
    let mut units = row(200);
    units[199].definition = 1;
    let mut solo = Solo::new(Role::Authority, &[pane(), panel()], &units);
    solo.tune(|settings| settings.max_body_speed = 10.0);
    let mut physics = Physics::default();
    let mut asked_span = |solo: &mut Solo| {
        physics.asked.clear();
        physics.run(solo, 16, STEP);
        physics.asked.last().map(|region| (region.min[0].round(), region.max[0].round()))
    };
    assert_eq!(asked_span(&mut solo), Some((-4.0, 796.0)));
    (0..199).filter(|&unit| unit != 100).for_each(|unit| _ = solo.smash(unit));
    assert_eq!(asked_span(&mut solo), Some((396.0, 404.0)));
    solo.smash(100);
    assert_eq!(asked_span(&mut solo), None);
    solo.world.respawn_unit_on_authority(solo.set, 1).unwrap();
    assert_eq!(asked_span(&mut solo), Some((0.0, 8.0)));
}

#[test]
fn without_a_flag_on_a_client_and_in_preview_the_host_is_never_asked() {
    for (role, definition) in
        [(Role::Authority, panel()), (Role::Client, pane()), (Role::Preview, pane())]
    {
        let mut solo = Solo::new(role, &[definition], &row(1));
        let mut physics =
            Physics { bodies: vec![ball(0.0, -1.0, 99.0, 9.0)], ..Physics::default() };
        solo.world.wake_any_body_check(&mut physics);
        physics.run(&mut solo, 60, STEP);
        assert!(
            !solo.world.is_watching_any_body(solo.set) && !solo.world.is_any_body_tick_on(solo.set)
        );
        assert_eq!((physics.asked.len(), solo.shown()), (0, vec![0]));
    }
}

#[test]
fn a_shot_at_200_metres_a_second_breaks_a_thin_pane_at_every_phase_and_rate() {
    for hertz in [20.0f32, 60.0, 240.0] {
        for phase in 0..100 {
            let mut solo = Solo::new(Role::Authority, &[pane()], &row(1));
            solo.tune(|settings| settings.max_body_speed = 200.0);
            let start = -200.0 - 0.61 * phase as f32;
            let mut physics =
                Physics { bodies: vec![ball(0.0, start, 20.0, 200.0)], ..Physics::default() };
            physics.run(&mut solo, (1.5 * hertz) as u32, 1.0 / hertz);
            assert_eq!(solo.confirmed(), [1], "{hertz} Hz from {start} m");
        }
    }
}

#[test]
fn a_body_that_appears_between_two_checks_is_caught_by_waking() {
    for (wakes, level) in [(false, 0), (true, 1)] {
        let mut solo = Solo::new(Role::Authority, &[pane()], &row(1));
        let mut physics = Physics::default();
        physics.run(&mut solo, 2, STEP);
        physics.bodies.push(ball(0.0, -0.5, 30.0, 20.0));
        if wakes {
            solo.world.wake_any_body_check(&mut physics);
        }
        physics.run(&mut solo, 30, STEP);
        assert_eq!(solo.confirmed(), [level]);
    }
}

#[test]
fn a_body_that_bounces_off_a_wall_leaves_what_is_behind_it() {
    let mut solo = Solo::new(Role::Authority, &[pane()], &row(1));
    // It would have gone a metre in this step, but a wall 0.2 m before the pane threw it back.
    let mut bodies = vec![ball(0.0, -0.5, 30.0, 60.0).moved_to(Pose::at([0.0, 1.0, -0.4]))];
    solo.world.wake_any_body_check(&mut bodies);
    assert!(solo.world.is_any_body_tick_on(solo.set));
    assert_eq!(solo.world.after_physics_step(Step::new(STEP), &mut bodies).unwrap(), []);
}

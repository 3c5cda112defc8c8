//! The car on an empty plain, in real Avian.

use std::f32::consts::PI;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use super::handling::*;
use crate::venue::Terrain;

struct TestDrive {
    app: App,
    car: Entity,
    /// The worst slide, in radians, and the worst lean so far.
    slide: f32,
    lean: f32,
}

impl TestDrive {
    fn new(roll: f32) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .add_systems(FixedUpdate, drive)
            .finish();
        let plain = Collider::cuboid(2000.0, 2.0, 2000.0);
        let world = app.world_mut();
        world.spawn((Terrain, RigidBody::Static, plain, Transform::from_xyz(0.0, -1.0, 0.0)));
        let place = Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(roll));
        let car = world.spawn((body(), chassis(), place)).id();
        let (slide, lean) = (0.0, 0.0);
        Self { app, car, slide, lean }
    }

    fn hold(&mut self, seconds: f32, throttle: f32, steer: f32, handbrake: bool) {
        let controls = Controls { throttle, steer, handbrake, ..default() };
        self.app.world_mut().entity_mut(self.car).insert(controls);
        for _ in 0..(seconds * 64.0) as u32 {
            self.app.update();
            if self.velocity().length() > 5.0 {
                self.slide = self.slide.max(self.slide_now());
            }
            self.lean = self.lean.max(self.pose().up().angle_between(Vec3::Y));
        }
    }

    fn pose(&self) -> &Transform {
        self.app.world().get(self.car).unwrap()
    }

    fn velocity(&self) -> Vec3 {
        self.app.world().get::<LinearVelocity>(self.car).unwrap().0
    }

    fn slide_now(&self) -> f32 {
        self.velocity().angle_between(*self.pose().forward())
    }
}

#[test]
fn it_pulls_away_straight_and_brakes_to_a_stop() {
    let mut drive = TestDrive::new(0.0);
    drive.hold(4.0, 1.0, 0.0, false);
    assert!(drive.velocity().z < -22.0, "{}", drive.velocity());
    assert!(drive.pose().translation.x.abs() < 0.5);
    drive.hold(1.3, -1.0, 0.0, false);
    drive.hold(2.0, 0.0, 0.0, false);
    assert!(drive.velocity().length() < 0.05, "{}", drive.velocity());
    assert!((drive.pose().translation.y - RIDE_HEIGHT).abs() < 0.02);
}

#[test]
fn a_slalom_at_top_speed_neither_spins_nor_rolls_it() {
    let mut drive = TestDrive::new(0.0);
    drive.hold(8.0, 1.0, 0.0, false);
    for steer in [1.0, -1.0, 1.0, -1.0] {
        drive.hold(1.5, 1.0, steer, false);
    }
    assert!(drive.slide < 0.6 && drive.lean < 0.2, "{} {}", drive.slide, drive.lean);
    assert!(drive.velocity().length() > 18.0, "{}", drive.velocity());
}

#[test]
fn the_handbrake_starts_a_drift_that_ends_by_itself() {
    let mut drive = TestDrive::new(0.0);
    drive.hold(3.0, 1.0, 0.0, false);
    drive.hold(1.0, 1.0, 1.0, true);
    assert!((0.35..1.1).contains(&drive.slide), "{}", drive.slide);
    drive.hold(1.5, 1.0, 0.0, false);
    assert!(drive.slide_now() < 0.05, "{}", drive.slide_now());
}

#[test]
fn it_gets_up_from_its_side_and_its_roof() {
    for roll in [PI * 0.5, -PI * 0.5, PI] {
        let mut drive = TestDrive::new(roll);
        drive.hold(3.0, 0.0, 0.0, false);
        assert!(drive.pose().up().y > 0.99, "after a roll of {roll}");
    }
}

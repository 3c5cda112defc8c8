//! A scene's cars in Rapier, and a server that breaks props around their step.

use breakaway::World;
use breakaway_rapier::{BodyRole, RapierAdapter};
use rapier3d::prelude::*;

use crate::clock::timed;
use crate::prop_colliders::rapier_pose;
use crate::scene::{CAR_MASS, CAR_SIZE, Car, TICK_SECONDS};

/// Dynamic cars that meet props but are pushed by nothing, so that every side drives the same paths.
pub struct Traffic {
    pub physics: PhysicsWorld,
    cars: Vec<(RigidBodyHandle, Vector)>,
}

impl Traffic {
    pub fn new(mut physics: PhysicsWorld, cars: &[Car]) -> Self {
        physics.gravity = Vector::ZERO;
        physics.integration_parameters.dt = TICK_SECONDS;
        let not_cars =
            InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(!Group::GROUP_2);
        let add = |car: &Car| {
            let [x, y, z] = CAR_SIZE.map(|side| side / 2.0);
            let collider = ColliderBuilder::cuboid(x, y, z)
                .mass(CAR_MASS)
                .collision_groups(not_cars)
                .solver_groups(InteractionGroups::none())
                .active_events(ActiveEvents::COLLISION_EVENTS);
            let body = RigidBodyBuilder::dynamic()
                .pose(rapier_pose(car.pose_at(0)))
                .linvel(car.velocity.into());
            (physics.insert(body, collider).0, car.velocity.into())
        };
        let cars = cars.iter().map(add).collect();
        Self { physics, cars }
    }

    pub fn poses(&self) -> impl Iterator<Item = breakaway::Pose> {
        let poses = self.cars.iter().map(|&(car, _)| self.physics.bodies[car].position());
        poses
            .map(|pose| breakaway::Pose::new(pose.translation.to_array(), pose.rotation.to_array()))
    }

    /// Gives back the speed that breaking solid props has cost.
    fn keep_speed(&mut self) {
        for &(car, velocity) in &self.cars {
            if self.physics.bodies[car].linvel() != velocity {
                self.physics.bodies[car].set_linvel(velocity, true);
            }
        }
    }
}

/// Breakaway's side: the core and its adapter.
pub struct Server {
    pub world: World,
    pub traffic: Traffic,
    pub adapter: RapierAdapter,
    ticks: u32,
}

/// The seconds of one tick.
pub struct Tick {
    /// In every call to the adapter and the core.
    pub calls: f64,
    /// In Rapier's step.
    pub step: f64,
}

impl Server {
    pub fn new(world: World, cars: &[Car]) -> Self {
        let (traffic, mut adapter) =
            (Traffic::new(PhysicsWorld::new(), cars), RapierAdapter::new());
        for &(car, _) in &traffic.cars {
            adapter.set_body_role(car, BodyRole::Contact);
        }
        Self { world, traffic, adapter, ticks: 0 }
    }

    pub fn tick(&mut self) -> Tick {
        self.ticks += 1;
        self.traffic.keep_speed();
        let (world, physics) = (&mut self.world, &mut self.traffic.physics);
        let ((), before) = timed(|| self.adapter.before_step(world, &mut *physics));
        let ((), step) = timed(|| physics.step());
        let ((), after) = timed(|| {
            self.adapter.after_step(world, physics);
            world.update_with(f64::from(self.ticks) * f64::from(TICK_SECONDS), &mut self.adapter);
            world.drain_events().for_each(|event| _ = std::hint::black_box(&event));
        });
        Tick { calls: before + after, step }
    }
}

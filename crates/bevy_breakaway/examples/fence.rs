//! A car drives through a fence, which grows back. Press O for the overlay.

#[path = "shared/stage.rs"]
mod stage;

use avian3d::prelude::*;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;
use breakaway_content::layout::{self, Fence, Polyline};

fn main() {
    let toggle = |mut overlay: ResMut<Overlay>| overlay.is_on ^= true;
    App::new()
        .add_plugins((stage::plugin, BreakawayPlugin::default()))
        .add_systems(Startup, build)
        .add_systems(FixedUpdate, go_again)
        .add_systems(Update, toggle.run_if(input_just_pressed(KeyCode::KeyO)))
        .add_observer(|met: On<BodyMetUnit>| info!("unit {} {}", met.unit, met.outcome))
        .run();
}

fn build(mut commands: Commands, mut blocks: stage::Blocks) -> Result {
    let wood = |name, size| {
        let plain = Definition::plain_box(name, size).with_mass(15.0).solid();
        plain.breaking_at(60.0, 2.0).respawning_after(6.0)
    };
    let definitions =
        [wood("post", [0.2, 1.5, 0.2]), wood("panel", [2.0, 1.2, 0.08]).needing_support()];

    // Each post links to the panels beside it, which fall when it does.
    let (mut units, fence) = (Vec::new(), Fence::new(1, 2.0).with_post(0));
    let line = Polyline::open([[-10.0, 0.0, 0.0], [10.0, 0.0, 0.0]]);
    layout::fence(&mut units, &definitions, &fence, &line)?;
    commands.spawn(PropSet::new("fence", definitions, units));

    commands.spawn((
        ContactBody,
        blocks.make(Vec3::new(1.8, 1.0, 4.0), Color::srgb(0.9, 0.2, 0.15)),
        (RigidBody::Dynamic, Mass(1200.0), LinearVelocity(Vec3::NEG_Z * 12.0)),
        Transform::from_xyz(0.0, 0.5, 20.0),
    ));
    Ok(())
}

/// A jump back to the start is a teleport, and breaks nothing on the way.
fn go_again(car: Single<(&mut Position, &mut LinearVelocity), With<ContactBody>>) {
    let (mut position, mut velocity) = car.into_inner();
    if position.z < -20.0 {
        position.0 = Vec3::new((position.x + 13.0) % 16.0 - 8.0, 0.5, 20.0);
        velocity.0 = Vec3::NEG_Z * 12.0;
    }
}

//! Run it twice: the first window hosts and the second joins. Each drives with the arrow keys.
//!
//! A client sees its own break at once and claims it. The host checks the claim against the poses
//! that the client has sent, and tells everyone.

#[path = "shared/stage.rs"]
mod stage;
#[path = "shared/transport.rs"]
mod transport;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

const CAR: Vec3 = Vec3::new(1.8, 1.0, 3.0);

#[derive(Event, Serialize, Deserialize)]
struct CarAt([f32; 3]);

fn main() {
    App::new()
        .add_plugins((stage::plugin, transport::plugin, BreakawayPlugin::default()))
        .add_client_event::<CarAt>(Channel::Unreliable)
        .add_systems(Startup, build)
        .add_systems(Update, drive)
        .add_observer(give_car)
        .add_observer(move_car)
        .add_observer(|change: On<UnitLevelChanged>| {
            info!("unit {}: {}", change.unit, change.cause.as_str());
        })
        .run();
}

fn build(mut commands: Commands, mut blocks: stage::Blocks) {
    let panel = Definition::plain_box("panel", [1.9, 1.2, 0.1]).solid();
    let panel = panel.breaking_at(60.0, 2.0).respawning_after(15.0);
    let panels = (-5..5).map(|i| Unit::new(0, Placement::at([2.0 * i as f32, 0.0, 0.0])));
    commands.spawn(PropSet::new("fence", [panel], panels));

    commands.spawn((
        ContactBody,
        blocks.make(CAR, Color::srgb(0.9, 0.2, 0.15)),
        (RigidBody::Dynamic, Mass(1200.0), LockedAxes::ROTATION_LOCKED),
        Transform::from_xyz(0.0, 0.5, 7.0),
    ));
}

fn drive(
    car: Single<(&Position, &mut LinearVelocity), With<ContactBody>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
) {
    let (position, mut velocity) = car.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    velocity.x = 8.0 * axis(KeyCode::ArrowLeft, KeyCode::ArrowRight);
    velocity.z = 8.0 * axis(KeyCode::ArrowUp, KeyCode::ArrowDown);
    commands.client_trigger(CarAt(position.to_array()));
}

/// The host's copy of a client's car, which here lives on the client's own entity.
fn give_car(joined: On<Add, AuthorizedClient>, mut blocks: stage::Blocks, mut commands: Commands) {
    commands.entity(joined.entity).insert((
        DrivenBy(joined.entity),
        blocks.make(CAR, Color::srgb(0.2, 0.4, 0.9)),
        (RigidBody::Kinematic, Mass(1200.0)),
        Transform::from_xyz(0.0, -50.0, 0.0),
    ));
}

fn move_car(at: On<FromClient<CarAt>>, mut cars: Query<&mut Transform, With<DrivenBy>>) {
    let (position, client) = (Vec3::from(at.message.0), at.client_id.entity());
    if let (true, Some(Ok(mut car))) =
        (position.is_finite(), client.map(|client| cars.get_mut(client)))
    {
        car.translation = position;
    }
}

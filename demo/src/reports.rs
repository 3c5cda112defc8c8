//! A client tells the authority where its car has been. The authority's copy of the car follows
//! that path, shoves crates on the way, and is what the client's claims are checked against.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::car::Controls;
use crate::cli::is_authority;
use crate::net::{MOST_POSES, TimedPose, Track};
use crate::players::Drives;

/// As many poses as fit one datagram.
const POSES_PER_MESSAGE: usize = 28;

pub fn plugin(app: &mut App) {
    app.add_client_message::<CarPath>(Channel::Unreliable)
        .init_resource::<Unsent>()
        .add_systems(FixedLast, note_pose.run_if(not(is_authority)))
        .add_systems(Update, send_path)
        .add_systems(PreUpdate, take_paths.after(ServerSystems::Receive));
}

/// The pose after each physics step, so that the path is true even when frames are slow.
#[derive(Message, Serialize, Deserialize)]
struct CarPath(Vec<TimedPose>);

#[derive(Resource, Default)]
struct Unsent(Vec<TimedPose>);

fn note_pose(
    car: Single<(&Position, &Rotation), With<Controls>>,
    mut unsent: ResMut<Unsent>,
    time: Res<Time>,
) {
    let (position, rotation) = *car;
    unsent.0.push(TimedPose::new(time.elapsed_secs_f64(), position.0, rotation.0));
}

fn send_path(mut unsent: ResMut<Unsent>, mut paths: MessageWriter<CarPath>) {
    paths.write_batch(unsent.0.chunks(POSES_PER_MESSAGE).map(|poses| CarPath(poses.to_vec())));
    unsent.0.clear();
}

fn take_paths(
    mut paths: MessageReader<FromClient<CarPath>>,
    drivers: Query<&Drives>,
    mut cars: Query<&mut Track>,
) {
    for path in paths.read() {
        let driver = path.client_id.entity().and_then(|client| drivers.get(client).ok());
        if let Some(mut track) = driver.and_then(|driver| cars.get_mut(driver.car()).ok()) {
            path.0.iter().take(MOST_POSES).for_each(|pose| track.push(*pose));
        }
    }
}

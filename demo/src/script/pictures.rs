//! Saves what the window shows: once after a break, or every frame.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy_breakaway::prelude::*;

use super::leaving::Leaving;
use crate::car::Controls;
use crate::cli::Options;
use crate::players::Player;

/// Seconds from a break to its picture, for the pieces to spread.
const DELAY: f32 = 0.2;
const RECORDED_FRAME: Duration = Duration::from_millis(50);

/// The screenshot that has yet to be taken.
#[derive(Resource)]
struct Wanted(PathBuf);

#[derive(Resource)]
struct Recording(PathBuf);

pub fn add_screenshot(app: &mut App, path: &Path) -> Result<(), String> {
    let is_png = path.extension().is_some_and(|e| e.eq_ignore_ascii_case("png"));
    if !is_png || !path.with_file_name(".").is_dir() {
        return Err(format!("{} must be a .png file in a folder that exists", path.display()));
    }
    app.insert_resource(Wanted(path.into()))
        .add_systems(PreUpdate, screenshot.run_if(resource_exists::<Wanted>));
    Ok(())
}

pub fn add_recording(app: &mut App, folder: &Path) -> Result<(), String> {
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    app.insert_resource(Recording(folder.into()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(RECORDED_FRAME))
        .add_systems(Update, record);
    Ok(())
}

fn screenshot(
    mut commands: Commands,
    mut changes: MessageReader<UnitLevelChanged>,
    mut since_break: Local<Option<f32>>,
    player: Query<&Player, With<Controls>>,
    (wanted, leaving, time): (Res<Wanted>, Res<Leaving>, Res<Time>),
) {
    let own = player.single().ok().map(|player| player.number);
    let is_own_break = |change: &UnitLevelChanged| {
        change.plays
            && own.is_some()
            && change.impact.is_some_and(|impact| impact.instigator == own)
    };
    if since_break.is_some() || changes.read().any(is_own_break) {
        *since_break.get_or_insert(0.0) += time.delta_secs();
    }
    if *since_break >= Some(DELAY) || leaving.is_decided() {
        if since_break.is_none() {
            warn!("this player broke nothing, so the screenshot shows the end of the game");
        }
        capture(&mut commands, wanted.0.clone());
        commands.remove_resource::<Wanted>();
    }
}

fn record(
    mut commands: Commands,
    mut camera: Single<&mut Camera>,
    mut frame: Local<u32>,
    (folder, leaving, options, time): (Res<Recording>, Res<Leaving>, Res<Options>, Res<Time>),
) {
    let early_by = options.record_from - time.elapsed_secs();
    // The camera starts a little sooner, since props are only drawn near an active one.
    camera.is_active = early_by < RECORDED_FRAME.as_secs_f32() * 3.0;
    if early_by <= 0.0 && !leaving.is_decided() {
        capture(&mut commands, folder.0.join(format!("{:05}.png", *frame)));
        *frame += 1;
    }
}

fn capture(commands: &mut Commands, path: PathBuf) {
    let save = move |captured: On<ScreenshotCaptured>, mut leaving: ResMut<Leaving>| {
        let image = captured.image.clone().try_into_dynamic().map_err(|error| error.to_string());
        let saved =
            image.and_then(|image| image.to_rgb8().save(&path).map_err(|error| error.to_string()));
        if let Err(error) = saved {
            leaving.fail(&format!("cannot save {}: {error}", path.display()));
        }
    };
    commands.spawn(Screenshot::primary_window()).observe(save);
}

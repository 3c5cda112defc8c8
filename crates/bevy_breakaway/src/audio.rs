//! Plays a definition's sound where it broke. Give the camera a `SpatialListener` to hear it there.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use bevy::audio::{Decodable, SpatialScale};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use breakaway_content::limits::MAX_FILE_BYTES;
use breakaway_content::{DiskFiles, FileSource};

use crate::asset::{LevelAsset, beside};
use crate::events::UnitLevelChanged;
use crate::schedule::Showing;
use crate::world::{BreakawayWorld, LoadedFrom};

/// The sounds of breaks. A definition plays the file that its `sound` names, or else the one given
/// here for its `feedback`.
#[derive(Resource, Reflect, Clone, Debug)]
#[reflect(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct BreakSounds {
    /// By the name in a definition's `feedback`.
    pub by_feedback: HashMap<String, Handle<AudioSource>>,
    /// Up to this many metres from the listener a sound is at full volume. The default, 12, suits a chase camera.
    pub full_volume_distance: f32,
    /// The most that play at once; the oldest goes first. More than the default, 16, cannot be told apart.
    pub max_voices: usize,
}

impl Default for BreakSounds {
    fn default() -> Self {
        Self { by_feedback: default(), full_volume_distance: 12.0, max_voices: 16 }
    }
}

/// On a prop set: the sound of each definition that names a file.
#[derive(Component)]
struct SetSounds(HashMap<u32, Handle<AudioSource>>);

pub(crate) fn connect(app: &mut App, is_heard: bool) {
    app.init_resource::<BreakSounds>();
    if is_heard && app.world().contains_resource::<Assets<AudioSource>>() {
        app.add_systems(PostUpdate, (load, play).chain().in_set(Showing::Sounds));
    }
}

fn load(
    sets: Query<(Entity, &LoadedFrom), Changed<LoadedFrom>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let mut loaded = HashMap::new();
    for (set, level) in &sets {
        let sounds = level.sounds.iter().filter_map(|(&definition, file)| {
            let sound = loaded
                .entry((level.path(), file))
                .or_insert_with(|| load_file(level, file, &server));
            Some((definition, sound.clone()?))
        });
        commands.entity(set).try_insert(SetSounds(sounds.collect()));
    }
}

/// A sound comes from where its level did: the asset server, or the disk.
fn load_file(level: &LevelAsset, file: &Path, server: &AssetServer) -> Option<Handle<AudioSource>> {
    if let Some(path) = level.path() {
        return Some(server.load(beside(path, file)));
    }
    let bytes = DiskFiles
        .read(file, MAX_FILE_BYTES)
        .inspect_err(|error| warn!("sound {} is not played: {error}", file.display()));
    Some(server.add(AudioSource { bytes: bytes.ok()?.into() }))
}

#[derive(Default)]
struct Voices {
    playing: VecDeque<Entity>,
    /// Whether Bevy can decode each sound that has been tried since any last changed.
    is_playable: HashMap<AssetId<AudioSource>, bool>,
}

fn play(
    (mut changes, mut sound_events): (
        MessageReader<UnitLevelChanged>,
        MessageReader<AssetEvent<AudioSource>>,
    ),
    (settings, sources): (Res<BreakSounds>, Res<Assets<AudioSource>>),
    sets: Query<&SetSounds>,
    listeners: Query<&GlobalTransform, With<SpatialListener>>,
    world: Res<BreakawayWorld>,
    mut voices: Local<Voices>,
    mut commands: Commands,
) {
    if sound_events.read().count() > 0 {
        voices.is_playable.clear();
    }
    // Copies that start together only make it louder, so each sound plays once, where it is nearest.
    let listener = listeners.iter().next().map(GlobalTransform::translation);
    let distance = |place: Vec3| listener.map_or(0.0, |listener| listener.distance_squared(place));
    let mut due: HashMap<&Handle<AudioSource>, Vec3> = HashMap::new();
    for change in changes.read().filter(|change| change.plays) {
        let Ok(props) = world.prop_set(change.set) else {
            continue;
        };
        let own =
            || sets.get(change.entity).ok()?.0.get(&props.unit_definition_index(change.unit)?);
        let sound = own().or_else(|| settings.by_feedback.get(change.feedback.as_deref()?));
        if let (Some(sound), Some(bounds)) = (sound, props.unit_world_bounds(change.unit)) {
            let place = Vec3::from(bounds.center());
            let nearest = due.entry(sound).or_insert(place);
            if distance(place) < distance(*nearest) {
                *nearest = place;
            }
        }
    }
    for (sound, place) in due {
        let Some(source) = sources.get(sound) else {
            continue;
        };
        if !*voices.is_playable.entry(sound.id()).or_insert_with(|| can_decode(source, sound)) {
            continue;
        }
        let scale = SpatialScale::new(settings.full_volume_distance.max(0.01).recip());
        let playback =
            PlaybackSettings::DESPAWN.with_spatial(listener.is_some()).with_spatial_scale(scale);
        let voice = commands.spawn((
            AudioPlayer::new(sound.clone()),
            playback,
            Transform::from_translation(place),
        ));
        voices.playing.push_back(voice.id());
    }
    // This also ends those that would wait for ever on a machine with no sound card.
    let excess = voices.playing.len().saturating_sub(settings.max_voices);
    for oldest in voices.playing.drain(..excess) {
        if let Ok(mut voice) = commands.get_entity(oldest) {
            voice.try_despawn();
        }
    }
}

/// Bevy panics on playing a damaged file or a format whose feature is off, and has no other way to ask.
fn can_decode(source: &AudioSource, sound: &Handle<AudioSource>) -> bool {
    let can = catch_unwind(AssertUnwindSafe(|| drop(source.decoder()))).is_ok();
    if !can {
        warn!(
            "sound {sound:?} is not played: it is damaged, or Bevy's feature for its format is off"
        );
    }
    can
}

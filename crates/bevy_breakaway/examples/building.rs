//! A building that is damaged in stages. Click its blocks to shoot them, and press R to repair it.
//! `BareUnits` holds only the levels. The meshes and colliders are the game's own.

#[path = "shared/stage.rs"]
mod stage;

use avian3d::prelude::*;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;

const COLUMNS: u32 = 4;
const FLOORS: u32 = 3;
const RUINED: u8 = 3;

/// Intact, cracked and burnt.
const COLORS: [Color; 3] =
    [Color::srgb(0.9, 0.8, 0.6), Color::srgb(0.7, 0.4, 0.25), Color::srgb(0.2, 0.17, 0.17)];

/// When a block is ruined, so are those above it.
struct Collapse;

impl breakaway::Hooks for Collapse {
    fn gather_units_raised_with(&mut self, unit: u32, level: u8, gathered: &mut Vec<u32>) {
        if level == RUINED {
            gathered.extend((unit..COLUMNS * FLOORS).step_by(COLUMNS as usize));
        }
    }
}

fn main() {
    App::new()
        .add_plugins((stage::plugin, BreakawayPlugin::default()))
        .add_systems(Startup, build)
        .add_systems(Update, shoot.run_if(input_just_pressed(MouseButton::Left)))
        .add_systems(Update, repair.run_if(input_just_pressed(KeyCode::KeyR)))
        .add_observer(|loaded: On<SetLoaded>, mut breakaway: Breakaway| -> Result {
            Ok(breakaway.set_hooks(loaded.set, Collapse)?)
        })
        .run();
}

fn build(mut commands: Commands, mut blocks: stage::Blocks) {
    let units = BareUnits::new("house", COLUMNS * FLOORS, RUINED);
    let units = units.with_hit_response(HitResponse::new(HitEffect::Steps(1)));
    let set = commands.spawn(units).observe(restyle).id();
    for unit in 0..COLUMNS * FLOORS {
        let (x, y) = ((unit % COLUMNS) as f32 - 1.5, (unit / COLUMNS) as f32 + 0.5);
        let block = blocks.make(Vec3::new(2.4, 1.95, 4.0), COLORS[0]);
        commands.spawn((UnitPart { set, unit }, block, Transform::from_xyz(x * 2.5, y * 2.0, 0.0)));
    }
}

fn shoot(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    rays: SpatialQuery,
    mut breakaway: Breakaway,
) -> Result {
    let cursor = window.cursor_position().unwrap_or_default();
    let ray = camera.0.viewport_to_world(camera.1, cursor)?;
    if let Some(found) = rays.cast_ray(ray.origin, ray.direction, 100.0, true, &default()) {
        breakaway.apply_hit_result_on_authority(found.entity, &Hit::new("shell", 1.0))?;
    }
    Ok(())
}

fn repair(house: Single<Entity, With<BareUnits>>, mut breakaway: Breakaway) -> Result {
    let set = breakaway.set_id(*house)?;
    breakaway.respawn_all_on_authority(set)?;
    Ok(())
}

fn restyle(
    change: On<UnitLevelChanged>,
    parts: Query<(Entity, &UnitPart)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    for (block, _) in parts.iter().filter(|(_, part)| part.unit == change.unit) {
        let mut block = commands.entity(block);
        if let Some(&color) = COLORS.get(usize::from(change.new_level)) {
            block.insert((Visibility::Inherited, MeshMaterial3d(materials.add(color))));
            block.remove::<ColliderDisabled>();
        } else {
            block.insert((Visibility::Hidden, ColliderDisabled));
        }
    }
}

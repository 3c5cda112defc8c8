//! A gun and a blast. A client predicts its shot and asks the authority, which fires it for good.

use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::car::Controls;
use crate::cli::is_authority;
use crate::clock::is_playing;
use crate::loose::Loose;
use crate::players::{Drives, Player};
use crate::venue::Terrain;

pub const BLAST_RADIUS: f32 = 7.0;
/// In the car's frame: low enough to hit a cone.
const MUZZLE: Vec3 = Vec3::new(0.0, -0.1, -2.1);
/// How far a shot may start from the authority's copy of its car, which is a little behind.
const MUZZLE_TOLERANCE: f32 = 40.0;
/// Seconds of shots that may arrive in one bunch.
const BUNCHING: f64 = 3.0;

pub fn plugin(app: &mut App) {
    app.add_client_message::<Fire>(Channel::Ordered)
        .add_server_message::<Shot>(Channel::Unreliable)
        .register_required_components::<Player, Reload>()
        .add_systems(FixedUpdate, pull_triggers.run_if(is_playing))
        .add_systems(Update, fire_on_authority.run_if(is_authority).run_if(is_playing));
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Weapon {
    Gun,
    Blast,
}

impl Weapon {
    fn reload_seconds(self) -> f64 {
        match self {
            Self::Gun => 0.11,
            Self::Blast => 1.0,
        }
    }

    fn range(self) -> f32 {
        match self {
            Self::Gun => 90.0,
            Self::Blast => 18.0,
        }
    }
}

/// What a driver asks of the authority.
#[derive(Message, Serialize, Deserialize)]
struct Fire {
    weapon: Weapon,
    from: [f32; 3],
    direction: [f32; 3],
}

/// A shot to show.
#[derive(Message, Serialize, Deserialize)]
pub struct Shot {
    pub weapon: Weapon,
    pub from: [f32; 3],
    pub to: [f32; 3],
}

/// On the authority: when each of a player's weapons is next due.
#[derive(Component, Default)]
struct Reload([f64; 2]);

#[derive(SystemParam)]
struct Range<'w, 's> {
    breakaway: Breakaway<'w, 's>,
    space: SpatialQuery<'w, 's>,
    terrain: Query<'w, 's, (), With<Terrain>>,
}

impl Range<'_, '_> {
    /// The same code predicts on a client and decides on the authority.
    fn shoot(&mut self, weapon: Weapon, from: Vec3, direction: Dir3, by: u32) -> Result<Shot> {
        let is_terrain = |entity| self.terrain.contains(entity);
        let wall = self.space.cast_ray_predicate(
            from,
            direction,
            weapon.range(),
            true,
            &default(),
            &is_terrain,
        );
        let reach = wall.map_or(weapon.range(), |wall| wall.distance);
        let found = self.breakaway.cast_ray(from, *direction, reach);
        let to = from + direction * found.map_or(reach, |found| found.distance);

        let decides = self.breakaway.role() == Role::Authority;
        match (weapon, found) {
            (Weapon::Gun, None) => {}
            (Weapon::Gun, Some(found)) => {
                let impact = Impact::default().at(to).with_velocity(direction * 10.0).by(by);
                let hit = Hit::new("bullet", 20.0).with_impact(impact);
                if decides {
                    self.breakaway.apply_hit_on_authority(found.set, found.unit, &hit)?;
                } else {
                    self.breakaway.predict_hit(found.set, found.unit, &hit)?;
                }
            }
            (Weapon::Blast, _) => {
                let hit =
                    RadialHit::new("explosion", 250.0, to, BLAST_RADIUS).fading_to(0.25).by(by);
                if decides {
                    self.breakaway.apply_radial_hit_on_authority(&hit)?;
                } else {
                    self.breakaway.predict_radial_hit(&hit)?;
                }
            }
        }
        let (from, to) = (from.into(), to.into());
        Ok(Shot { weapon, from, to })
    }
}

fn pull_triggers(
    car: Single<(&Controls, &Position, &Rotation, &Player)>,
    mut ready_at: Local<[f64; 2]>,
    (mut requests, mut shots): (MessageWriter<Fire>, MessageWriter<Shot>),
    mut range: Range,
    time: Res<Time>,
) -> Result {
    let (controls, position, rotation, player) = *car;
    let from = position.0 + rotation.0 * MUZZLE;
    // Level, so that the body's pitch does not send shots into the ground.
    let direction = Dir3::new((rotation.0 * Vec3::NEG_Z).with_y(0.0)).unwrap_or(Dir3::X);
    let pulled = [controls.gun, controls.blast];
    for weapon in [Weapon::Gun, Weapon::Blast] {
        let ready_at = &mut ready_at[weapon as usize];
        if pulled[weapon as usize] && time.elapsed_secs_f64() >= *ready_at {
            *ready_at = time.elapsed_secs_f64() + weapon.reload_seconds();
            if range.breakaway.role() == Role::Client {
                shots.write(range.shoot(weapon, from, direction, player.number)?);
            }
            let (from, direction) = (from.into(), direction.to_array());
            requests.write(Fire { weapon, from, direction });
        }
    }
    Ok(())
}

fn fire_on_authority(
    (mut requests, mut shots): (MessageReader<FromClient<Fire>>, MessageWriter<ToClients<Shot>>),
    (drivers, own_car): (Query<&Drives>, Query<Entity, With<Controls>>),
    mut cars: Query<(&Player, &Position, &mut Reload)>,
    mut loose: Query<(Entity, &Position, &mut LinearVelocity), With<Loose>>,
    mut commands: Commands,
    mut range: Range,
    time: Res<Time<Real>>,
) {
    for FromClient { client_id, message: fire } in requests.read() {
        let (car, targets) = match client_id.entity() {
            // A client has shown its own shot already.
            Some(client) => {
                (drivers.get(client).ok().map(Drives::car), SendTargets::AllExcept(*client_id))
            }
            None => (own_car.single().ok(), SendTargets::All),
        };
        let Some((player, position, mut reload)) = car.and_then(|car| cars.get_mut(car).ok())
        else {
            continue;
        };
        let (from, now) = (Vec3::from(fire.from), time.elapsed_secs_f64());
        let due = &mut reload.0[fire.weapon as usize];
        let is_fair = from.distance(position.0) < MUZZLE_TOLERANCE && *due < now + BUNCHING;
        let Some(direction) = Dir3::new(fire.direction.into()).ok().filter(|_| is_fair) else {
            continue;
        };
        *due = due.max(now) + fire.weapon.reload_seconds();
        // A client can put its car, and so its shot, outside the world.
        let Ok(message) = range.shoot(fire.weapon, from, direction, player.number) else {
            continue;
        };
        if let Weapon::Blast = fire.weapon {
            for (body, position, mut velocity) in &mut loose {
                let away = position.0 - Vec3::from(message.to);
                if away.length() < BLAST_RADIUS {
                    velocity.0 +=
                        (away.normalize_or_zero() + Vec3::Y * 0.6) * (16.0 - away.length());
                    commands.entity(body).try_insert(Instigator(player.number));
                }
            }
        }
        shots.write(ToClients { targets, message });
    }
}

//! Moves the core through time, and answers its questions about the scene.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use breakaway::{Aabb, Body, Host, Role};

use crate::bodies::ScriptedPaths;
use crate::world::BreakawayWorld;

/// The core's time, in seconds.
#[derive(Resource, Default)]
pub(crate) struct Clock(f64);

/// Alone, respawn and debris pause and slow down with the game. Peers must agree on how long a
/// second is, and `Time<Virtual>` loses time on a slow frame, so in company the clock is the real one.
pub(crate) fn advance_clock(
    mut clock: ResMut<Clock>,
    world: Res<BreakawayWorld>,
    real: Res<Time<Real>>,
    game: Res<Time<Virtual>>,
) {
    let is_alone = world.role() != Role::Client && world.clients().next().is_none();
    clock.0 += if is_alone { game.delta_secs_f64() } else { real.delta_secs_f64() };
}

#[derive(SystemParam)]
pub(crate) struct Surroundings<'w, 's> {
    scripted: Res<'w, ScriptedPaths>,
    #[cfg(feature = "avian")]
    physics: Option<crate::avian::PhysicsHost<'w, 's>>,
    _state: std::marker::PhantomData<&'s ()>,
}

impl Host for Surroundings<'_, '_> {
    fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        bodies.extend(
            self.scripted.bodies.iter().filter(|body| body.path_bounds().intersects(region)),
        );
        #[cfg(feature = "avian")]
        if let Some(physics) = &mut self.physics {
            physics.bodies_in(region, bodies);
        }
    }

    #[cfg(feature = "avian")]
    fn ground_below(&mut self, point: [f32; 3]) -> Option<f32> {
        self.physics.as_mut()?.ground_below(point)
    }
}

pub(crate) fn update_core(
    mut world: ResMut<BreakawayWorld>,
    clock: Res<Clock>,
    mut host: Surroundings,
) {
    world.update_with(clock.0, &mut host);
}

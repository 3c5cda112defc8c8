//! What both kinds of set do when they come and go.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use breakaway::{Error, SetId};

use crate::convert::primitive;
use crate::events::{SetFailed, SetLoaded, announce};
use crate::world::{BreakawayWorld, LoadedFrom};

/// Makes the authority remember a set's levels and timers when it is despawned, go on serving them
/// to clients, and take them up again when a set of that name is spawned: for level streaming.
///
/// Without it, a despawned set is forgotten. On a [`LevelRoot`](crate::LevelRoot), spawned together
/// with it, it holds for all of the level's sets.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default)]
pub struct KeepState;

#[derive(SystemParam)]
pub(super) struct Loader<'w, 's> {
    world: ResMut<'w, BreakawayWorld>,
    kept: Query<'w, 's, (), With<KeepState>>,
    pub commands: Commands<'w, 's>,
}

impl Loader<'_, '_> {
    /// Lays out the set that the entity has under this name, or else a new one. Returns whether it worked.
    pub fn load(
        &mut self,
        entity: Entity,
        name: &str,
        add: impl FnOnce(&mut breakaway::World) -> Result<SetId, Error>,
        lay_out: impl FnOnce(&mut breakaway::World, SetId) -> Result<(), Error>,
    ) -> bool {
        let current = self.world.sets.id(entity).filter(|&set| self.world.name_of(set) == Ok(name));
        let set = current.map_or_else(|| self.add(entity, add), Ok);
        match set.and_then(|set| lay_out(&mut self.world, set).map(|()| set)) {
            Ok(set) => {
                announce(&mut self.commands, SetLoaded { entity, set });
                true
            }
            Err(error) => {
                error!("set `{name}` ({entity}) was not laid out: {error}");
                announce(&mut self.commands, SetFailed { entity, error });
                false
            }
        }
    }

    fn add(
        &mut self,
        entity: Entity,
        add: impl FnOnce(&mut breakaway::World) -> Result<SetId, Error>,
    ) -> Result<SetId, Error> {
        let set = add(&mut self.world)?;
        self.unload(entity);
        self.world.sets.insert(entity, set);
        self.world.bind_primitive(set, primitive(entity), 0..0).map(|()| set)
    }

    fn unload(&mut self, entity: Entity) {
        let Some(set) = self.world.sets.remove(entity) else {
            return;
        };
        // It fails only if the game has unloaded the set in the core already.
        _ = if self.kept.contains(entity) {
            self.world.unload_set(set)
        } else {
            self.world.remove_set(set)
        };
    }
}

pub(super) fn on_remove<C: Component>(removed: On<Remove, C>, mut loader: Loader) {
    loader.unload(removed.entity);
    loader.commands.entity(removed.entity).try_remove::<LoadedFrom>();
}

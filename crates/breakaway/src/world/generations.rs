//! New rounds.

use super::set::Occupancy;
use super::state::{Side, World};
use crate::error::Error;
use crate::ids::SetId;
use crate::replication::authority::Reset;
use crate::time::millis;
use crate::units::{Cause, is_newer};

impl World {
    /// Gives a set a generation, such as the number of the round, on any peer.
    ///
    /// The first that a set learns, by this call or from the authority, is taken whatever its value
    /// and resets nothing. After that a newer one makes every unit intact and drops predictions and
    /// respawn timers, and an equal or older one is ignored; the counter may wrap. Clients follow
    /// the authority's by themselves. One that is given a newer generation early waits for the
    /// authority to reach it, and reports a [`Problem`](crate::Problem) if that takes long.
    ///
    /// Returns whether it was taken.
    ///
    /// # Errors
    /// A stale set.
    pub fn apply_generation(&mut self, set: SetId, generation: u32) -> Result<bool, Error> {
        self.store.get(set)?;
        Ok(self.take_generation(set.slot, generation))
    }

    /// [Applies a generation](Self::apply_generation) to every set. On the authority that includes
    /// unloaded ones, which clients may still have, and saved ones that have yet to load.
    pub fn apply_generation_to_all(&mut self, generation: u32) {
        for slot in 0..self.store.sets.len() as u32 {
            if self.store.at(slot).occupancy != Occupancy::Vacant {
                self.take_generation(slot, generation);
            }
        }
        for saved in self.shelf.values_mut() {
            match saved.generation {
                Some(current) if !is_newer(generation, current) => continue,
                Some(_) => saved.units = Vec::new(),
                None => {}
            }
            saved.generation = Some(generation);
        }
    }

    fn take_generation(&mut self, slot: u32, generation: u32) -> bool {
        let current = self.store.at(slot).state().generation();
        if current.is_some_and(|current| !is_newer(generation, current)) {
            return false;
        }
        let resets = current.is_some();
        tracing::debug!(set = self.store.at(slot).name, generation, resets, "generation");
        self.store.change(slot, |units, shifts| {
            units.set_generation(Some(generation));
            if resets {
                units.reset(Cause::NewGeneration, shifts);
            }
        });
        if resets {
            self.store.at_mut(slot).timers.clear();
            self.note_all_returned(slot);
        }
        match &mut self.side {
            Side::Authority(authority) if resets => authority.reset(slot, Reset::Generation),
            Side::Authority(authority) => authority.announce_generation(slot),
            Side::Client(client) => {
                let report_at = self.clock.now() + millis(self.settings.report_wait_after);
                client.generation_applied(slot, generation, resets, report_at, &mut self.store);
            }
            Side::Preview => {}
        }
        true
    }
}

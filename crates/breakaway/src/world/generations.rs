//! New rounds.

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
        let current = self.store.get(set)?.state().generation();
        if current.is_some_and(|current| !is_newer(generation, current)) {
            return Ok(false);
        }
        let (slot, resets) = (set.slot, current.is_some());
        tracing::debug!(
            set = self.store.at(slot).name,
            generation,
            resets,
            "generation"
        );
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
        Ok(true)
    }
}

//! Saving the authority's state and loading it again.

use super::state::{Side, World};
use crate::error::{Error, within_limit};
use crate::events::Problem;
use crate::fingerprint::LayoutDifference;
use crate::limits::MAX_SETS;
use crate::replication::authority::Reset;
use crate::save::{self, SavedSet, SavedUnit};
use crate::units::{Cause, Units};

/// What became of each set of a save, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadReport {
    /// These have the saved state now.
    pub loaded: Vec<String>,
    /// These have other units than when saved, and keep the state that they had. Changed gameplay
    /// values alone do not count.
    pub skipped: Vec<(String, LayoutDifference)>,
    /// These are not laid out here yet. Each takes its state when it is, with its timers as they
    /// were saved, or reports a [`Problem`] if it has changed. Saving again keeps them.
    pub deferred: Vec<String>,
}

impl World {
    /// The authority's state as versioned bytes: the levels, generation and time left to respawn of
    /// every set, unloaded ones too.
    ///
    /// # Errors
    /// Not the authority.
    pub fn save_on_authority(&self) -> Result<Vec<u8>, Error> {
        let Side::Authority(_) = self.side else {
            return Err(Error::NotAuthority);
        };
        let now = self.clock.now();
        let held: Vec<_> = (self.store.sets.iter())
            .filter_map(|set| {
                let state = set.state();
                let saved = |unit| SavedUnit {
                    unit,
                    level: state.confirmed_unit_level(unit),
                    respawns_in: set.timers.due_time(unit).map(|due| due.saturating_sub(now)),
                };
                let (name, digest) = (set.name.clone(), set.fingerprint.as_ref()?.digest);
                Some(SavedSet {
                    name,
                    digest,
                    generation: state.generation(),
                    units: state.damaged_units().map(saved).collect(),
                })
            })
            .collect();
        let mut sets: Vec<_> = held.iter().chain(self.shelf.values()).collect();
        sets.sort_unstable_by_key(|set| &set.name);
        Ok(save::write(&sets))
    }

    /// Goes back to a save, in silence here and on every client, even to lower levels or an older
    /// generation. A set that the save does not have had no state then, so it becomes intact.
    ///
    /// # Errors
    /// Not the authority, a damaged save, one from a later release, or too many sets.
    pub fn load_on_authority(&mut self, bytes: &[u8]) -> Result<LoadReport, Error> {
        self.side.authority()?;
        let saved_sets = save::read(bytes)?;
        let unknown = saved_sets
            .iter()
            .filter(|saved| !self.store.slot_by_name.contains_key(&saved.name))
            .count();
        within_limit(self.store.slot_by_name.len() + unknown, MAX_SETS, "sets")?;
        self.shelf = saved_sets.into_iter().map(|saved| (saved.name.clone(), saved)).collect();
        let mut report = LoadReport::default();
        for slot in 0..self.store.sets.len() as u32 {
            let set = self.store.at(slot);
            if set.fingerprint.is_none() {
                continue;
            }
            let name = set.name.clone();
            match self.take_from_shelf(slot) {
                Some(None) => report.loaded.push(name),
                Some(Some(difference)) => report.skipped.push((name, difference)),
                None => self.restore(slot, self.store.at(slot).state().generation(), &[]),
            }
            if self.store.at(slot).kept.is_none() {
                self.start_missing_timers(slot);
                self.rewatch(slot);
            }
        }
        report.deferred = self.shelf.keys().cloned().collect();
        Ok(report)
    }

    /// Gives a set the saved state that waits for it, if any, and returns what kept it from that.
    pub(super) fn take_from_shelf(&mut self, slot: u32) -> Option<Option<LayoutDifference>> {
        let set = self.store.at(slot);
        let saved = self.shelf.remove(&set.name)?;
        let difference = set.fingerprint.as_ref()?.difference_from_save(&saved.digest);
        match difference.clone() {
            Some(difference) => {
                self.store.events.report(Problem::SaveSkipped { set: saved.name, difference })
            }
            None => self.restore(slot, saved.generation, &saved.units),
        }
        Some(difference)
    }

    fn restore(&mut self, slot: u32, generation: Option<u32>, saved: &[SavedUnit]) {
        let set = self.store.at_mut(slot);
        set.timers.clear();
        let mut levels = vec![0; set.state().unit_count() as usize];
        for &SavedUnit { unit, level, respawns_in } in saved {
            let most =
                if set.kept.is_some() { set.state().max_level() } else { set.max_level_of(unit) };
            levels[unit as usize] = level.min(most);
            respawns_in
                .into_iter()
                .for_each(|left| set.timers.start(unit, self.clock.now() + left));
        }
        self.store.change(slot, Units::drop_predictions);
        self.store.change(slot, |units, shifts| {
            units.set_generation(generation);
            (0..).zip(levels).for_each(|(unit, level)| {
                units.confirm(unit, level, Cause::CaughtUp, None, shifts)
            });
        });
        if let Side::Authority(authority) = &mut self.side {
            authority.reset(slot, Reset::Save);
        }
    }
}

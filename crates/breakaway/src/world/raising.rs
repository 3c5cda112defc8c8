//! Raising units, for good or as a prediction, with all that goes with them.

use glam::Vec3;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::state::{Side, World};
use crate::error::{Error, require};
use crate::events::{Event, RaiseSource, RaisedUnits, UnitsRaised};
use crate::ids::SetId;
use crate::impact::{Impact, PackedImpact};
use crate::limits::MAX_LEVEL;
use crate::replication::authority::Raise;
use crate::time::{Millis, millis};
use crate::units::{Cause, PredictionId};

impl World {
    /// Confirms the impact's level for a unit and for those that the set's hook gathers; what breaks
    /// takes its linked units along. It plays here, is replicated, and gives one [`UnitsRaised`].
    ///
    /// Returns false, and does nothing, if the unit's confirmed level is that high already.
    ///
    /// # Errors
    /// Not the authority, a stale set, a unit out of range, or NaN in the impact.
    pub fn raise_unit_level_on_authority(
        &mut self,
        set: SetId,
        unit: u32,
        impact: Impact,
    ) -> Result<bool, Error> {
        self.side.authority()?;
        self.require_target(set, unit, &impact)?;
        Ok(self.raise(set.slot, unit, &impact, RaiseSource::Call))
    }

    /// [Raises](Self::raise_unit_level_on_authority) a unit to broken, whatever the impact's level,
    /// and schedules its respawn. Returns false if it is confirmed broken already.
    ///
    /// # Errors
    /// Not the authority, a stale set, a unit out of range, or NaN in the impact.
    pub fn break_on_authority(
        &mut self,
        set: SetId,
        unit: u32,
        impact: Impact,
    ) -> Result<bool, Error> {
        self.raise_unit_level_on_authority(set, unit, Impact { level: MAX_LEVEL, ..impact })
    }

    /// Shows the impact's level at once, on a unit and on those gathered or linked, on any peer.
    ///
    /// When the authority's level reaches it, nothing plays again. If that has not happened within
    /// [`prediction_confirm_timeout`](crate::Settings::prediction_confirm_timeout), it rolls back.
    /// The authority is not told. Returns false if the unit is shown that high already.
    ///
    /// # Errors
    /// A stale set, a unit out of range, or NaN in the impact.
    pub fn predict_unit_level(
        &mut self,
        set: SetId,
        unit: u32,
        impact: Impact,
    ) -> Result<bool, Error> {
        self.require_target(set, unit, &impact)?;
        Ok(self.predict(set.slot, unit, &impact).is_some())
    }

    /// [Predicts](Self::predict_unit_level) that a unit breaks, whatever the impact's level. Returns
    /// false if it is broken here already.
    ///
    /// # Errors
    /// A stale set, a unit out of range, or NaN in the impact.
    pub fn try_break_local(
        &mut self,
        set: SetId,
        unit: u32,
        impact: Impact,
    ) -> Result<bool, Error> {
        self.predict_unit_level(set, unit, Impact { level: MAX_LEVEL, ..impact })
    }

    /// As [`try_break_local`](Self::try_break_local), and claims the break for this client's body.
    /// It is for games that find contacts with their own physics; a sweep does it by itself.
    ///
    /// # Errors
    /// Not a client, a stale set, bare units, a unit out of range, NaN in the impact, or too many
    /// claims that await an answer.
    pub fn claim_break(&mut self, set: SetId, unit: u32, impact: Impact) -> Result<bool, Error> {
        let has_room = self.side.client()?.has_room_for_claim();
        self.require_target(set, unit, &impact)?;
        self.store.at(set.slot).require_props()?;
        if !has_room {
            return Err(Error::LimitExceeded {
                what: "claims that await an answer",
                limit: crate::limits::MAX_PENDING_CLAIMS,
            });
        }
        Ok(self.predict_and_claim(set.slot, unit, &Impact { level: MAX_LEVEL, ..impact }))
    }

    /// Rolls back a unit's prediction now, with the units that went with it. A unit that another live
    /// prediction also holds stays predicted. Returns false if the unit was not predicted.
    ///
    /// # Errors
    /// A stale set, or a unit out of range.
    pub fn cancel_prediction(&mut self, set: SetId, unit: u32) -> Result<bool, Error> {
        self.store.get(set)?.require_unit(unit)?;
        let cancelled = self.store.change(set.slot, |units, shifts| units.cancel(unit, shifts));
        self.store.rollbacks += cancelled;
        Ok(cancelled > 0)
    }

    pub(super) fn require_target(
        &self,
        set: SetId,
        unit: u32,
        impact: &Impact,
    ) -> Result<(), Error> {
        self.store.get(set)?.require_unit(unit)?;
        require(impact.is_valid(), "impact", "finite, with a point within 8,000 km of the origin")
    }

    pub(super) fn raise(
        &mut self,
        slot: u32,
        unit: u32,
        impact: &Impact,
        source: RaiseSource,
    ) -> bool {
        let set = self.store.at(slot);
        let packed = PackedImpact::new(impact, &set.frame.pose);
        let is_heard =
            matches!(&self.side, Side::Authority(authority) if authority.has_subscribers(slot));
        let place = is_heard
            .then(|| set.position_of(unit))
            .flatten()
            .map(|at| set.frame.point_out(Vec3::from(at)));
        self.scratch.batches += 1;
        let batch = self.scratch.batches;
        let has_risen = self.spread(slot, unit, impact.level, |world, unit, level| {
            let old = world.store.at(slot).units.confirmed_unit_level(unit);
            if level <= old {
                return false;
            }
            world.store.change(slot, |units, shifts| {
                units.confirm(unit, level, Cause::Confirmed, Some(packed), shifts)
            });
            world.start_timer(slot, unit);
            world.note_fallen(slot, unit);
            if let (Side::Authority(authority), true) = (&mut world.side, is_heard) {
                let impact = packed.shifted(world.store.at(slot).anchor_of(unit), -1);
                authority.note_raise(Raise {
                    slot,
                    unit,
                    level,
                    was_intact: old == 0,
                    impact,
                    batch,
                    place,
                });
            }
            true
        });
        if has_risen {
            let set = self.store.at(slot);
            let mut units: SmallVec<_> =
                self.scratch.raised.iter().map(|&(unit, ..)| unit).collect();
            if set.hooks.is_some()
                && set.units.max_level() > 1
                && set.props.is_some()
                && units.len() > 2
            {
                // A unit that was gathered to a stage may then have broken by a link.
                let mut seen = FxHashSet::default();
                units.retain(|unit| seen.insert(*unit));
            }
            tracing::trace!(set = set.name, unit, count = units.len(), ?source, "raised");
            let impact = packed.unpack(set.units.confirmed_unit_level(unit), &set.frame.pose);
            let raised =
                UnitsRaised { set: set.id(slot), units: RaisedUnits(units), impact, source };
            self.store.events.push(Event::UnitsRaised(raised));
        }
        has_risen
    }

    pub(super) fn predict(
        &mut self,
        slot: u32,
        unit: u32,
        impact: &Impact,
    ) -> Option<PredictionId> {
        let set = self.store.at(slot);
        if impact.level.min(set.max_level_of(unit)) <= set.units.unit_level(unit) {
            return None;
        }
        let packed = PackedImpact::new(impact, &set.frame.pose);
        let prediction =
            (set.units.next_prediction(), self.clock.now() + self.prediction_timeout());
        self.spread(slot, unit, impact.level, |world, unit, level| {
            world
                .store
                .change(slot, |units, shifts| units.hold(prediction, unit, level, packed, shifts))
        });
        self.store.predictions += 1;
        self.set_prediction_alarm(slot);
        Some(prediction.0)
    }

    pub(super) fn predict_and_claim(&mut self, slot: u32, unit: u32, impact: &Impact) -> bool {
        let prediction = self.predict(slot, unit, impact);
        if let (Some(prediction), Side::Client(client)) = (prediction, &mut self.side) {
            client.claim(slot, unit, prediction, self.clock.now(), &mut self.store);
        }
        prediction.is_some()
    }

    /// Offers `rise` a unit, then breadth first all that is gathered with or linked from those that
    /// it takes, and leaves them in the scratch. A queue, since a chain may be a million long.
    fn spread(
        &mut self,
        slot: u32,
        unit: u32,
        level: u8,
        mut rise: impl FnMut(&mut Self, u32, u8) -> bool,
    ) -> bool {
        let mut offer = |world: &mut Self, unit: u32, asked: u8, is_gathering: bool| {
            let level = asked.min(world.store.at(slot).max_level_of(unit));
            if rise(world, unit, level) {
                world.scratch.raised.push((unit, asked, is_gathering));
            }
        };
        self.scratch.raised.clear();
        offer(self, unit, level, true);
        let mut next = 0;
        while let Some(&(unit, asked, is_gathering)) = self.scratch.raised.get(next) {
            next += 1;
            let set = self.store.at_mut(slot);
            let (max_level, unit_count) = (set.max_level_of(unit), set.units.unit_count());
            if let (Some(hooks), true) = (&mut set.hooks, is_gathering) {
                let mut gathered = std::mem::take(&mut self.scratch.gathered);
                hooks.gather_units_raised_with(
                    unit,
                    asked.min(set.units.max_level()),
                    &mut gathered,
                );
                gathered
                    .drain(..)
                    .filter(|&other| other < unit_count)
                    .for_each(|other| offer(self, other, asked, false));
                self.scratch.gathered = gathered;
            }
            if asked >= max_level {
                for link in 0..self.store.at(slot).links_of(unit).len() {
                    offer(self, self.store.at(slot).links_of(unit)[link], MAX_LEVEL, true);
                }
            }
        }
        !self.scratch.raised.is_empty()
    }

    fn prediction_timeout(&self) -> Millis {
        millis(self.settings.prediction_confirm_timeout)
    }

    /// How long a lapsed prediction is remembered, to keep a late confirmation silent.
    fn lapse_grace(&self) -> Millis {
        self.prediction_timeout().max(millis(self.settings.fresh_window))
    }

    fn set_prediction_alarm(&mut self, slot: u32) {
        let due = self.store.at(slot).units.next_prediction_deadline(self.lapse_grace());
        self.store.prediction_alarms.set(slot, due.max(self.clock.now() + 1));
    }

    pub(super) fn expire_predictions(&mut self) {
        let now = self.clock.now();
        while let Some(slot) = self.store.prediction_alarms.pop_due(now) {
            let grace = self.lapse_grace();
            let lapsed = self
                .store
                .change(slot, |units, shifts| units.expire_predictions(now, grace, shifts));
            self.store.rollbacks += lapsed;
            self.set_prediction_alarm(slot);
        }
    }
}

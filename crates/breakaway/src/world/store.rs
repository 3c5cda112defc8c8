//! The sets, and the one way by which their changes reach the game.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::set::{Occupancy, Set};
use super::throwing;
use crate::bodies::SetIndex;
use crate::collections::Agenda;
use crate::debris::DebrisPool;
use crate::error::Error;
use crate::events::{ClaimReport, ClaimStatus, Event, EventQueue, Problem, UnitLevelChanged};
use crate::fingerprint::Fingerprint;
use crate::ids::SetId;
use crate::impact::PackedImpact;
use crate::props::Layout;
use crate::replication::authority::Source;
use crate::replication::client::Replicas;
use crate::space::Aabb;
use crate::units::{Cause, PredictionId, Shift, Units};

#[derive(Default)]
pub(super) struct Store {
    /// By slot.
    pub sets: Vec<Set>,
    pub vacant: Vec<u32>,
    pub slot_by_name: FxHashMap<String, u32>,
    pub index: SetIndex,
    pub events: EventQueue,
    pub debris: DebrisPool,
    /// The slots whose instances may have changed.
    pub changed_instances: Vec<u32>,
    pub prediction_alarms: Agenda,
    pub predictions: u64,
    pub rollbacks: u64,
    /// See [`World::revision`](super::state::World::revision).
    pub revision: u64,
    pub layout_revision: u64,
    shifts: Vec<Shift>,
}

impl Store {
    pub(super) fn get(&self, id: SetId) -> Result<&Set, Error> {
        let is_it = |set: &&Set| set.version == id.version && set.occupancy == Occupancy::Loaded;
        self.sets.get(id.slot as usize).filter(is_it).ok_or(Error::StaleSet)
    }

    pub(super) fn get_mut(&mut self, id: SetId) -> Result<&mut Set, Error> {
        self.get(id)?;
        Ok(self.at_mut(id.slot))
    }

    pub(super) fn at(&self, slot: u32) -> &Set {
        &self.sets[slot as usize]
    }

    pub(super) fn at_mut(&mut self, slot: u32) -> &mut Set {
        &mut self.sets[slot as usize]
    }

    /// Visits the slot, set and layout of the prop sets whose bounds meet `region`.
    pub(super) fn for_each_near<'s>(
        &'s self,
        region: &Aabb,
        mut visit: impl FnMut(u32, &'s Set, &'s Layout),
    ) {
        self.index.for_each_near(region, |slot| {
            let set = self.at(slot);
            set.layout().into_iter().for_each(|layout| visit(slot, set, layout));
        });
    }

    /// Changes a set's levels, and publishes each change of a shown one.
    pub(super) fn change<T>(
        &mut self,
        slot: u32,
        change: impl FnOnce(&mut Units, &mut Vec<Shift>) -> T,
    ) -> T {
        let set = &mut self.sets[slot as usize];
        let result = change(set.kept.as_mut().unwrap_or(&mut set.units), &mut self.shifts);
        if !self.shifts.is_empty() {
            self.publish(slot);
        }
        result
    }

    fn publish(&mut self, slot: u32) {
        let set = &mut self.sets[slot as usize];
        if set.occupancy != Occupancy::Loaded || set.kept.is_some() {
            return self.shifts.clear();
        }
        self.revision += 1;
        if let Some(instances) = set.props.as_mut().and_then(|props| props.instances.as_mut()) {
            self.shifts.iter().for_each(|shift| instances.mark_stale(shift.unit));
            if !std::mem::replace(&mut set.has_instance_changes, true) {
                self.changed_instances.push(slot);
            }
        }
        for shift in self.shifts.drain(..) {
            throwing::follow(&mut self.debris, set, slot, &shift);
            if !shift.plays && shift.impact.is_none() {
                self.events.push_silent(set.id(slot), &shift);
                continue;
            }
            let definition = shift.plays.then(|| set.definition_of(shift.unit)).flatten();
            self.events.push(Event::UnitLevelChanged(UnitLevelChanged {
                set: set.id(slot),
                unit: shift.unit,
                old_level: shift.old,
                new_level: shift.new,
                cause: shift.cause,
                plays: shift.plays,
                impact: shift.impact.map(|impact| impact.unpack(shift.new, &set.frame.pose)),
                feedback: definition.and_then(|definition| definition.feedback.clone()),
            }));
        }
    }
}

impl Source for Store {
    fn units(&self, slot: u32) -> &Units {
        self.at(slot).state()
    }

    fn links(&self, slot: u32, unit: u32) -> &[u32] {
        self.at(slot).links_of(unit)
    }

    fn for_each_near(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u32, u32)) {
        let region = Aabb::new(center, center).grown(radius);
        self.for_each_near(&region, |slot, set, layout| {
            layout.geometry.for_each_near(&set.frame.box_in(&region), |unit| visit(slot, unit));
        });
    }
}

impl Replicas for Store {
    fn name(&self, slot: u32) -> &str {
        &self.at(slot).name
    }

    fn units(&self, slot: u32) -> &Units {
        &self.at(slot).units
    }

    fn fingerprint(&self, slot: u32) -> Option<&Fingerprint> {
        self.at(slot).fingerprint.as_ref()
    }

    fn links(&self, slot: u32, unit: u32) -> &[u32] {
        self.at(slot).links_of(unit)
    }

    fn anchor(&self, slot: u32, unit: u32) -> [i32; 3] {
        self.at(slot).anchor_of(unit)
    }

    fn confirm(
        &mut self,
        slot: u32,
        unit: u32,
        level: u8,
        cause: Cause,
        impact: Option<PackedImpact>,
    ) {
        let level = level.min(self.at(slot).max_level_of(unit));
        self.change(slot, |units, shifts| units.confirm(unit, level, cause, impact, shifts));
    }

    fn begin_generation(&mut self, slot: u32, keep_predictions: bool) {
        let clear = if keep_predictions { Units::clear_confirmed } else { Units::reset };
        self.change(slot, |units, shifts| clear(units, Cause::NewGeneration, shifts));
    }

    fn set_generation(&mut self, slot: u32, generation: Option<u32>) {
        self.at_mut(slot).units.set_generation(generation);
    }

    fn drop_predictions(&mut self, slot: u32) {
        self.change(slot, Units::drop_predictions);
    }

    fn end_prediction(&mut self, slot: u32, prediction: PredictionId) {
        let held = self.change(slot, |units, shifts| units.end_prediction(prediction, shifts));
        self.rollbacks += u64::from(held);
    }

    fn report_claim(&mut self, slot: u32, unit: u32, status: ClaimStatus) {
        tracing::debug!(set = self.at(slot).name, unit, ?status, "claim");
        let set = self.at(slot).id(slot);
        self.events.push(Event::Claim(ClaimReport { set, unit, client: None, status }));
    }

    fn report(&mut self, problem: Problem) {
        self.events.report(problem);
    }
}

//! Growing back.

use super::set::{Props, Set};
use super::state::{Claims, Side, World};
use crate::bodies::Body;
use crate::error::Error;
use crate::geometry::shapes_touch;
use crate::host::Host;
use crate::ids::SetId;
use crate::props::Layout;
use crate::space::{Aabb, Pose, Shape};
use crate::time::{Millis, millis};
use crate::units::Cause;

/// Units that ask to respawn in one update of a game that runs at speed. More wait for the next, so
/// that a whole district falling due, or asking again, does not cost a frame.
const DUE_PER_UPDATE: usize = 4096;
/// A game that updates seldom gets this many more for each millisecond past a frame, up to a point:
/// otherwise the work of one long frame would make the next one longer still.
const DUE_PER_MILLI: usize = 200;
const MOST_OVERTIME: Millis = 100;
const FRAME: Millis = 20;

impl World {
    /// Respawns every damaged or broken unit of a set now, without asking the hook or the host.
    /// Returns how many.
    ///
    /// # Errors
    /// Not the authority, or a stale set.
    pub fn respawn_all_on_authority(&mut self, set: SetId) -> Result<u32, Error> {
        self.side.authority()?;
        let units = &self.store.get(set)?.units;
        let (count, unit_count) = (units.damaged_unit_count(), units.unit_count());
        if count > 0 {
            self.store.at_mut(set.slot).timers.clear();
            self.note_all_returned(set.slot);
        }
        let mut from = 0;
        while let Some(unit) = self.store.at(set.slot).units.next_damaged(from, unit_count) {
            self.make_intact(set.slot, unit);
            from = unit + 1;
        }
        Ok(count)
    }

    /// Respawns one unit now, without asking the hook or the host: a repair. Returns false if it
    /// was intact.
    ///
    /// # Errors
    /// Not the authority, a stale set, or a unit out of range.
    pub fn respawn_unit_on_authority(&mut self, set: SetId, unit: u32) -> Result<bool, Error> {
        self.side.authority()?;
        self.store.get(set)?.require_unit(unit)?;
        let is_damaged = self.store.at(set.slot).units.confirmed_unit_level(unit) > 0;
        if is_damaged {
            self.respawn(set.slot, unit);
        }
        Ok(is_damaged)
    }

    /// The seconds until a unit is due to respawn: 0 if it is due and has been refused, and none if it
    /// has no timer, as everywhere off the authority.
    pub fn time_to_respawn(&self, set: SetId, unit: u32) -> Option<f32> {
        let due = self.store.get(set).ok()?.timers.due_time(unit)?;
        Some(crate::time::seconds(due.saturating_sub(self.clock.now())))
    }

    fn respawn(&mut self, slot: u32, unit: u32) {
        self.store.at_mut(slot).timers.stop(unit);
        self.make_intact(slot, unit);
        self.note_returned(slot, unit);
    }

    fn make_intact(&mut self, slot: u32, unit: u32) {
        self.store
            .change(slot, |units, shifts| units.confirm(unit, 0, Cause::Respawned, None, shifts));
        if let Side::Authority(authority) = &mut self.side {
            authority.note_respawn(slot, unit);
        }
    }

    /// Starts a unit's timer anew, if its definition has one.
    pub(super) fn start_timer(&mut self, slot: u32, unit: u32) {
        let set = self.store.at_mut(slot);
        if let Some(delay) = set.definition_of(unit).and_then(|definition| definition.respawn_after)
        {
            let due = self.clock.now() + millis(delay);
            set.timers.start(unit, due);
            self.respawn_alarms.ring_by(slot, due);
        }
    }

    /// After the layout or the role has changed, leaves a timer on just the units that should have one.
    pub(super) fn start_missing_timers(&mut self, slot: u32) {
        let set = self.store.at_mut(slot);
        let before = std::mem::take(&mut set.timers);
        let (Some(props), Side::Authority(_)) = (&set.props, &self.side) else {
            return;
        };
        for unit in set.units.damaged_units() {
            if let Some(delay) = props.layout.definition_of(unit).respawn_after {
                set.timers
                    .start(unit, before.due_time(unit).unwrap_or(self.clock.now() + millis(delay)));
            }
        }
        self.respawn_alarms.set(slot, set.timers.next_due());
    }

    pub(super) fn respawn_due_units(&mut self, elapsed: Millis, host: &mut (impl Host + ?Sized)) {
        let now = self.clock.now();
        let overtime = elapsed.saturating_sub(FRAME).min(MOST_OVERTIME) as usize;
        let mut allowance = DUE_PER_UPDATE + overtime * DUE_PER_MILLI;
        // A set that misses out keeps its earlier alarm, and so comes first in the next update.
        while allowance > 0
            && let Some(slot) = self.respawn_alarms.pop_due(now)
        {
            let set = &mut self.store.sets[slot as usize];
            // Without its layout a set cannot be asked; laying it out sets its alarm again.
            let (Some(Props { layout, .. }), None) = (&set.props, &set.kept) else {
                continue;
            };
            let mut round = std::mem::take(&mut self.scratch.round);
            set.timers.take_due(now, allowance, layout, &mut round);
            allowance = allowance.saturating_sub(round.len());
            round.decide_by_default(layout, &set.units, |unit| {
                is_clear(set, layout, unit, &self.claims, host, &mut self.scratch.bodies)
            });
            if let Some(hooks) = &mut set.hooks {
                round.ask_hook(layout, &set.units, |unit, by_default| {
                    hooks.can_respawn_unit(unit, by_default)
                });
            }
            set.timers.keep_refused(&round, now + millis(self.settings.respawn_retry_interval));
            self.respawn_alarms.set(slot, set.timers.next_due().max(now + 1));
            round.allowed().for_each(|unit| self.respawn(slot, unit));
            self.scratch.round = round;
        }
    }
}

/// Whether no body is where the unit would grow back: none of the host's, and none that a client drives.
fn is_clear(
    set: &Set,
    layout: &Layout,
    unit: u32,
    claims: &Claims,
    host: &mut (impl Host + ?Sized),
    bodies: &mut Vec<Body>,
) -> bool {
    let hit_boxes = layout
        .definition_of(unit)
        .hit_boxes_at(0)
        .iter()
        .fold(Aabb::EMPTY, |all, one| all.union(one));
    let place = hit_boxes.placed(&layout.geometry.placement(unit).within(&set.frame.pose));
    let is_in_the_way = |shape: &Shape, pose: &Pose| {
        let (pose, mut touches) = (set.frame.pose_in(pose), false);
        layout.geometry.for_each_box(unit, 0, |_, center, half_extents| {
            touches |= shapes_touch(shape, &pose, &center, half_extents)
        });
        touches
    };
    bodies.clear();
    host.bodies_in(&place, bodies);
    let mut clients = claims.paths();
    !bodies.iter().filter_map(Body::checked).any(|body| is_in_the_way(&body.shape, &body.pose))
        && !clients.any(|path| {
            path.bounds.intersects(&place) && is_in_the_way(&path.body.shape, &path.body.pose)
        })
}

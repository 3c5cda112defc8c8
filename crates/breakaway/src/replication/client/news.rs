//! Taking one datagram's levels into a mirror, and through it into the world.

use std::ops::Range;

use super::mirror::Mirror;
use super::replicas::Replicas;
use crate::impact::PackedImpact;
use crate::replication::wire::raise::{Before, LinkWalk, Member, Target};
use crate::replication::wire::runs::{LEFT_OUT, Run};
use crate::units::Cause;

pub(super) struct News<'a, W> {
    pub mirror: &'a mut Mirror,
    pub world: &'a mut W,
    /// The datagram's stamp, as the mirror counts in `heard`.
    pub as_of: u32,
}

impl<W: Replicas> News<'_, W> {
    pub(super) fn take_levels(&mut self, snapshot: Option<Range<u32>>, runs: &[Run]) {
        let mut at = snapshot.as_ref().map(|range| range.start);
        for run in runs {
            if let Some(gap_start) = at.as_mut() {
                self.take_run(std::mem::replace(gap_start, run.end)..run.start, 0, true);
            }
            if run.level != LEFT_OUT {
                self.take_run(run.start..run.end, run.level, snapshot.is_some());
            }
        }
        if let Some((gap_start, range)) = at.zip(snapshot) {
            self.take_run(gap_start..range.end, 0, true);
        }
    }

    fn take_run(&mut self, units: Range<u32>, level: u8, is_snapshot: bool) {
        for unit in units.start..units.end.min(self.mirror.levels.len() as u32) {
            let Some(heard) = self.hear(unit) else {
                continue;
            };
            if self.mirror.levels[unit as usize] != level {
                // Within an epoch nothing but a respawn lowers a level.
                let is_respawn = level == 0 && heard != 0 && !is_snapshot;
                self.set(
                    unit,
                    level,
                    if is_respawn { Cause::Respawned } else { Cause::CaughtUp },
                    None,
                );
            }
        }
    }

    /// Takes a raise that is `age` older than the datagram. False if it names units by links that
    /// this client does not have, so that the datagram must not be acked.
    pub(super) fn take_raise(
        &mut self,
        members: &[Member],
        (age, is_fresh): (u64, bool),
        impact: PackedImpact,
        units: &mut Vec<u32>,
    ) -> bool {
        let slot = self.mirror.slot;
        let mut walk = LinkWalk::default();
        let mut placed = None;
        units.clear();
        for member in members {
            let unit = match member.target {
                Target::Index(unit) => Some(unit),
                Target::Offset(offset) => {
                    units.last().and_then(|last| last.checked_add_signed(offset))
                }
                Target::Link(_) if !self.mirror.has_same_layout() => return false,
                Target::Link(skipped) => {
                    let links_of = |member| self.world.links(slot, member);
                    std::iter::from_fn(|| walk.next(units, links_of)).nth(skipped as usize)
                }
            };
            let Some(unit) = unit.filter(|&unit| (unit as usize) < self.mirror.levels.len()) else {
                return true;
            };
            units.push(unit);
            if is_fresh && self.mirror.is_live {
                placed.get_or_insert_with(|| impact.shifted(self.world.anchor(slot, unit), 1));
            }
            self.take_member(unit, member, age, placed);
        }
        true
    }

    /// The raise plays if it has an impact.
    fn take_member(&mut self, unit: u32, member: &Member, age: u64, impact: Option<PackedImpact>) {
        let Some(heard) = self.hear(unit) else { return };
        let is_unheard_of = |age: u64| heard == 0 || u64::from(self.as_of - heard) > age;
        let old = self.mirror.levels[unit as usize];
        if impact.is_some() && is_unheard_of(age) {
            let has_respawned = match member.before {
                Before::Intact => true,
                Before::Damaged(respawn_age) => {
                    member.level <= old || respawn_age.is_some_and(is_unheard_of)
                }
            };
            if old > 0 && has_respawned {
                self.set(unit, 0, Cause::Respawned, None);
            }
            self.set(unit, member.level, Cause::Confirmed, impact);
        } else if old != member.level {
            self.set(unit, member.level, Cause::CaughtUp, None);
        }
    }

    /// Notes news of a unit and returns when it was last heard of, unless that was later.
    fn hear(&mut self, unit: u32) -> Option<u32> {
        let heard = &mut self.mirror.heard[unit as usize];
        let before = (*heard <= self.as_of).then(|| std::mem::replace(heard, self.as_of))?;
        self.mirror.unheard -= u32::from(before == 0);
        Some(before)
    }

    fn set(&mut self, unit: u32, level: u8, cause: Cause, impact: Option<PackedImpact>) {
        self.mirror.levels[unit as usize] = level;
        if self.mirror.is_live {
            self.world.confirm(self.mirror.slot, unit, level, cause, impact);
        }
    }
}

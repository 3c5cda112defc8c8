//! The any-body check: loose bodies and characters break flagged units, at almost no cost while
//! none is about.
//!
//! Asleep, it asks the host one question each interval, for all sets together. A set ticks only
//! while a body that could break something of it is within reach.

use super::state::{Side, World};
use super::sweeps::{Purpose, require_step};
use crate::bodies::{Body, BodyHit, StandingBounds, Step};
use crate::definition::BreakThreshold;
use crate::error::Error;
use crate::host::Host;
use crate::ids::SetId;
use crate::space::Aabb;
use crate::time::millis;

/// The step that is allowed for before any has been seen, in seconds: 20 Hz.
const SLOW_STEP: f32 = 0.05;

impl World {
    /// Whether this is the authority and some unit of the set has a definition with
    /// [`breaks_from_any_body`](crate::Definition::breaks_from_any_body) and a threshold.
    pub fn is_watching_any_body(&self, set: SetId) -> bool {
        self.store.get(set).is_ok() && self.standing_of(set.slot).is_some()
    }

    /// Whether the set tests bodies after each physics step now.
    pub fn is_any_body_tick_on(&self, set: SetId) -> bool {
        self.store.get(set).is_ok() && self.any_body.ticking.contains(set.slot)
    }

    /// The box in which a body wakes this set: around its flagged units that stood at the last
    /// check, and grown by what the fastest body covers in an interval and a step.
    pub fn any_body_region(&self, set: SetId) -> Option<Aabb> {
        let region = self.any_body.standing.get(set.slot as usize).grown(self.any_body_reach());
        Some(region).filter(|region| self.is_watching_any_body(set) && !region.is_empty())
    }

    /// The least mass and the least speed that any flagged unit asks for; none if no set is watched.
    /// A body below either need not [wake](Self::wake_any_body_check) the check.
    pub fn any_body_threshold(&self) -> Option<BreakThreshold> {
        self.any_body.least.filter(|_| self.any_body.watched_sets > 0)
    }

    /// Checks for bodies now, as the timer would later.
    ///
    /// A body that appears or speeds up between two checks, such as a knocked crate, is the hole in
    /// any timer. Call this when one does, before [`after_physics_step`](Self::after_physics_step).
    /// Where no set is watched it does nothing.
    pub fn wake_any_body_check(&mut self, host: &mut (impl Host + ?Sized)) {
        if self.any_body.watched_sets == 0 {
            return;
        }
        self.any_body.next_check = self.clock.now() + millis(self.settings.any_body_check_interval);
        self.refresh_stale_bounds();
        self.wake_sets_near_bodies(self.any_body.standing.around_all(), host);
    }

    /// Tests each loose body's path in the step that has just ended against the flagged units, if
    /// any set is ticking; if none is, the host is not asked.
    ///
    /// Returns what the bodies met. Multiply a body's velocity by each hit's
    /// [`speed_kept`](BodyHit::speed_kept). Bodies with NaN are passed over.
    ///
    /// # Errors
    /// A step that is NaN or negative.
    pub fn after_physics_step(
        &mut self,
        step: Step,
        host: &mut (impl Host + ?Sized),
    ) -> Result<&[BodyHit], Error> {
        require_step(step)?;
        self.any_body.step = step.seconds;
        self.replay.note_step(step.number);
        self.scratch.hits.clear();
        // What a replay meets again has fallen, and so is in no set's standing bounds.
        let replayed = (self.replay.undone())
            .filter(|(_, part)| self.is_watching_any_body(part.set))
            .filter_map(|(_, part)| self.prop_set(part.set).ok()?.unit_world_bounds(part.unit))
            .fold(Aabb::EMPTY, |all, one| all.union(&one));
        if self.any_body.ticking.is_empty() && replayed.is_empty() {
            return Ok(&[]);
        }
        self.refresh_stale_bounds();
        let ticking = std::iter::successors(self.any_body.ticking.next(0), |&slot| {
            self.any_body.ticking.next(slot + 1)
        });
        let region = ticking
            .fold(replayed, |all, slot| all.union(&self.any_body.standing.get(slot as usize)));
        self.any_body.ticking.clear();
        self.wake_sets_near_bodies(region, host);
        for index in 0..self.scratch.bodies.len() {
            let body = self.scratch.bodies[index];
            self.sweep(&body, step, Purpose { is_any_body: true, is_real: true });
        }
        Ok(&self.scratch.hits)
    }

    pub(super) fn check_any_body_if_due(&mut self, host: &mut (impl Host + ?Sized)) {
        if self.clock.now() >= self.any_body.next_check {
            self.wake_any_body_check(host);
        }
    }

    fn any_body_reach(&self) -> f32 {
        self.settings.max_body_speed
            * (self.settings.any_body_check_interval + self.any_body.step.max(SLOW_STEP))
    }

    /// Asks the host once, and leaves in the scratch the bodies that woke a set.
    fn wake_sets_near_bodies(&mut self, standing: Aabb, host: &mut (impl Host + ?Sized)) {
        let reach = self.any_body_reach();
        let (store, check, bodies) = (&self.store, &mut self.any_body, &mut self.scratch.bodies);
        bodies.clear();
        let Some(least) = check.least.filter(|_| !standing.is_empty()) else {
            return;
        };
        host.bodies_in(&standing.grown(reach), bodies);
        bodies.retain_mut(|body| {
            let speed = body.speed();
            let is_candidate =
                !body.is_contact_body && body.mass >= least.mass && speed >= least.speed;
            let Some(checked) = is_candidate.then(|| Body::checked(body)).flatten() else {
                return false;
            };
            *body = checked;
            let (around, mut wakes) = (body.path_bounds().grown(reach), false);
            store.for_each_near(&around, |slot, set, _| {
                let standing = set.props.as_ref().and_then(|props| props.standing.as_ref());
                if standing.is_some_and(|s| s.could_break(body.mass, speed))
                    && check.standing.get(slot as usize).intersects(&around)
                {
                    check.ticking.insert(slot);
                    wakes = true;
                }
            });
            wakes || self.replay.undone().any(|(id, _)| id == body.id)
        });
    }

    fn standing_of(&self, slot: u32) -> Option<&StandingBounds> {
        self.store.at(slot).props.as_ref()?.standing.as_ref()
    }

    /// Changes a set's standing bounds, if it has any, and notes that its world box is out of date.
    fn change_standing(&mut self, slot: u32, change: impl FnOnce(&mut StandingBounds)) {
        if let Some(standing) =
            self.store.at_mut(slot).props.as_mut().and_then(|props| props.standing.as_mut())
        {
            change(standing);
            self.any_body.stale.insert(slot);
        }
    }

    pub(super) fn note_fallen(&mut self, slot: u32, unit: u32) {
        self.change_standing(slot, |standing| standing.unit_fell(unit));
    }

    /// A body may be heading for the unit already, so the next update checks.
    pub(super) fn note_returned(&mut self, slot: u32, unit: u32) {
        let before = self.standing_of(slot).map(StandingBounds::around_all);
        self.change_standing(slot, |standing| standing.unit_returned(unit));
        if self.standing_of(slot).map(StandingBounds::around_all) != before {
            self.any_body.next_check = 0;
        }
    }

    pub(super) fn note_all_returned(&mut self, slot: u32) {
        self.change_standing(slot, StandingBounds::all_returned);
        self.any_body.next_check = 0;
    }

    fn refresh_stale_bounds(&mut self) {
        let mut from = 0;
        while let Some(slot) = self.any_body.stale.next(from) {
            from = slot + 1;
            let set = self.store.at_mut(slot);
            let has_more = set.props.as_mut().is_some_and(|props| {
                props
                    .standing
                    .as_mut()
                    .is_some_and(|standing| standing.shrink(&props.layout, &set.units))
            });
            if !has_more {
                self.any_body.stale.remove(slot);
            }
            self.refresh_standing_bounds(slot);
        }
    }

    pub(super) fn refresh_standing_bounds(&mut self, slot: u32) {
        if let Some(standing) = self.standing_of(slot) {
            self.any_body
                .standing
                .set(slot as usize, self.store.at(slot).frame.box_out(&standing.around_all()));
        }
    }

    /// Starts or stops watching a set, after its layout, all its levels or the role have changed.
    pub(super) fn rewatch(&mut self, slot: u32) {
        self.unwatch(slot);
        let set = self.store.at_mut(slot);
        let (Some(props), Side::Authority(_)) = (&mut set.props, &self.side) else {
            return;
        };
        props.standing = StandingBounds::new(&props.layout, &set.units);
        let Some(standing) = &props.standing else {
            return;
        };
        let check = &mut self.any_body;
        let lower = |a: BreakThreshold, b: BreakThreshold| BreakThreshold {
            mass: a.mass.min(b.mass),
            speed: a.speed.min(b.speed),
        };
        // It is not raised again when a set goes: too low is safe, and saves a walk over the others.
        let so_far = check.least.filter(|_| check.watched_sets > 0);
        check.least = standing.thresholds.iter().copied().chain(so_far).reduce(lower);
        check.watched_sets += 1;
        check.next_check = 0;
        check.stale.insert(slot);
        self.refresh_standing_bounds(slot);
    }

    pub(super) fn unwatch(&mut self, slot: u32) {
        if self.store.at_mut(slot).props.as_mut().and_then(|props| props.standing.take()).is_some()
        {
            self.any_body.watched_sets -= 1;
            self.any_body.ticking.remove(slot);
            self.any_body.standing.set(slot as usize, Aabb::EMPTY);
        }
    }
}

//! The book of predictions. A prediction is a run of holds: one on the unit that was hit, and one
//! on each unit that went with it. A unit is predicted at the highest of its live holds.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::time::{Millis, NEVER};

/// The number of a prediction's first hold. It is never used again in the same set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PredictionId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Live,
    /// Timed out lately: a confirmation that still comes must not play again.
    Lapsed,
    Ended,
}

#[derive(Clone, Copy, Debug)]
struct Hold {
    unit: u32,
    level: u8,
    /// No hold of the unit up to this one is higher.
    ceiling: u8,
    state: State,
    prediction: PredictionId,
    deadline: Millis,
    /// The number of the unit's hold before this one.
    earlier: Option<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Predictions {
    /// In order of deadline. Holds are numbered from `first`.
    holds: VecDeque<Hold>,
    first: u64,
    /// The first hold whose deadline has not come.
    unexpired: u64,
    latest: FxHashMap<u32, u64>,
}

impl Predictions {
    pub(super) fn hold_count(&self) -> usize {
        self.holds.len()
    }

    /// The id that a prediction begun now gets.
    pub(super) fn next_id(&self) -> PredictionId {
        PredictionId(self.first + self.holds.len() as u64)
    }

    pub(super) fn add(&mut self, prediction: PredictionId, unit: u32, level: u8, deadline: Millis) {
        let earlier = self.latest.insert(unit, self.next_id().0);
        let ceiling = earlier
            .and_then(|number| self.get(number))
            .map_or(level, |hold| hold.ceiling.max(level));
        self.holds.push_back(Hold {
            unit,
            level,
            ceiling,
            state: State::Live,
            prediction,
            deadline,
            earlier,
        });
    }

    pub(super) fn holds(&self, prediction: PredictionId, unit: u32, level: u8) -> bool {
        self.of_unit(unit)
            .next()
            .is_some_and(|(_, h)| h.prediction == prediction && h.level >= level)
    }

    pub(super) fn is_live(&self, prediction: PredictionId) -> bool {
        self.get(prediction.0).is_some_and(|hold| hold.state == State::Live)
    }

    /// It stops as soon as it can, since thousands of predictions may share one unit.
    pub(super) fn level(&self, unit: u32) -> u8 {
        let mut level = 0;
        for (_, hold) in self.of_unit(unit) {
            if hold.state == State::Live {
                level = level.max(hold.level);
            }
            if level >= hold.ceiling {
                break;
            }
        }
        level
    }

    /// Ends the holds that `level` fulfils. True if a lapsed one has shown that level already.
    pub(super) fn confirm(&mut self, unit: u32, level: u8) -> bool {
        let mut was_shown = false;
        let mut next = self.latest.get(&unit).copied();
        while let Some(hold) = next.and_then(|number| self.get_mut(number)) {
            was_shown |= hold.state == State::Lapsed && hold.level >= level;
            if hold.level <= level {
                hold.state = State::Ended;
            }
            next = hold.earlier;
        }
        was_shown
    }

    /// The newest prediction that holds `unit`, and if `own`, that began with it.
    pub(super) fn holding(&self, unit: u32, own: bool) -> Option<PredictionId> {
        let fits = |&(number, hold): &(u64, &Hold)| {
            hold.state == State::Live && (!own || hold.prediction.0 == number)
        };
        self.of_unit(unit).find(fits).map(|(_, hold)| hold.prediction)
    }

    /// Ends a prediction, and tells `released` each unit that it held and its predicted level now.
    pub(super) fn end(&mut self, prediction: PredictionId, mut released: impl FnMut(u32, u8)) {
        let mut number = prediction.0;
        while let Some(hold) = self.get_mut(number).filter(|hold| hold.prediction == prediction) {
            if hold.state == State::Live {
                hold.state = State::Ended;
                let unit = hold.unit;
                released(unit, self.level(unit));
            }
            number += 1;
        }
    }

    /// Lapses the holds whose time is up, as [`end`](Self::end) does, and forgets those that lapsed
    /// `grace` ago. Returns how many predictions lapsed.
    pub(super) fn expire(
        &mut self,
        now: Millis,
        grace: Millis,
        mut released: impl FnMut(u32, u8),
    ) -> u64 {
        let (mut count, mut last) = (0, None);
        while let Some(hold) = self.get_mut(self.unexpired).filter(|hold| hold.deadline <= now) {
            if hold.state == State::Live {
                hold.state = State::Lapsed;
                hold.deadline = now;
                count += u64::from(last.replace(hold.prediction) != Some(hold.prediction));
                let unit = hold.unit;
                released(unit, self.level(unit));
            }
            self.unexpired += 1;
        }
        while self.first < self.unexpired && self.holds[0].deadline + grace <= now {
            let unit = self.holds[0].unit;
            if self.latest.get(&unit) == Some(&self.first) {
                self.latest.remove(&unit);
            }
            self.holds.pop_front();
            self.first += 1;
        }
        count
    }

    /// When [`expire`](Self::expire) next has work.
    pub(super) fn next_deadline(&self, grace: Millis) -> Millis {
        let lapses = self.get(self.unexpired).map_or(NEVER, |hold| hold.deadline);
        lapses.min(self.holds.front().map_or(NEVER, |hold| hold.deadline + grace))
    }

    /// Forgets everything, and tells `released` each unit that may have been held.
    pub(super) fn clear(&mut self, mut released: impl FnMut(u32)) {
        self.first = self.next_id().0;
        self.unexpired = self.first;
        self.latest.clear();
        self.holds.drain(..).for_each(|hold| released(hold.unit));
    }

    fn get(&self, number: u64) -> Option<&Hold> {
        self.holds.get(number.checked_sub(self.first)? as usize)
    }

    fn get_mut(&mut self, number: u64) -> Option<&mut Hold> {
        self.holds.get_mut(number.checked_sub(self.first)? as usize)
    }

    /// A unit's holds with their numbers, newest first.
    fn of_unit(&self, unit: u32) -> impl Iterator<Item = (u64, &Hold)> {
        let at = |number: u64| Some((number, self.get(number)?));
        let newest = self.latest.get(&unit).copied().and_then(at);
        std::iter::successors(newest, move |(_, hold)| hold.earlier.and_then(at))
    }
}

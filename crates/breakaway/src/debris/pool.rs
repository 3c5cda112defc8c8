//! The live pieces, and the budget that they share.

use glam::Vec3A;
use smallvec::SmallVec;

use super::batches::{BatchKey, Batches, DebrisBatch};
use super::bursts::{Burst, Bursts};
use super::ground::Ground;
use super::launch::Throw;
use super::motion::Motion;
use super::pieces::{LivePiece, Pieces};
use super::settings::DebrisSettings;
use crate::ids::{SetId, UnitPart};

/// For the budget, being this much farther from the viewer counts as being a second older, in metres.
const METRES_PER_SECOND_OF_AGE: f32 = 10.0;

/// It takes no memory until the first throw, and then all that it will ever need.
#[derive(Debug, Default)]
pub(crate) struct DebrisPool {
    settings: DebrisSettings,
    viewers: Viewers,
    /// In the world's seconds.
    now: f64,
    pieces: Pieces,
    bursts: Bursts,
    batches: Batches,
    /// Breaks at least this unimportant have lost their place since the last launch, so there is no
    /// need to look at more of them.
    cutoff: Option<f32>,
    has_waiting_bursts: bool,
    are_batches_stale: bool,
}

#[derive(Debug, Default)]
struct Viewers(SmallVec<[Vec3A; 4]>);

impl Viewers {
    /// To the nearest; with none, everything is near.
    fn distance(&self, place: Vec3A) -> f32 {
        self.0
            .iter()
            .map(|viewer| viewer.distance_squared(place))
            .reduce(f32::min)
            .map_or(0.0, f32::sqrt)
    }
}

impl DebrisPool {
    /// Another budget empties the pool, whose memory is sized by it.
    pub fn set_settings(&mut self, settings: DebrisSettings) {
        if settings.max_pieces != self.settings.max_pieces {
            *self = Self {
                viewers: std::mem::take(&mut self.viewers),
                now: self.now,
                ..Self::default()
            };
        }
        let shrink_time = self.shrink_time();
        self.settings = settings;
        if self.shrink_time() != shrink_time {
            self.pieces.wake_all();
        }
        self.are_batches_stale = true;
    }

    pub fn set_viewers(&mut self, positions: impl Iterator<Item = Vec3A>) {
        self.viewers.0.clear();
        self.viewers.0.extend(positions);
        self.cutoff = None;
    }

    pub fn is_empty(&self) -> bool {
        self.bursts.piece_count() == 0
    }

    /// Whether a break anywhere could still get its pieces. Asking first saves looking the unit up.
    pub fn is_open(&self) -> bool {
        self.settings.max_pieces > 0 && self.cutoff != Some(0.0)
    }

    /// Whether a break at this place would get its pieces, as far as is known now.
    pub fn has_room_at(&self, place: Vec3A) -> bool {
        let distance = self.viewers.distance(place);
        distance <= self.settings.max_distance
            && self.cutoff.is_none_or(|cutoff| distance / METRES_PER_SECOND_OF_AGE < cutoff)
    }

    pub fn throw(&mut self, from: UnitPart, throw: Throw) {
        let budget = self.settings.max_pieces;
        let pieces = budget.min(throw.pieces().len() as u32);
        if pieces == 0 {
            return;
        }
        if self.pieces.capacity() == 0 {
            let budget = budget as usize;
            self.pieces = Pieces::with_capacity(budget);
            self.batches = Batches::with_capacity(budget);
            // Twice the budget is kept between trims, and dropped bursts wait for a sweep.
            self.bursts = Bursts::with_capacity(3 * budget + 1);
        }
        let place = throw.placement.position.into();
        self.bursts.add(Burst { from, place, born: self.now, pieces, throw: Some(throw) });
        self.has_waiting_bursts = true;
        if self.bursts.piece_count() > 2 * budget {
            self.trim();
        }
    }

    /// Takes back the pieces of a unit's latest break.
    pub fn take_back(&mut self, from: UnitPart) {
        self.bursts.drop_latest(from);
        self.cutoff = None;
    }

    pub fn clear_set(&mut self, set: SetId) {
        self.bursts.drop_if(|burst| burst.from.set == set);
        self.cutoff = None;
    }

    /// Moves everything by `offset`.
    pub fn shift(&mut self, offset: Vec3A) {
        self.viewers.0.iter_mut().for_each(|viewer| *viewer += offset);
        self.pieces.shift(offset);
        for burst in &mut self.bursts.slots {
            burst.place += offset;
            burst.throw.iter_mut().for_each(|throw| throw.shift(offset));
        }
        self.are_batches_stale = true;
    }

    /// Moves the clock on to `now`, in the world's seconds.
    pub fn advance(&mut self, now: f64, ground_below: &mut dyn FnMut([f32; 3]) -> Option<f32>) {
        self.catch_up();
        self.now = now;
        self.are_batches_stale = true;
        let mut ground = Ground {
            ask_host: ground_below,
            queries_left: self.settings.ground_queries_per_update,
        };
        let rules = (self.settings.gravity, self.shrink_time());
        self.pieces.advance(now, rules, &mut ground, |piece| {
            self.batches.leave(piece.motion.batch);
            self.bursts.lose_piece(piece.burst);
        });
    }

    fn shrink_time(&self) -> f32 {
        self.settings.shrink_time.min(self.settings.lifetime * 0.5).max(1e-6)
    }

    pub fn batches(&mut self) -> impl Iterator<Item = DebrisBatch<'_>> + Clone {
        self.catch_up();
        if std::mem::take(&mut self.are_batches_stale) {
            self.batches.write(&self.pieces, self.now, self.shrink_time().recip());
        }
        self.batches.iter()
    }

    fn trim(&mut self) {
        let unimportance = |burst: &Burst| {
            (self.now - burst.born) as f32
                + self.viewers.distance(burst.place) / METRES_PER_SECOND_OF_AGE
        };
        self.cutoff = self.bursts.trim(self.settings.max_pieces, unimportance).or(self.cutoff);
    }

    /// Removes the pieces of dropped bursts, and launches the bursts that wait and fit.
    fn catch_up(&mut self) {
        self.trim();
        self.cutoff = None;
        self.bursts.sweep(&mut self.pieces, |piece| {
            self.batches.leave(piece.motion.batch);
            self.are_batches_stale = true;
        });
        if !std::mem::take(&mut self.has_waiting_bursts) {
            return;
        }
        for (burst, index) in self.bursts.slots.iter_mut().zip(0..) {
            let Some(throw) = burst.throw.take() else {
                continue;
            };
            let UnitPart { set, unit } = burst.from;
            for (piece, (motion, flight)) in
                (0..burst.pieces).zip(throw.launch(burst.born, self.settings))
            {
                let mesh = throw.pieces()[piece as usize].mesh;
                let batch =
                    self.batches.join(BatchKey { set, definition: throw.definition, piece, mesh });
                let motion = Motion { batch, unit, ..motion };
                self.pieces.launch(LivePiece { motion, flight, burst: index }, burst.born);
            }
        }
        self.are_batches_stale = true;
    }
}

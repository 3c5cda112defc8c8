//! The breaks that have pieces in the pool, or wait to. They come and go whole: half a prop's
//! pieces would look wrong.

use std::collections::BinaryHeap;

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::launch::Throw;
use super::pieces::{LivePiece, Pieces};
use crate::ids::UnitPart;

#[derive(Debug)]
pub(super) struct Burst {
    pub from: UnitPart,
    pub place: Vec3A,
    /// In the world's seconds.
    pub born: f64,
    /// How many pieces it has alive, or will launch. With none, its slot is unused.
    pub pieces: u32,
    /// Until it is launched.
    pub throw: Option<Throw>,
}

#[derive(Debug, Default)]
pub(super) struct Bursts {
    pub slots: Vec<Burst>,
    /// By slot, whether its pieces are to go at the next sweep.
    is_dropped: Vec<bool>,
    unused: Vec<u32>,
    /// Each unit's latest burst, which is the one that a rollback takes back.
    latest: FxHashMap<UnitPart, u32>,
    /// Room to rank in. Unimportance is not negative, so its bits sort as it does.
    ranking: BinaryHeap<(u32, u32)>,
    /// The pieces of all bursts that are not dropped.
    piece_count: u32,
    /// The pieces of dropped bursts that are still alive.
    to_sweep: u32,
}

impl Bursts {
    pub fn with_capacity(bursts: usize) -> Self {
        Self {
            slots: Vec::with_capacity(bursts),
            is_dropped: Vec::with_capacity(bursts),
            unused: Vec::with_capacity(bursts),
            // A table that is at most half full never grows, however often keys come and go.
            latest: FxHashMap::with_capacity_and_hasher(2 * bursts + 2, Default::default()),
            ranking: BinaryHeap::with_capacity(bursts),
            piece_count: 0,
            to_sweep: 0,
        }
    }

    pub fn piece_count(&self) -> u32 {
        self.piece_count
    }

    pub fn add(&mut self, burst: Burst) {
        let index = self.unused.pop().unwrap_or(self.slots.len() as u32);
        self.latest.insert(burst.from, index);
        self.piece_count += burst.pieces;
        match self.slots.get_mut(index as usize) {
            Some(slot) => *slot = burst,
            None => self.slots.push(burst),
        }
        self.is_dropped.resize(self.slots.len(), false);
    }

    pub fn drop_latest(&mut self, from: UnitPart) {
        if let Some(&index) = self.latest.get(&from) {
            self.drop_burst(index);
        }
    }

    pub fn drop_if(&mut self, condition: impl Fn(&Burst) -> bool) {
        for index in 0..self.slots.len() {
            if condition(&self.slots[index]) {
                self.drop_burst(index as u32);
            }
        }
    }

    /// Drops the bursts that matter least until `budget` pieces are left, and returns the
    /// `unimportance` of the last one dropped.
    pub fn trim(&mut self, budget: u32, unimportance: impl Fn(&Burst) -> f32) -> Option<f32> {
        if self.piece_count <= budget {
            return None;
        }
        let is_kept =
            |&(burst, index): &(&Burst, u32)| burst.pieces > 0 && !self.is_dropped[index as usize];
        let kept = self.slots.iter().zip(0..).filter(is_kept);
        self.ranking.clear();
        self.ranking.extend(kept.map(|(burst, index)| (unimportance(burst).to_bits(), index)));
        loop {
            let (worst, index) = self.ranking.pop()?;
            self.drop_burst(index);
            if self.piece_count <= budget {
                return Some(f32::from_bits(worst));
            }
        }
    }

    /// Counts out one piece that was alive, of a burst that is not dropped.
    pub fn lose_piece(&mut self, index: u32) {
        let burst = &mut self.slots[index as usize];
        burst.pieces -= 1;
        self.piece_count -= 1;
        if burst.pieces == 0 {
            self.free(index);
        }
    }

    /// Takes the pieces of dropped bursts out of `pieces`, and hands them to `removed`.
    pub fn sweep(&mut self, pieces: &mut Pieces, removed: impl FnMut(LivePiece)) {
        if self.to_sweep == 0 {
            return;
        }
        let count = std::mem::take(&mut self.to_sweep) as usize;
        pieces.sweep(&self.is_dropped).take(count).for_each(removed);
        for index in 0..self.slots.len() {
            if std::mem::take(&mut self.is_dropped[index]) {
                self.free(index as u32);
            }
        }
    }

    fn drop_burst(&mut self, index: u32) {
        let burst = &mut self.slots[index as usize];
        if burst.pieces == 0 || self.is_dropped[index as usize] {
            return;
        }
        self.piece_count -= burst.pieces;
        if burst.throw.take().is_some() {
            self.free(index);
        } else {
            self.is_dropped[index as usize] = true;
            self.to_sweep += burst.pieces;
        }
    }

    fn free(&mut self, index: u32) {
        self.slots[index as usize].pieces = 0;
        let from = self.slots[index as usize].from;
        if self.latest.get(&from) == Some(&index) {
            self.latest.remove(&from);
        }
        self.unused.push(index);
    }
}

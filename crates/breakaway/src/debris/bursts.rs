//! The breaks that have pieces in the pool, or wait to. They come and go whole: half a prop's
//! pieces would look wrong.

use std::collections::BinaryHeap;

use glam::Vec3A;
use rustc_hash::FxHashMap;

use super::launch::Throw;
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
    /// Whether its pieces are to go at the next sweep.
    pub is_dropped: bool,
}

#[derive(Debug, Default)]
pub(super) struct Bursts {
    pub slots: Vec<Burst>,
    unused: Vec<u32>,
    /// Each unit's latest burst, which is the one that a rollback takes back.
    latest: FxHashMap<UnitPart, u32>,
    /// Room to rank in. Unimportance is not negative, so its bits sort as it does.
    ranking: BinaryHeap<(u32, u32)>,
    /// The pieces of all bursts that are not dropped.
    piece_count: u32,
    /// Whether a dropped burst may still have pieces alive.
    pub needs_sweep: bool,
}

impl Bursts {
    pub fn with_capacity(bursts: usize) -> Self {
        Self {
            slots: Vec::with_capacity(bursts),
            unused: Vec::with_capacity(bursts),
            // A table that is at most half full never grows, however often keys come and go.
            latest: FxHashMap::with_capacity_and_hasher(2 * bursts + 2, Default::default()),
            ranking: BinaryHeap::with_capacity(bursts),
            piece_count: 0,
            needs_sweep: false,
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
        let kept =
            self.slots.iter().zip(0..).filter(|(burst, _)| burst.pieces > 0 && !burst.is_dropped);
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

    /// Counts out one piece that was alive.
    pub fn lose_piece(&mut self, index: u32) {
        let burst = &mut self.slots[index as usize];
        burst.pieces -= 1;
        self.piece_count -= u32::from(!burst.is_dropped);
        if burst.pieces == 0 {
            self.free(index);
        }
    }

    fn drop_burst(&mut self, index: u32) {
        let burst = &mut self.slots[index as usize];
        if burst.pieces == 0 || std::mem::replace(&mut burst.is_dropped, true) {
            return;
        }
        self.piece_count -= burst.pieces;
        if burst.throw.take().is_some() {
            burst.pieces = 0;
            self.free(index);
        } else {
            self.needs_sweep = true;
        }
    }

    fn free(&mut self, index: u32) {
        let from = self.slots[index as usize].from;
        if self.latest.get(&from) == Some(&index) {
            self.latest.remove(&from);
        }
        self.unused.push(index);
    }
}

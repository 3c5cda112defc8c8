//! What the host draws: the placements of the live pieces, sorted by mesh.

use rustc_hash::FxHashMap;

use super::motion::{Spot, place_all};
use super::pieces::Pieces;
use crate::ids::{MeshId, SetId};
use crate::space::Placement;

/// Every live copy of one piece of one definition, from [`World::debris`](crate::World::debris).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebrisBatch<'w> {
    /// The set that they came from.
    pub set: SetId,
    /// The index of their definition in that set.
    pub definition: u32,
    /// The index of the piece in that definition.
    pub piece: u32,
    /// The piece's mesh.
    pub mesh: MeshId,
    /// Where to draw the mesh, in the world and not in the set's frame. Never empty.
    pub placements: &'w [Placement],
    /// For each placement, the unit that it came from. The order changes as pieces go, so follow a
    /// piece from frame to frame by this.
    pub units: &'w [u32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BatchKey {
    pub set: SetId,
    pub definition: u32,
    pub piece: u32,
    pub mesh: MeshId,
}

#[derive(Debug)]
struct Entry {
    key: BatchKey,
    count: u32,
    /// Where its placements end, or while they are being written, where the next one goes.
    end: u32,
}

#[derive(Debug, Default)]
pub(super) struct Batches {
    entries: Vec<Entry>,
    unused: Vec<u32>,
    index_of: FxHashMap<BatchKey, u32>,
    placements: Vec<Placement>,
    units: Vec<u32>,
}

impl Batches {
    pub fn with_capacity(pieces: usize) -> Self {
        Self {
            entries: Vec::with_capacity(pieces),
            unused: Vec::with_capacity(pieces),
            // A table that is at most half full never grows, however often keys come and go.
            index_of: FxHashMap::with_capacity_and_hasher(2 * pieces + 2, Default::default()),
            placements: Vec::with_capacity(pieces),
            units: Vec::with_capacity(pieces),
        }
    }

    /// Counts a piece in, and returns its batch.
    pub fn join(&mut self, key: BatchKey) -> u32 {
        let index = *self.index_of.entry(key).or_insert_with(|| {
            self.unused.pop().unwrap_or_else(|| {
                self.entries.push(Entry { key, count: 0, end: 0 });
                self.entries.len() as u32 - 1
            })
        });
        let entry = &mut self.entries[index as usize];
        entry.key = key;
        entry.count += 1;
        index
    }

    pub fn leave(&mut self, batch: u32) {
        let entry = &mut self.entries[batch as usize];
        entry.count -= 1;
        if entry.count == 0 {
            self.index_of.remove(&entry.key);
            self.unused.push(batch);
        }
    }

    /// Places every piece that has joined, by one counting sort.
    pub fn write(&mut self, pieces: &Pieces, now: f64, shrink_rate: f32) {
        let count = pieces.moving().len() + pieces.lying().len();
        if count == 0 {
            self.entries.clear();
            self.unused.clear();
        }
        let mut start = 0;
        for entry in &mut self.entries {
            entry.end = start;
            start += entry.count;
        }
        self.placements.resize(count, Placement::IDENTITY);
        self.units.resize(count, 0);
        let (entries, placements, units) =
            (&mut self.entries[..], &mut self.placements[..count], &mut self.units[..count]);
        let mut put = |spot: Spot| {
            let end = &mut entries[spot.batch as usize].end;
            let next = std::mem::replace(end, *end + 1) as usize;
            (placements[next], units[next]) = (spot.placement, spot.unit);
        };
        pieces.lying().iter().copied().for_each(&mut put);
        place_all(pieces.moving(), now, shrink_rate, put);
    }

    pub fn iter(&self) -> impl Iterator<Item = DebrisBatch<'_>> + Clone {
        self.entries.iter().filter(|entry| entry.count > 0).map(|entry| {
            let BatchKey { set, definition, piece, mesh } = entry.key;
            let range = (entry.end - entry.count) as usize..entry.end as usize;
            DebrisBatch {
                set,
                definition,
                piece,
                mesh,
                placements: &self.placements[range.clone()],
                units: &self.units[range],
            }
        })
    }
}

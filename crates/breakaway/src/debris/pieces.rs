//! The live pieces, in two groups: most lie still for most of their lives, and need no sums.

use glam::Vec3A;

use super::flight::Flight;
use super::ground::Ground;
use super::motion::{Motion, Spot};

pub(super) struct LivePiece {
    pub motion: Motion,
    pub flight: Flight,
    pub burst: u32,
}

/// Lists with an entry for each piece, kept apart because a frame reads only some of them.
#[derive(Debug, Default)]
struct Group {
    motions: Vec<Motion>,
    flights: Vec<Flight>,
    bursts: Vec<u32>,
    /// When it needs another look, in the world's seconds.
    due: Vec<f64>,
}

impl Group {
    fn with_capacity(pieces: usize) -> Self {
        Self {
            motions: Vec::with_capacity(pieces),
            flights: Vec::with_capacity(pieces),
            bursts: Vec::with_capacity(pieces),
            due: Vec::with_capacity(pieces),
        }
    }

    fn push(&mut self, piece: LivePiece, due: f64) {
        self.motions.push(piece.motion);
        self.flights.push(piece.flight);
        self.bursts.push(piece.burst);
        self.due.push(due);
    }

    fn swap_remove(&mut self, index: usize) -> LivePiece {
        self.due.swap_remove(index);
        LivePiece {
            motion: self.motions.swap_remove(index),
            flight: self.flights.swap_remove(index),
            burst: self.bursts.swap_remove(index),
        }
    }
}

/// The last entry before `end` that is wanted, which `end` then becomes. Going backwards, the piece
/// that takes a removed one's place has had its turn.
#[inline]
fn next_back<T: Copy>(list: &[T], end: &mut usize, is_wanted: impl Fn(T) -> bool) -> Option<usize> {
    let is_wanted = |&entry: &T| is_wanted(entry);
    // Testing eight at once has no branch, and most hold nothing.
    while let Some(block) = list[..*end].last_chunk::<8>()
        && !block.iter().fold(false, |any, entry| any | is_wanted(entry))
    {
        *end -= block.len();
    }
    *end = list[..*end].iter().rposition(is_wanted)?;
    Some(*end)
}

#[derive(Debug, Default)]
pub(super) struct Pieces {
    /// Those that fly, slide or shrink. Each is due when its leg ends.
    moving: Group,
    /// Each is due when it begins to shrink.
    lying: Group,
    /// Where the lying ones are drawn.
    spots: Vec<Spot>,
}

impl Pieces {
    pub fn with_capacity(pieces: usize) -> Self {
        Self {
            moving: Group::with_capacity(pieces),
            lying: Group::with_capacity(pieces),
            spots: Vec::with_capacity(pieces),
        }
    }

    pub fn capacity(&self) -> usize {
        self.spots.capacity()
    }

    pub fn moving(&self) -> &[Motion] {
        &self.moving.motions
    }

    pub fn lying(&self) -> &[Spot] {
        &self.spots
    }

    pub fn launch(&mut self, piece: LivePiece, born: f64) {
        self.moving.push(piece, born);
    }

    pub fn shift(&mut self, offset: Vec3A) {
        self.wake_all();
        self.moving.motions.iter_mut().for_each(|motion| motion.leg.position += offset);
        self.moving.flights.iter_mut().for_each(|flight| flight.ground += offset.y);
    }

    /// Forgets where the lying pieces are drawn and until when. The next advance works it out anew.
    pub fn wake_all(&mut self) {
        (0..self.spots.len()).rev().for_each(|index| self.wake(index));
    }

    fn wake(&mut self, index: usize) {
        let piece = self.take_lying(index);
        let since = piece.motion.leg.start;
        self.moving.push(piece, since);
    }

    fn take_lying(&mut self, index: usize) -> LivePiece {
        self.spots.swap_remove(index);
        self.lying.swap_remove(index)
    }

    /// Takes each piece on to the leg that it is in at `now`, or hands it to `expired`.
    pub fn advance(
        &mut self,
        now: f64,
        (gravity, shrink_time): (f32, f32),
        ground: &mut Ground,
        mut expired: impl FnMut(LivePiece),
    ) {
        let mut end = self.spots.len();
        while let Some(index) = next_back(&self.lying.due, &mut end, |due| due <= now) {
            self.wake(index);
        }
        let mut end = self.moving.due.len();
        while let Some(index) = next_back(&self.moving.due, &mut end, |due| due <= now) {
            let Group { motions, flights, due, .. } = &mut self.moving;
            let (motion, leg_end) = (&mut motions[index], &mut due[index]);
            if motion.expires <= now {
                expired(self.moving.swap_remove(index));
                continue;
            }
            while *leg_end <= now {
                *leg_end += f64::from(flights[index].next_leg(motion, *leg_end, gravity, ground));
            }
            let shrinks_at = motion.expires - f64::from(shrink_time);
            if leg_end.is_infinite() && now < shrinks_at {
                self.spots.push(motion.spot_at_rest());
                self.lying.push(self.moving.swap_remove(index), shrinks_at);
            } else {
                *leg_end = leg_end.min(motion.expires);
            }
        }
    }

    /// Takes out the next piece whose burst is dropped, for as long as it is polled.
    pub fn sweep<'a>(&'a mut self, is_dropped: &'a [bool]) -> impl Iterator<Item = LivePiece> {
        let (mut lying, mut moving) = (self.spots.len(), self.moving.due.len());
        let is_dropped = |burst: u32| is_dropped[burst as usize];
        std::iter::from_fn(move || match next_back(&self.lying.bursts, &mut lying, is_dropped) {
            Some(index) => Some(self.take_lying(index)),
            None => next_back(&self.moving.bursts, &mut moving, is_dropped)
                .map(|index| self.moving.swap_remove(index)),
        })
    }
}

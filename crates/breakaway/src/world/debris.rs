//! Debris, as the host sees it.

use glam::Vec3A;

use super::state::World;
use crate::debris::DebrisBatch;
use crate::error::{Error, require};
use crate::space::is_in_range;

impl World {
    /// The debris to draw now, as a batch for each piece mesh that has live copies. Draw all of it
    /// anew each frame: what is not in it is gone. It allocates nothing.
    ///
    /// Pieces move with [`update`](Self::update), so call that for every drawn frame. A break since
    /// then is here already, with its pieces still in the shape of the unit.
    pub fn debris(&mut self) -> impl Iterator<Item = DebrisBatch<'_>> + Clone {
        self.store.debris.batches()
    }

    /// Says where this peer's cameras are, so that the debris budget goes to what is near them. With
    /// none, as at first, only age counts.
    ///
    /// # Errors
    /// A position with NaN.
    pub fn set_viewers(&mut self, positions: &[[f32; 3]]) -> Result<(), Error> {
        require(
            positions.iter().copied().all(is_in_range),
            "positions",
            "within 8,000 km of the origin",
        )?;
        self.store.debris.set_viewers(positions.iter().copied().map(Vec3A::from));
        Ok(())
    }
}

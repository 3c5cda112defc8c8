//! Asks the host for the ground, within a budget.

use glam::Vec3A;

use crate::limits::MAX_COORDINATE;
use crate::space::is_in_range;

/// The question is put from this far above a piece, in metres, in case the ground has risen past
/// it. Much more would find the top of a bridge that the piece is under.
const HEADROOM: f32 = 1.5;

pub(super) struct Ground<'a> {
    pub ask_host: &'a mut dyn FnMut([f32; 3]) -> Option<f32>,
    pub queries_left: u32,
}

impl Ground<'_> {
    /// The height of the ground at a piece's position: `assumed` if the host has no answer, and
    /// none if it may not be asked again in this update.
    pub fn height(&mut self, position: Vec3A, assumed: f32) -> Option<f32> {
        self.queries_left = self.queries_left.checked_sub(1)?;
        let from = [position.x, position.y.max(assumed) + HEADROOM, position.z];
        let answer = if is_in_range(from) { (self.ask_host)(from) } else { None };
        Some(answer.filter(|height| height.abs() <= MAX_COORDINATE).unwrap_or(assumed))
    }
}

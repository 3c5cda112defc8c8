//! Debris: pieces for the eye, which touch nothing and are never replicated.
//!
//! A played break becomes a *burst* in the [`DebrisPool`], which waits there until the pool knows
//! whether the budget has room for it. Then each of its pieces is launched. A piece moves in
//! *legs*, each a formula of time, so its path does not depend on the frame rate and a frame costs
//! one evaluation, or none while it lies still. Only the start of a leg asks the host anything.

mod batches;
mod bursts;
mod flight;
mod ground;
mod launch;
mod motion;
mod pieces;
mod pool;
mod settings;

pub use batches::DebrisBatch;
pub(crate) use launch::Throw;
pub(crate) use pool::DebrisPool;
pub use settings::DebrisSettings;

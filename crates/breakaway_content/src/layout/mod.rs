//! Lays units out from code: at points, in a row, or as a fence.
//!
//! Each function appends to a list of units and returns the indices that it added. On an error it
//! adds nothing. The same input gives the same bits on every machine.
//!
//! ```
//! use breakaway::Definition;
//! use breakaway_content::layout::{self, Fence, Polyline};
//!
//! let definitions = [
//!     Definition::plain_box("post", [0.1, 1.2, 0.1]),
//!     Definition::plain_box("panel", [2.0, 1.0, 0.05]).needing_support(),
//! ];
//! let paddock = Polyline::closed([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 3.0]]);
//!
//! let mut units = Vec::new();
//! layout::fence(&mut units, &definitions, &Fence::new(1, 2.0).with_post(0), &paddock)?;
//! assert_eq!(units.len(), 14);
//! assert_eq!(units[0].linked_units, [1, 13]);
//! # Ok::<(), layout::LayoutError>(())
//! ```

mod error;
mod fence;
mod polyline;
mod row;

pub use error::LayoutError;
pub use fence::{Fence, fence};
pub use polyline::Polyline;
pub use row::{points, row};

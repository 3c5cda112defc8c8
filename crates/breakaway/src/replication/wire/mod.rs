//! The bytes of both directions. Reading checks a whole datagram before any of it is acted on.

mod bits;
pub(crate) mod downstream;
mod framing;
pub(crate) mod raise;
pub(crate) mod runs;
pub(crate) mod upstream;

pub(crate) use bits::BitWriter;
pub use framing::PROTOCOL_VERSION;
pub(crate) use framing::{Stamp, WINDOW, name_hash};

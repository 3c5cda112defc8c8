//! The most that the loader takes. Going past one is an error that names it.

/// Units from one fence or row. At 2 m a panel, that is a thousand kilometres with posts.
pub const MAX_UNITS_PER_LINE: u32 = 1_000_000;

//! How long a piece of work takes.
//!
//! On Unix that is the thread's processor time, page faults included, so that other programs on
//! the machine are not billed to whichever side takes longer. Elsewhere that clock is too coarse.

#[cfg(not(unix))]
use std::time::Instant as Clock;

#[cfg(unix)]
use cpu_time::ThreadTime as Clock;

/// Runs `work`, and gives its result and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Clock::now();
    let result = std::hint::black_box(work());
    (result, start.elapsed().as_secs_f64())
}

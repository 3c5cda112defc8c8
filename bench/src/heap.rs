//! What something asks of the heap.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

// It passes `realloc` on, so a peer's growing vectors are not copied for the sake of counting.
#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Runs `build`, and gives its result and the bytes that it allocated and did not free.
pub fn weighed<T>(build: impl FnOnce() -> T) -> (T, f64) {
    let region = Region::new(HEAP);
    let result = build();
    let change = region.change();
    (result, change.bytes_allocated as f64 - change.bytes_deallocated as f64)
}

/// Runs `work`, and gives its result and how often it asked for memory.
pub fn counted<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let region = Region::new(HEAP);
    let result = work();
    let change = region.change();
    (result, change.allocations + change.reallocations)
}

//! Saves.

use std::ffi::c_char;

use super::event::{BkDifference, difference_out};
use super::state::BkWorld;
use crate::boundary::*;

/// One of the `BK_SAVED_SET_` constants: what became of one set of a save.
pub type BkSavedSetStatus = u32;
/// It has the saved state now.
pub const BK_SAVED_SET_LOADED: BkSavedSetStatus = 1;
/// It has changed since the save, and keeps the state that it had.
pub const BK_SAVED_SET_SKIPPED: BkSavedSetStatus = 2;
/// It is not laid out here yet, and takes its state when it is.
pub const BK_SAVED_SET_DEFERRED: BkSavedSetStatus = 3;

/// One set of a save that was loaded. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkSavedSet {
    /// The set's name.
    pub name: *const c_char,
    /// If it was skipped, what has changed, in English; otherwise null.
    pub message: *const c_char,
    /// What became of it.
    pub status: BkSavedSetStatus,
    /// If it was skipped, the part that has changed.
    pub difference: BkDifference,
}

// SAFETY: only numbers and raw pointers.
unsafe impl Plain for BkSavedSet {}

/// The authority's state as versioned bytes: every set's levels, generation and respawn timers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_save_on_authority(
    world: *const BkWorld,
    save: *mut u8,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    inspect(world, error, |w| {
        list(save, capacity, count, "save")?.fill_bytes(&w.core.save_on_authority()?)
    })
}

/// Goes back to a save, in silence here and on every client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_load_on_authority(
    world: *mut BkWorld,
    save: *const u8,
    length: usize,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        w.load_report = Some(w.core.load_on_authority(bytes(save, length, "save")?)?);
        w.load_report_texts.recycle();
        Ok(())
    })
}

/// Lists what became of each set of the save loaded last. The strings last until the next load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_load_report(
    world: *mut BkWorld,
    sets: *mut BkSavedSet,
    set_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        let mut sets = sized_list(sets, set_size, capacity, count, "sets")?;
        if let Some(report) = &w.load_report {
            let loaded = report.loaded.iter().map(|name| (name, BK_SAVED_SET_LOADED, None));
            let skipped =
                report.skipped.iter().map(|(name, why)| (name, BK_SAVED_SET_SKIPPED, Some(why)));
            let deferred = report.deferred.iter().map(|name| (name, BK_SAVED_SET_DEFERRED, None));
            for (name, status, why) in loaded.chain(skipped).chain(deferred) {
                sets.push(BkSavedSet {
                    name: w.load_report_texts.text(name),
                    message: w
                        .load_report_texts
                        .optional_text(why.map(ToString::to_string).as_deref()),
                    status,
                    difference: why.map_or(0, difference_out),
                });
            }
        }
        sets.finish()
    })
}

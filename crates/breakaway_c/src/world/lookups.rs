//! From the engine's primitives to units.

use breakaway::{Primitive, PrimitiveItem, SetId};

use super::state::BkWorld;
use crate::boundary::*;
use crate::host::BkHost;
use crate::ids::{BK_NONE, BkBool, BkPrimitive, BkSetId, BkUnitPart, part_out};

pub(super) fn primitive_item(primitive: BkPrimitive, item: u32) -> PrimitiveItem {
    PrimitiveItem { primitive: Primitive(primitive), item }
}

/// Says that a primitive is a set's, and that its item 0 is `first_unit`. With one unit, every item
/// is that unit; with none, the primitive only belongs to the set. Batches need no binding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_bind_primitive(
    world: *mut BkWorld,
    set: BkSetId,
    primitive: BkPrimitive,
    first_unit: u32,
    unit_count: u32,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        let units = first_unit..first_unit.saturating_add(unit_count);
        Ok(w.core.bind_primitive(SetId::from_bits(set), Primitive(primitive), units)?)
    })
}

/// Forgets what a primitive stood for. `was_bound` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_unbind_primitive(
    world: *mut BkWorld,
    primitive: BkPrimitive,
    was_bound: *mut BkBool,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        optional_out(was_bound).put(w.core.unbind_primitive(Primitive(primitive)).into())
    })
}

/// The prop set that owns a primitive or the nearest of its parents, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_find_for_primitive(
    world: *mut BkWorld,
    primitive: BkPrimitive,
    host: *const BkHost,
    host_size: usize,
    set: *mut BkSetId,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        let (set, host) = (out(set, "set")?, w.host(host, host_size)?);
        set.put(w.core.find_for_primitive(Primitive(primitive), &host).map_or(0, SetId::to_bits))
    })
}

/// The unit of this set that an item stands for, or `BK_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_find_unit_for_primitive(
    world: *const BkWorld,
    set: BkSetId,
    primitive: BkPrimitive,
    item: u32,
    unit: *mut u32,
    error: *mut BkError,
) -> BkStatus {
    inspect(world, error, |w| {
        let found = w.core.find_unit_for_primitive(w.set(set)?, primitive_item(primitive, item));
        out(unit, "unit")?.put(found.unwrap_or(BK_NONE))
    })
}

/// The unit of this set on either side of an overlap that the engine reported, or `BK_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_find_unit_for_overlap(
    world: *const BkWorld,
    set: BkSetId,
    primitive: BkPrimitive,
    item: u32,
    other_primitive: BkPrimitive,
    other_item: u32,
    unit: *mut u32,
    error: *mut BkError,
) -> BkStatus {
    inspect(world, error, |w| {
        let sides = [primitive_item(primitive, item), primitive_item(other_primitive, other_item)];
        out(unit, "unit")?.put(w.core.find_unit_for_overlap(w.set(set)?, sides).unwrap_or(BK_NONE))
    })
}

/// The set and unit that an item stands for: by the host's `unit_part`, else by what the primitive
/// is bound to, else by the nearest parent that has either.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_world_find_units_for_primitive(
    world: *mut BkWorld,
    primitive: BkPrimitive,
    item: u32,
    host: *const BkHost,
    host_size: usize,
    part: *mut BkUnitPart,
    error: *mut BkError,
) -> BkStatus {
    change(world, error, |w| {
        let (part, host) = (out(part, "part")?, w.host(host, host_size)?);
        part.put(part_out(w.core.find_units_for_primitive(primitive_item(primitive, item), &host)))
    })
}

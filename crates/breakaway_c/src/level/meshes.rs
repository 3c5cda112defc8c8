//! A level's meshes, debris pieces included.

use super::loaded::BkLevel;
use crate::boundary::*;
use crate::ids::BK_NONE;
use crate::space::BkVec3;

/// The triangles of a mesh that share a material, in their prop's frame. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkMeshPart {
    /// Where each vertex is.
    pub positions: *const BkVec3,
    /// Each vertex's unit normal, or null.
    pub normals: *const BkVec3,
    /// Two numbers for each vertex, with V pointing down, or null.
    pub uvs: *const f32,
    /// Four numbers for each vertex, linear RGBA, or null.
    pub colors: *const f32,
    /// Three vertices for each triangle, in the winding of the level's axes.
    pub indices: *const u32,
    /// How many vertices there are.
    pub vertex_count: u32,
    /// How many `indices` there are.
    pub index_count: u32,
    /// An index among the level's materials, or `BK_NONE` for the engine's default.
    pub material: u32,
    /// Not used.
    pub padding: u32,
}

// SAFETY: only numbers and raw pointers.
unsafe impl Plain for BkMeshPart {}

/// Lists the parts of a mesh that a definition, a stage or a piece of this level names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_level_mesh_parts(
    level: *const BkLevel,
    mesh: u32,
    parts: *mut BkMeshPart,
    part_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    inspect(level, error, |loaded| {
        let mesh = Failure::check_index("mesh", mesh, loaded.level.meshes.len())?;
        let found = loaded.level.meshes[mesh].parts.iter().zip(&loaded.geometry[mesh]);
        sized_list(parts, part_size, capacity, count, "parts")?.fill(found.map(
            |(part, geometry)| BkMeshPart {
                positions: Keep::first(&geometry.positions),
                normals: Keep::first(&geometry.normals),
                uvs: Keep::first(part.uvs.as_flattened()),
                colors: Keep::first(part.colors.as_flattened()),
                indices: Keep::first(&geometry.indices),
                vertex_count: geometry.positions.len() as u32,
                index_count: geometry.indices.len() as u32,
                material: part.material.unwrap_or(BK_NONE),
                padding: 0,
            },
        ))
    })
}

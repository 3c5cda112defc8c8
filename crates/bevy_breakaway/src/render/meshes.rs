//! A level's triangles as Bevy's.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use breakaway_content::MeshPart;

/// One part of a level's mesh as a Bevy mesh, such as for scenery that was made the same way.
/// Missing normals are made flat.
///
/// It is `None` if the part has no triangles, or if its indices or attributes do not fit its positions.
pub fn to_bevy_mesh(part: &MeshPart) -> Option<Mesh> {
    let count = part.positions.len();
    let attributes_fit = [part.normals.len(), part.uvs.len(), part.colors.len()]
        .iter()
        .all(|&len| len == 0 || len == count);
    let indices_fit = part.indices.len().is_multiple_of(3)
        && part.indices.iter().all(|&index| (index as usize) < count);
    if part.indices.is_empty() || !attributes_fit || !indices_fit {
        return None;
    }
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, part.positions.clone())
        .with_inserted_indices(Indices::U32(part.indices.clone()));
    if !part.uvs.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, part.uvs.clone());
    }
    if !part.colors.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, part.colors.clone());
    }
    if part.normals.is_empty() {
        mesh.duplicate_vertices();
        mesh.compute_flat_normals();
        mesh.insert_indices(Indices::U32((0..part.indices.len() as u32).collect()));
    } else {
        mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, part.normals.clone());
    }
    Some(mesh)
}

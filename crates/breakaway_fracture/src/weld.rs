//! From a caller's mesh to triangles that share points.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::loops::open_edges;
use crate::mesh::{Mesh, MeshPart};
use crate::outcome::FractureError;
use crate::pool::{Look, Pool, Surface, Triangle};
use crate::shell::Bounds;

/// The widest crack that is closed, as a share of the mesh's diagonal: an exporter's rounding.
const CRACK_WIDTH: f64 = 1e-5;

/// The mesh's triangles, less those that collapse or repeat another.
pub(crate) fn weld(mesh: &Mesh, pool: &mut Pool) -> Result<Vec<Triangle>, FractureError> {
    let mut triangles = Vec::with_capacity(mesh.triangle_count());
    let mut point_at = FxHashMap::default();
    for (index, part) in mesh.parts.iter().enumerate() {
        validate(part, index)?;
        let first_look = pool.looks.len() as u32;
        pool.looks.extend((0..part.positions.len()).map(|vertex| Look {
            normal: part.normals.get(vertex).map_or(Vec3::ZERO, |&n| n.into()),
            uv: part.uvs.get(vertex).map_or(Vec2::ZERO, |&uv| uv.into()),
            color: part.colors.get(vertex).map_or(Vec4::ONE, |&c| c.into()),
        }));
        for vertices in part.indices.as_chunks::<3>().0 {
            let points = vertices.map(|vertex| {
                // Adding zero makes -0 and 0 the same bits.
                let position = part.positions[vertex as usize].map(|c| c + 0.0);
                *point_at
                    .entry(position.map(f32::to_bits))
                    .or_insert_with(|| pool.add_point(position.map(f64::from).into()))
            });
            let looks = vertices.map(|vertex| first_look + vertex);
            triangles.push(Triangle { points, looks, surface: Surface::Part(index as u32) });
        }
    }
    close_cracks(pool, &mut triangles);
    // A triangle with no area but three different points stays: it holds its neighbours together.
    let mut seen = FxHashSet::default();
    triangles
        .retain(|t| t.edges().iter().all(|[a, b]| a != b) && seen.insert((t.cycle(), t.surface)));
    Ok(triangles)
}

fn validate(mesh_part: &MeshPart, part: usize) -> Result<(), FractureError> {
    let MeshPart { normals, uvs, colors, indices, .. } = mesh_part;
    let positions = mesh_part.positions.len();
    for (attribute, count) in
        [("normals", normals.len()), ("uvs", uvs.len()), ("colors", colors.len())]
    {
        if count != 0 && count != positions {
            return Err(FractureError::AttributeCount { part, attribute, count, positions });
        }
    }
    if indices.len() % 3 != 0 {
        return Err(FractureError::IndexCount { part, count: indices.len() });
    }
    indices.iter().try_for_each(|&index| match mesh_part.positions.get(index as usize) {
        None => Err(FractureError::IndexOutOfRange { part, index, positions }),
        Some(position) if !Vec3::from(*position).is_finite() => {
            Err(FractureError::NotFinite { part, index })
        }
        Some(_) => Ok(()),
    })
}

/// Joins points on open edges that all but coincide. Others stay apart, however fine the detail.
fn close_cracks(pool: &Pool, triangles: &mut [Triangle]) {
    let width = Bounds::around(pool.points.iter().copied()).diagonal() * CRACK_WIDTH;
    let mut open: Vec<u32> = open_edges(triangles).into_iter().flatten().collect();
    open.sort_unstable();
    open.dedup();
    let mut joined: Vec<u32> = (0..pool.points.len() as u32).collect();
    let mut kept_in: FxHashMap<[i64; 3], Vec<u32>> = FxHashMap::default();
    let cell_of = |position: DVec3| {
        ((position - pool.point(0)) / (2.0 * width)).floor().to_array().map(|c| c as i64)
    };
    for point in open {
        let position = pool.point(point);
        // Cells are two widths wide, so all that is near lies in two by two by two of them.
        let [x, y, z] = cell_of(position - width);
        let cells = (0..8).map(|i| [x + (i & 1), y + (i >> 1 & 1), z + (i >> 2)]);
        let mut near = cells.filter_map(|cell| kept_in.get(&cell)).flatten();
        match near.find(|&&other| pool.point(other).distance(position) <= width) {
            Some(&other) => joined[point as usize] = other,
            None => kept_in.entry(cell_of(position)).or_default().push(point),
        }
    }
    for triangle in triangles {
        triangle.points = triangle.points.map(|point| joined[point as usize]);
    }
}

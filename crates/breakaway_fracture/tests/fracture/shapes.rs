//! Meshes to cut.

use std::f32::consts::TAU;

use breakaway_fracture::{Mesh, MeshPart};

pub fn cube() -> Mesh {
    Mesh::cuboid([0.0; 3], [1.0; 3], Some(0))
}

pub fn boxes(corners: impl IntoIterator<Item = ([f32; 3], [f32; 3])>) -> Mesh {
    joined(corners.into_iter().map(|(min, max)| Mesh::cuboid(min, max, Some(0))))
}

pub fn joined(meshes: impl IntoIterator<Item = Mesh>) -> Mesh {
    Mesh::new(meshes.into_iter().flat_map(|mesh| mesh.parts).collect())
}

pub fn inside_out(mut mesh: Mesh) -> Mesh {
    for part in &mut mesh.parts {
        part.indices.reverse();
        part.normals.iter_mut().flatten().for_each(|c| *c = -*c);
    }
    mesh
}

pub fn moved(mut mesh: Mesh, to: impl Fn([f32; 3]) -> [f32; 3]) -> Mesh {
    mesh.parts.iter_mut().flat_map(|part| &mut part.positions).for_each(|p| *p = to(*p));
    mesh
}

/// A surface over two angles. Its seams meet only as nearly as `sin` and `cos` make them.
fn grid(columns: u32, rows: u32, at: impl Fn(f32, f32) -> [f32; 3]) -> Mesh {
    let mut part = MeshPart::default().with_material(Some(0));
    for row in 0..=rows {
        for column in 0..=columns {
            part.positions
                .push(at(column as f32 / columns as f32 * TAU, row as f32 / rows as f32 * TAU));
            if row < rows && column < columns {
                let (here, above) =
                    (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
                part.indices.extend([here, above, here + 1, here + 1, above, above + 1]);
            }
        }
    }
    Mesh::new(vec![part])
}

/// A ring about Y. With a tube wider than the ring, it passes through itself.
pub fn torus(ring: f32, tube: f32) -> Mesh {
    grid(24, 12, |around, through| {
        let radius = ring + tube * through.cos();
        [radius * around.cos(), tube * through.sin(), radius * around.sin()]
    })
}

/// A ball with deep dents.
pub fn lumpy_ball() -> Mesh {
    grid(30, 16, |around, up| {
        let (across, height) = (up * 0.5).sin_cos();
        let radius = 1.0 + 0.6 * across * (5.0 * around).sin() * (2.0 * up).sin();
        [radius * across * around.cos(), -radius * height, radius * across * around.sin()]
    })
}

pub fn hollow_cube() -> Mesh {
    joined([cube(), inside_out(Mesh::cuboid([0.1; 3], [0.9; 3], Some(0)))])
}

/// Nine upright bars through two rails.
pub fn fence() -> Mesh {
    let bars = (0..9).map(|i| i as f32 * 0.4).map(|x| ([x, 0.0, -0.03], [x + 0.06, 2.0, 0.03]));
    boxes(bars.chain([0.3, 1.2].map(|y| ([-0.1, y, -0.05], [3.4, y + 0.1, 0.05]))))
}

/// Cubes that share whole faces, edges and corners.
pub fn stack() -> Mesh {
    let cells =
        [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [2.0, 1.0, 0.0], [3.0, 2.0, 1.0]];
    boxes(cells.map(|min: [f32; 3]| (min, min.map(|c| c + 1.0))))
}

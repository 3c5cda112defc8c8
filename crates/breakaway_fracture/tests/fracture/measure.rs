//! Measures of meshes that share no code with the library.

use std::collections::HashMap;

use breakaway_fracture::{Fracture, FractureSettings, Mesh, MeshPart, Pattern, fracture};
use glam::{DVec3, Vec3};

pub const INSIDE: Option<u32> = Some(99);

pub fn cut(mesh: &Mesh, pieces: u32, seed: u64) -> Fracture {
    let pattern = [Pattern::Chunks, Pattern::Splinters][seed as usize % 2];
    let settings = FractureSettings::new(pieces)
        .with_seed(seed)
        .with_pattern(pattern)
        .with_inside_material(INSIDE);
    fracture(mesh, &settings).unwrap()
}

pub fn triangles(part: &MeshPart) -> impl Iterator<Item = [DVec3; 3]> {
    let corners = part.indices.as_chunks::<3>().0.iter();
    corners.map(|t| t.map(|i| Vec3::from(part.positions[i as usize]).as_dvec3()))
}

pub fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) * 0.5
}

pub fn volume(mesh: &Mesh) -> f64 {
    mesh.parts.iter().flat_map(triangles).map(|t| facing(t).dot(t[0]) / 3.0).sum()
}

pub fn area_of(meshes: &[Mesh], material: Option<u32>) -> f64 {
    let parts = meshes.iter().flat_map(|mesh| &mesh.parts).filter(|part| part.material == material);
    parts.flat_map(triangles).map(|t| facing(t).length()).sum()
}

/// With vertices merged by position to eight decimals, each edge is used once in each direction.
pub fn is_closed(mesh: &Mesh) -> bool {
    let mut uses = HashMap::new();
    for triangle in mesh.parts.iter().flat_map(triangles) {
        let [a, b, c] = triangle.map(|p| p.to_array().map(|c| (c * 1e8).round() as i64));
        for edge in [(a, b), (b, c), (c, a)] {
            *uses.entry(edge).or_insert(0) += 1;
        }
    }
    !uses.is_empty()
        && uses.iter().all(|(&(a, b), &count)| a != b && count == 1 && uses.contains_key(&(b, a)))
}

/// How many times the mesh wraps a point, from the solid angles of its triangles.
pub fn winding(mesh: &Mesh, point: DVec3) -> i32 {
    let angles = mesh.parts.iter().flat_map(triangles).map(|triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize());
        2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    (angles.sum::<f64>() / (4.0 * std::f64::consts::PI)).round() as i32
}

pub fn size(mesh: &Mesh) -> Vec3 {
    let (min, max) = mesh.bounds().unwrap();
    Vec3::from(max) - Vec3::from(min)
}

pub fn assert_near(found: f64, expected: f64, what: &str) {
    assert!((found - expected).abs() <= expected.abs() * 1e-3, "{what}: {found}, not {expected}");
}

/// The pieces are as many as asked for, closed, the right way out, and add up to `whole`.
pub fn assert_solid(broken: &Fracture, count: u32, whole: f64, what: &str) {
    assert_eq!(broken.pieces.len(), count as usize, "{what}");
    for (index, piece) in broken.pieces.iter().enumerate() {
        assert!(is_closed(piece), "{what}: piece {index} is open");
        assert!(volume(piece) > 0.0, "{what}: piece {index} is inside out");
    }
    assert_near(broken.pieces.iter().map(volume).sum(), whole, what);
}

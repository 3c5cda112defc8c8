//! The vertices that all pieces share while they are being cut.
//!
//! A vertex is split in two. Its *point* is where it is, and says which triangles are neighbours.
//! Its *look* is its normal, UV and colour, which differ across a seam. Neighbours are known by
//! point number and never by comparing coordinates, so rounding cannot open a piece.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

/// What is drawn on a triangle. The order is that of a piece's parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Surface {
    /// This part of the mesh.
    Part(u32),
    /// The inside material.
    Inside,
    /// Nothing: a patch that closes the surface but would cover something.
    Hidden,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub points: [u32; 3],
    pub looks: [u32; 3],
    pub surface: Surface,
}

impl Triangle {
    pub fn edges(&self) -> [[u32; 2]; 3] {
        let [a, b, c] = self.points;
        [[a, b], [b, c], [c, a]]
    }

    /// The same for the same three points in the same winding, whichever comes first.
    pub fn cycle(&self) -> [u32; 3] {
        let [a, b, c] = self.points;
        [a, b, c].min([b, c, a]).min([c, a, b])
    }

    pub fn reversed(mut self) -> Self {
        self.points.swap(1, 2);
        self.looks.swap(1, 2);
        self
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Look {
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
}

impl Look {
    /// Exact where the two agree, so that a flat colour stays flat.
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self {
            normal: self.normal + (other.normal - self.normal) * share,
            uv: self.uv + (other.uv - self.uv) * share,
            color: self.color + (other.color - self.color) * share,
        }
    }
}

#[derive(Default)]
pub(crate) struct Pool {
    pub points: Vec<DVec3>,
    pub looks: Vec<Look>,
    /// For a look, the one with the opposite normal.
    opposites: FxHashMap<u32, u32>,
}

impl Pool {
    pub fn point(&self, point: u32) -> DVec3 {
        self.points[point as usize]
    }

    pub fn corners(&self, triangle: &Triangle) -> [DVec3; 3] {
        let [a, b, c] = triangle.points;
        [self.point(a), self.point(b), self.point(c)]
    }

    /// The triangle's normal, as long as its area.
    pub fn area_vector(&self, triangle: &Triangle) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) * 0.5
    }

    pub fn area(&self, triangles: &[Triangle]) -> f64 {
        triangles.iter().map(|t| self.area_vector(t).length()).sum()
    }

    pub fn add_point(&mut self, position: DVec3) -> u32 {
        self.points.push(position);
        self.points.len() as u32 - 1
    }

    pub fn add_look(&mut self, look: Look) -> u32 {
        self.looks.push(look);
        self.looks.len() as u32 - 1
    }

    /// Flat triangles of the inside material. Their UVs are worked out at the end.
    pub fn inside_faces(&mut self, faces: &[[u32; 3]], normal: DVec3) -> Vec<Triangle> {
        let looks = [self.add_look(Look { normal: normal.as_vec3(), ..Look::default() }); 3];
        faces.iter().map(|&points| Triangle { points, looks, surface: Surface::Inside }).collect()
    }

    /// Makes a triangle face the other way, and its normals too unless they already did.
    pub fn turn(&mut self, triangle: &mut Triangle) {
        *triangle = triangle.reversed();
        let facing = self.area_vector(triangle);
        for index in &mut triangle.looks {
            let look = self.looks[*index as usize];
            if look.normal.as_dvec3().dot(facing) < 0.0 {
                *index = *self.opposites.entry(*index).or_insert_with(|| {
                    self.looks.push(Look { normal: -look.normal, ..look });
                    self.looks.len() as u32 - 1
                });
            }
        }
    }
}

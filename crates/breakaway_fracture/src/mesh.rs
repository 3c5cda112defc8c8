//! Triangle meshes as plain arrays, the way glTF and engines hold them.
//!
//! A [`Mesh`] is a list of [`MeshPart`]s, one for each material, all in the same space.

/// A triangle mesh made of parts that share one space.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The parts, usually one for each material.
    pub parts: Vec<MeshPart>,
}

/// Triangles that share a material.
///
/// `normals`, `uvs` and `colors` are each either empty or hold one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MeshPart {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// Each vertex's unit normal.
    pub normals: Vec<[f32; 3]>,
    /// Each vertex's texture coordinates.
    pub uvs: Vec<[f32; 2]>,
    /// Each vertex's colour, as linear RGBA.
    pub colors: Vec<[f32; 4]>,
    /// Three vertex indices for each triangle, anticlockwise seen from outside.
    pub indices: Vec<u32>,
    /// An index into the caller's own list of materials; `None` is the default material.
    pub material: Option<u32>,
}

impl MeshPart {
    /// A part with these triangles, the default material and no other attributes.
    pub fn new(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// The same part with a normal for each position.
    #[must_use]
    pub fn with_normals(self, normals: Vec<[f32; 3]>) -> Self {
        Self { normals, ..self }
    }

    /// The same part with texture coordinates for each position.
    #[must_use]
    pub fn with_uvs(self, uvs: Vec<[f32; 2]>) -> Self {
        Self { uvs, ..self }
    }

    /// The same part with a colour for each position.
    #[must_use]
    pub fn with_colors(self, colors: Vec<[f32; 4]>) -> Self {
        Self { colors, ..self }
    }

    /// The same part with this material.
    #[must_use]
    pub fn with_material(self, material: Option<u32>) -> Self {
        Self { material, ..self }
    }
}

impl Mesh {
    /// A mesh of these parts.
    pub fn new(parts: Vec<MeshPart>) -> Self {
        Self { parts }
    }

    /// A closed box from corner `min` to corner `max`, with flat normals and each face
    /// showing the whole texture.
    pub fn cuboid(
        min: impl Into<[f32; 3]>,
        max: impl Into<[f32; 3]>,
        material: Option<u32>,
    ) -> Self {
        let ends = [min.into(), max.into()];
        let mut part = MeshPart::default().with_material(material);
        for axis in 0..3 {
            for (end, sign) in [(0, -1.0), (1, 1.0)] {
                // Swapping the face's two axes turns it to look the other way.
                let (across, up) = ((axis + 2 - end) % 3, (axis + 1 + end) % 3);
                let first = part.positions.len() as u32;
                for [u, v] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
                    let (mut position, mut normal) = (ends[end], [0.0; 3]);
                    position[across] = ends[u][across];
                    position[up] = ends[v][up];
                    normal[axis] = sign;
                    part.positions.push(position);
                    part.normals.push(normal);
                    part.uvs.push([u as f32, 1.0 - v as f32]);
                }
                part.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
            }
        }
        Self::new(vec![part])
    }

    /// The lowest and highest corner of the box around every position, or `None` if there is none.
    pub fn bounds(&self) -> Option<([f32; 3], [f32; 3])> {
        let mut positions = self.parts.iter().flat_map(|part| &part.positions);
        let first = *positions.next()?;
        Some(positions.fold((first, first), |(min, max), p| {
            (std::array::from_fn(|i| min[i].min(p[i])), std::array::from_fn(|i| max[i].max(p[i])))
        }))
    }

    /// How many triangles all parts hold together.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.indices.len() / 3).sum()
    }
}

//! Cuts real game meshes, open and overlapping ones included, into capped pieces.

mod mesh;

pub use mesh::{Mesh, MeshPart};

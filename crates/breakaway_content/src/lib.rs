//! Levels of breakable props: their definitions, meshes and layouts.

#![forbid(unsafe_code)]

pub mod layout;
mod level;
pub mod limits;
mod material;
mod place;
mod warning;

pub use breakaway_fracture::{Mesh, MeshPart};
pub use level::{Level, LevelSet, Route};
pub use material::{
    AlphaMode, Filter, Image, Material, MaterialSource, Sampler, Texture, TextureTransform, Wrap,
};
pub use place::Place;
pub use warning::{Warning, WarningKind};

//! A level's materials, textures and images, in glTF's terms.

use std::ffi::c_char;

use breakaway_content::{AlphaMode, Filter, Material, Texture, Wrap};

use super::loaded::BkLevel;
use crate::boundary::*;
use crate::ids::{BK_NONE, BkBool};

/// One of the `BK_ALPHA_` constants: what a material's alpha means.
pub type BkAlphaMode = u32;
/// Nothing.
pub const BK_ALPHA_OPAQUE: BkAlphaMode = 1;
/// What has less than `alpha_cutoff` is cut out.
pub const BK_ALPHA_MASK: BkAlphaMode = 2;
/// It blends with what is behind.
pub const BK_ALPHA_BLEND: BkAlphaMode = 3;

/// The look of a part of a mesh. Each factor multiplies its texture. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkMaterial {
    /// The artist's name for it, which may be empty.
    pub name: *const c_char,
    /// The glTF file that it came from, or null.
    pub source_file: *const c_char,
    /// Its index among that file's materials, or `BK_NONE`.
    pub source_index: u32,
    /// Linear red, green, blue and alpha.
    pub base_color: [f32; 4],
    /// Linear light given off. It may exceed 1.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Scales the X and Y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha_mode: BkAlphaMode,
    /// For `BK_ALPHA_MASK`, the least alpha that is drawn.
    pub alpha_cutoff: f32,
    /// Whether the backs of triangles are drawn.
    pub double_sided: BkBool,
    /// Whether it ignores light.
    pub unlit: BkBool,
}

/// One of the `BK_TEXTURE_` constants: what a material uses a texture for.
pub type BkTextureUse = u32;
/// In sRGB.
pub const BK_TEXTURE_BASE_COLOR: BkTextureUse = 1;
/// Linear: roughness in green, metal in blue.
pub const BK_TEXTURE_METALLIC_ROUGHNESS: BkTextureUse = 2;
/// Linear, in tangent space with green up. Meshes carry no tangents.
pub const BK_TEXTURE_NORMAL: BkTextureUse = 3;
/// Linear, in red.
pub const BK_TEXTURE_OCCLUSION: BkTextureUse = 4;
/// In sRGB.
pub const BK_TEXTURE_EMISSIVE: BkTextureUse = 5;

/// One of the `BK_FILTER_` constants: how a colour is taken from between texels.
pub type BkFilter = u32;
/// The nearest texel's.
pub const BK_FILTER_NEAREST: BkFilter = 1;
/// A blend.
pub const BK_FILTER_LINEAR: BkFilter = 2;

/// One of the `BK_WRAP_` constants: what lies past a texture's edge.
pub type BkWrap = u32;
/// The texture again.
pub const BK_WRAP_REPEAT: BkWrap = 1;
/// Its mirror image.
pub const BK_WRAP_MIRROR: BkWrap = 2;
/// The edge's colour.
pub const BK_WRAP_CLAMP: BkWrap = 3;

/// An image as a material uses it. UVs are first scaled, then turned, then moved. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkTexture {
    /// What it is for.
    pub used_for: BkTextureUse,
    /// An index among the level's images.
    pub image: u32,
    /// When seen from near.
    pub mag_filter: BkFilter,
    /// When seen from far.
    pub min_filter: BkFilter,
    /// Between mipmaps, or 0 if they are not used.
    pub mipmap_filter: BkFilter,
    /// Along U and V.
    pub wrap: [BkWrap; 2],
    /// In U and V.
    pub offset: [f32; 2],
    /// In radians, anticlockwise with V pointing down.
    pub rotation: f32,
    /// In U and V.
    pub scale: [f32; 2],
}

/// An image file's content, not decoded. It can grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct BkImage {
    /// Such as "image/png".
    pub mime_type: *const c_char,
    /// The encoded image.
    pub bytes: *const u8,
    /// How many `bytes` there are.
    pub byte_count: usize,
}

// SAFETY: only numbers and raw pointers.
unsafe impl Plain for BkMaterial {}
// SAFETY: only numbers.
unsafe impl Plain for BkTexture {}
// SAFETY: only numbers and raw pointers.
unsafe impl Plain for BkImage {}

fn material_out(material: &Material, keep: &mut Keep) -> BkMaterial {
    let (alpha_mode, alpha_cutoff) = match material.alpha_mode {
        AlphaMode::Opaque => (BK_ALPHA_OPAQUE, 0.0),
        AlphaMode::Mask(cutoff) => (BK_ALPHA_MASK, cutoff),
        AlphaMode::Blend => (BK_ALPHA_BLEND, 0.0),
    };
    let source = material.source.as_ref();
    BkMaterial {
        name: keep.text(&material.name),
        source_file: keep.optional_text(source.map(|s| s.file.to_string_lossy()).as_deref()),
        source_index: source.map_or(BK_NONE, |source| source.index),
        base_color: material.base_color,
        emissive: material.emissive,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        alpha_mode,
        alpha_cutoff,
        double_sided: material.double_sided.into(),
        unlit: material.unlit.into(),
    }
}

fn texture_out(used_for: BkTextureUse, texture: Texture) -> BkTexture {
    let filter = |filter| match filter {
        Filter::Nearest => BK_FILTER_NEAREST,
        Filter::Linear => BK_FILTER_LINEAR,
    };
    BkTexture {
        used_for,
        image: texture.image,
        mag_filter: filter(texture.sampler.mag_filter),
        min_filter: filter(texture.sampler.min_filter),
        mipmap_filter: texture.sampler.mipmap_filter.map_or(0, filter),
        wrap: texture.sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => BK_WRAP_REPEAT,
            Wrap::Mirror => BK_WRAP_MIRROR,
            Wrap::Clamp => BK_WRAP_CLAMP,
        }),
        offset: texture.transform.offset,
        rotation: texture.transform.rotation,
        scale: texture.transform.scale,
    }
}

/// Lists a level's materials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_level_materials(
    level: *const BkLevel,
    materials: *mut BkMaterial,
    material_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    inspect(level, error, |loaded| {
        let found = loaded
            .level
            .materials
            .iter()
            .map(|material| material_out(material, &mut loaded.texts()));
        sized_list(materials, material_size, capacity, count, "materials")?.fill(found)
    })
}

/// Lists the textures of one material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_level_textures(
    level: *const BkLevel,
    material: u32,
    textures: *mut BkTexture,
    texture_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    inspect(level, error, |loaded| {
        let materials = &loaded.level.materials;
        let material = &materials[Failure::check_index("material", material, materials.len())?];
        let uses = [
            (BK_TEXTURE_BASE_COLOR, material.base_color_texture),
            (BK_TEXTURE_METALLIC_ROUGHNESS, material.metallic_roughness_texture),
            (BK_TEXTURE_NORMAL, material.normal_texture),
            (BK_TEXTURE_OCCLUSION, material.occlusion_texture),
            (BK_TEXTURE_EMISSIVE, material.emissive_texture),
        ];
        let found = uses
            .into_iter()
            .filter_map(|(used_for, texture)| Some(texture_out(used_for, texture?)));
        sized_list(textures, texture_size, capacity, count, "textures")?.fill(found)
    })
}

/// Lists a level's images.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bk_level_images(
    level: *const BkLevel,
    images: *mut BkImage,
    image_size: usize,
    capacity: usize,
    count: *mut usize,
    error: *mut BkError,
) -> BkStatus {
    inspect(level, error, |loaded| {
        let found = loaded.level.images.iter().map(|image| BkImage {
            mime_type: loaded.texts().text(&image.mime_type),
            bytes: Keep::first(&image.bytes),
            byte_count: image.bytes.len(),
        });
        sized_list(images, image_size, capacity, count, "images")?.fill(found)
    })
}

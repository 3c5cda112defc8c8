//! Builds flat-shaded meshes with their colours in their vertices, so that one material draws all.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

/// The matt white material that vertex colours tint.
#[derive(Resource)]
pub struct Matt(pub Handle<StandardMaterial>);

impl FromWorld for Matt {
    fn from_world(world: &mut World) -> Self {
        Self(world.add_asset(StandardMaterial {
            perceptual_roughness: 1.0,
            reflectance: 0.0,
            ..default()
        }))
    }
}

/// A colour from `0xRRGGBB` in sRGB.
pub const fn rgb(color: u32) -> Color {
    let [_, red, green, blue] = color.to_be_bytes();
    Color::srgb_u8(red, green, blue)
}

#[derive(Default)]
pub struct Painter {
    positions: Vec<Vec3>,
    colors: Vec<[f32; 4]>,
}

impl Painter {
    pub fn corner(&mut self, position: Vec3, color: Color) {
        self.positions.push(position);
        self.colors.push(color.to_linear().to_f32_array());
    }

    /// A convex polygon whose corners run anticlockwise.
    pub fn polygon(&mut self, color: Color, corners: &[Vec3]) {
        for pair in corners[1..].windows(2) {
            for corner in [corners[0], pair[0], pair[1]] {
                self.corner(corner, color);
            }
        }
    }

    pub fn shape(&mut self, color: Color, shape: impl Into<Mesh>, place: Transform) {
        for triangle in shape.into().triangles().into_iter().flatten() {
            self.polygon(color, &triangle.vertices.map(|corner| place * corner));
        }
    }

    pub fn block(&mut self, color: Color, size: [f32; 3], center: [f32; 3]) {
        let place = Transform::from_translation(center.into());
        self.shape(color, Cuboid::from_size(size.into()), place);
    }

    /// A convex outline of `[forward, up]` points, anticlockwise, made `width` wide along X.
    pub fn profile(&mut self, color: Color, width: f32, outline: &[[f32; 2]]) {
        let side = |x: f32| -> Vec<_> {
            let corner = |&[forward, up]: &[f32; 2]| Vec3::new(x, up, -forward);
            outline.iter().map(corner).collect()
        };
        let (mut left, right) = (side(-width * 0.5), side(width * 0.5));
        for i in 0..outline.len() {
            let next = (i + 1) % outline.len();
            self.polygon(color, &[left[i], left[next], right[next], right[i]]);
        }
        left.reverse();
        self.polygon(color, &left);
        self.polygon(color, &right);
    }

    pub fn finish(self) -> Mesh {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colors)
            .with_computed_flat_normals()
    }
}

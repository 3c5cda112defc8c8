//! Places and shapes, in the engine's own axes and units. These structs never grow.

use crate::boundary::Plain;

/// A position, a direction, a velocity, a size or a scale.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct BkVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation, which takes `v` to `q v q*`. Its length may be anything but zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct BkQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// Where a set or a body is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BkPose {
    /// Where its origin is.
    pub position: BkVec3,
    /// How it is turned.
    pub rotation: BkQuat,
}

/// Where a unit or an instance stands: scaled, then turned, then moved.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BkPlacement {
    /// Where its origin is.
    pub position: BkVec3,
    /// How it is turned.
    pub rotation: BkQuat,
    /// The stretch along each of its own axes: 1 is none, and a negative one mirrors.
    pub scale: BkVec3,
}

/// A box whose edges follow the axes of its frame. It is empty if `min` is above `max`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BkAabb {
    /// The lowest corner.
    pub min: BkVec3,
    /// The highest corner.
    pub max: BkVec3,
}

/// One of the `BK_SHAPE_` constants.
pub type BkShapeKind = u32;
/// A box of `half_extents`.
pub const BK_SHAPE_CUBOID: BkShapeKind = 1;
/// A ball of `radius`.
pub const BK_SHAPE_SPHERE: BkShapeKind = 2;
/// All points within `radius` of a stretch of its own up axis.
pub const BK_SHAPE_CAPSULE: BkShapeKind = 3;

/// The shape of a body or a query, centred on its pose.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BkShape {
    /// Which of the other fields count.
    pub kind: BkShapeKind,
    /// Half a box's length along each axis.
    pub half_extents: BkVec3,
    /// A ball's or a capsule's radius.
    pub radius: f32,
    /// Half a capsule's height, without its round ends.
    pub half_height: f32,
}

// SAFETY: only numbers.
unsafe impl Plain for BkVec3 {}
// SAFETY: only numbers.
unsafe impl Plain for BkAabb {}

impl From<[f32; 3]> for BkVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<BkVec3> for [f32; 3] {
    fn from(BkVec3 { x, y, z }: BkVec3) -> Self {
        [x, y, z]
    }
}

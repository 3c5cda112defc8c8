//! One node of the index: sixteen boxes in two cache lines, tested together.
//!
//! A node cuts its own bounds into 254 steps along each axis and keeps each child's corners as
//! bytes. A query is rounded by the very same function, which never reverses the order of two
//! numbers, so boxes that meet still meet as bytes, however far from the origin they are.

use glam::Vec3A;
use wide::{f32x4, i16x8, i32x4, i32x8, u8x16, u32x4};

use crate::space::Aabb;

/// Children of one node.
pub(super) const WIDTH: usize = 16;

/// An [`Aabb`] held in vector registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    #[inline]
    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(self) -> Vec3A {
        self.max - self.min
    }
}

impl From<&Aabb> for Bounds {
    #[inline]
    fn from(aabb: &Aabb) -> Self {
        Self {
            min: aabb.min.into(),
            max: aabb.max.into(),
        }
    }
}

/// A box that moves in a straight line, from fraction 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Path {
    start: Vec3A,
    half: Vec3A,
    inverse_motion: Vec3A,
}

impl Path {
    pub fn new(start: Vec3A, half: Vec3A, motion: Vec3A) -> Self {
        let rounding = (start.abs() + motion.abs() + half) * 1e-6 + 1e-9;
        Self {
            start,
            half: half + rounding,
            inverse_motion: motion
                .abs()
                .max(Vec3A::splat(1e-12))
                .copysign(motion)
                .recip(),
        }
    }
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Node {
    origin: Vec3A,
    steps_per_metre: [f32; 3],
    /// One bit for each child that exists.
    children: u32,
    min: [u8x16; 3],
    max: [u8x16; 3],
}

impl Node {
    /// The node over at most [`WIDTH`] boxes, and the bounds of them all.
    pub fn over(boxes: &[Bounds]) -> (Self, Bounds) {
        let all = boxes.iter().fold(Bounds::EMPTY, |all, b| all.union(*b));
        let mut node = Self {
            origin: all.min,
            steps_per_metre: (253.0 / all.size().max(Vec3A::splat(1e-3))).into(),
            children: (1 << boxes.len()) - 1,
            min: Default::default(),
            max: Default::default(),
        };
        for (child, bounds) in boxes.iter().enumerate().take(WIDTH) {
            let min = node.steps(bounds.min).to_array();
            let max = node.steps(bounds.max).to_array();
            for axis in 0..3 {
                node.min[axis].as_mut_array()[child] = min[axis] as u8;
                node.max[axis].as_mut_array()[child] = max[axis] as u8;
            }
        }
        (node, all)
    }

    /// The step that holds `point` on each axis. Steps 0 and 255 are outside the node.
    #[inline(always)]
    fn steps(&self, point: Vec3A) -> i32x4 {
        let steps = (point - self.origin) * Vec3A::from(self.steps_per_metre) + 1.0;
        let steps = f32x4::from(glam::Vec4::from((steps, 0.0)).to_array());
        let inside = steps.fast_max(f32x4::ZERO).fast_min(f32x4::splat(255.0));
        inside.fast_trunc_int()
    }

    /// One bit for each child that may meet `region`.
    #[inline(always)]
    pub fn meeting(&self, region: &Bounds) -> u32 {
        let in_every_byte = |steps: i32x4| {
            let steps = steps.cast_unsigned();
            let steps: u32x4 = steps | (steps << 8);
            let steps: u32x4 = steps | (steps << 16);
            steps.to_array()
        };
        let spread = |word: u32| -> u8x16 { wide::bytemuck::cast(u32x4::splat(word)) };
        let low = in_every_byte(self.steps(region.min));
        let high = in_every_byte(self.steps(region.max));
        let mut gap = u8x16::splat(0);
        for axis in 0..3 {
            gap |= self.min[axis].saturating_sub(spread(high[axis]))
                | spread(low[axis]).saturating_sub(self.max[axis]);
        }
        gap.simd_eq(u8x16::splat(0)).to_bitmask() & self.children
    }

    /// One bit for each child that `path` may reach by `limit`, and when at the earliest.
    #[inline]
    pub fn crossed(&self, path: &Path, limit: f32) -> (u32, [f32; WIDTH]) {
        let step = Vec3A::from(self.steps_per_metre).recip();
        let offset = self.origin - path.start;
        let reach = path.half + step * 0.01;
        let per_step = step * path.inverse_motion;
        let at_min = (offset - step - reach) * path.inverse_motion;
        let at_max = (offset + reach) * path.inverse_motion;

        let mut enter = [f32x4::ZERO; 4];
        let mut leave = [f32x4::splat(limit); 4];
        for axis in 0..3 {
            let (min, max) = (widen(self.min[axis]), widen(self.max[axis]));
            for i in 0..4 {
                let a = min[i] * per_step[axis] + at_min[axis];
                let b = max[i] * per_step[axis] + at_max[axis];
                enter[i] = enter[i].fast_max(a.fast_min(b));
                leave[i] = leave[i].fast_min(a.fast_max(b));
            }
        }
        let reached = (0..4).fold(0, |bits, i| {
            bits | enter[i].simd_le(leave[i]).to_bitmask() << (4 * i)
        });
        (reached & self.children, wide::bytemuck::cast(enter))
    }
}

#[inline(always)]
fn widen(bytes: u8x16) -> [f32x4; 4] {
    let halves = [i16x8::from_u8x16_low(bytes), i16x8::from_u8x16_high(bytes)];
    let quarters: [i32x4; 4] = wide::bytemuck::cast(halves.map(i32x8::from_i16x8));
    quarters.map(i32x4::round_float)
}

//! A moving box against a still one that is centred on the origin and follows the axes.
//!
//! Two boxes touch exactly when their shadows overlap on fifteen axes: the three of each, and the
//! nine across an edge of each. On each axis a steady motion overlaps for one span of time, so
//! the boxes first touch when the last of the spans begins. Nothing is stepped, so nothing tunnels.

use glam::{Mat3A, Vec3A, Vec3Swizzles, Vec4};
use wide::f32x4;

use super::vectors::slowness;

/// The moving box, in the still one's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct MovingBox {
    pub center: Vec3A,
    pub axes: Mat3A,
    pub half: Vec3A,
    pub motion: Vec3A,
}

/// The two boxes' shadows on three axes.
#[derive(Clone, Copy)]
struct Shadows {
    /// From the still box's middle to the moving one's.
    offset: Vec3A,
    speed: Vec3A,
    /// The offset at which they just touch.
    reach: Vec3A,
}

impl Shadows {
    /// The fractions at which they begin and cease to overlap.
    #[inline(always)]
    fn span(&self) -> (Vec3A, Vec3A) {
        let ahead = self.offset * Vec3A::ONE.copysign(self.speed);
        // The two tiny numbers make still shadows overlap always or never, even edge to edge.
        let slowness = self.speed.abs().max(Vec3A::splat(1e-30)).recip();
        (
            (-self.reach - ahead) * slowness,
            (self.reach - ahead + 1e-25) * slowness,
        )
    }
}

impl MovingBox {
    /// The box once it has gone `fraction` of its way.
    #[inline]
    pub fn advanced(&self, fraction: f32) -> Self {
        Self {
            center: self.center + self.motion * fraction,
            ..*self
        }
    }

    /// On the still box's axes, on the moving box's, and across each moving axis and the still ones.
    #[inline(always)]
    fn shadows(&self, still: Vec3A) -> [Shadows; 5] {
        let (spread, inverse) = (self.axes.abs(), self.axes.transpose());
        // Parallel edges give an axis of no length, on which rounding must not part the boxes.
        let slack = self.half.element_sum() * 5e-7;
        let across = |j: usize, k: usize, l: usize| Shadows {
            offset: self.axes.col(j).cross(self.center),
            speed: self.axes.col(j).cross(self.motion),
            reach: still.yzx() * spread.col(j).zxy()
                + still.zxy() * spread.col(j).yzx()
                + spread.col(l) * self.half[k]
                + spread.col(k) * self.half[l]
                + slack,
        };
        [
            Shadows {
                offset: self.center,
                speed: self.motion,
                reach: still + spread * self.half,
            },
            Shadows {
                offset: inverse * self.center,
                speed: inverse * self.motion,
                reach: self.half + inverse.abs() * still,
            },
            across(0, 1, 2),
            across(1, 2, 0),
            across(2, 0, 1),
        ]
    }

    /// The fraction of its motion at which it first touches the box of half extents `still`.
    #[inline]
    pub fn first_touch(&self, still: Vec3A) -> Option<f32> {
        common_start(self.shadows(still))
    }

    /// As [`first_touch`](Self::first_touch), for its centre alone.
    #[inline]
    pub fn first_touch_of_center(&self, still: Vec3A) -> Option<f32> {
        common_start([Shadows {
            offset: self.center,
            speed: self.motion,
            reach: still,
        }])
    }

    /// The normal of the face that it comes in by, or the shortest way out if it starts inside.
    #[inline]
    pub fn normal(&self, still: Vec3A, starts_inside: bool) -> Vec3A {
        let shadows = self.shadows(still);
        let length_squared = |axis: Vec3A| (axis * axis).yzx() + (axis * axis).zxy();
        let Mat3A {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        } = self.axes;
        let lengths_squared = [length_squared(x), length_squared(y), length_squared(z)];
        let mut scores = [Vec3A::ZERO; 5];
        if starts_inside {
            for i in 0..5 {
                scores[i] = shadows[i].offset.abs() - shadows[i].reach;
            }
            for i in 0..3 {
                scores[2 + i] /= lengths_squared[i].sqrt();
            }
        } else {
            for i in 0..5 {
                scores[i] = shadows[i].span().0;
            }
        }
        for i in 0..3 {
            let is_axis = lengths_squared[i].cmpgt(Vec3A::splat(1e-6));
            scores[2 + i] = Vec3A::select(is_axis, scores[2 + i], Vec3A::NEG_INFINITY);
        }
        let best = scores.into_iter().fold(Vec3A::NEG_INFINITY, Vec3A::max);
        let best = Vec3A::splat(best.max_element());
        let winners = (0..5).fold(1 << 14, |bits, i| {
            bits | scores[i].cmpeq(best).bitmask() << (3 * i)
        });
        let winner = winners.trailing_zeros() as usize;
        // Picked by index: a branch here would be guessed wrong half the time.
        let (along, moving) = (Vec3A::AXES[winner % 3], [x, y, z]);
        let across = along.cross(moving[(winner / 3 + 1) % 3]);
        let axis = [along, moving[winner % 3], across][(winner / 3).min(2)].normalize_or(Vec3A::Y);
        let side = match axis.dot(self.center) {
            side if starts_inside && side != 0.0 => side,
            _ => -axis.dot(self.motion),
        };
        axis * 1f32.copysign(side)
    }

    /// The middle of what it shares with the still box where it now is, within `tolerance`.
    ///
    /// Every corner of the shared part ends an edge of one box, cut to the other. So the mean of
    /// the cut edges lies in it, be it a point, a line, a face or a volume.
    #[inline]
    pub fn middle_of_overlap(&self, still: Vec3A, tolerance: f32) -> Vec3A {
        let inverse = self.axes.transpose();
        let (own, own_count) = cut_edges(self.center, &self.axes, self.half, still + tolerance);
        let (other, other_count) = cut_edges(
            -(inverse * self.center),
            &inverse,
            still,
            self.half + tolerance,
        );
        let count = own_count + other_count;
        let middle = if count > 0.0 {
            (self.center * own_count + self.axes * own + other) / count
        } else {
            self.center
        };
        middle.clamp(-still, still)
    }
}

#[inline(always)]
fn common_start<const N: usize>(shadows: [Shadows; N]) -> Option<f32> {
    let (mut enter, mut leave) = (Vec3A::ZERO, Vec3A::ONE);
    for shadows in &shadows {
        let span = shadows.span();
        (enter, leave) = (enter.max(span.0), leave.min(span.1));
    }
    let enter = enter.max_element();
    (enter <= leave.min_element()).then_some(enter.abs())
}

/// Cuts a box's twelve edges, four at a time, to the box of half extents `within` on the origin.
/// Gives the sum of the middles of what is left, in the cut box's own frame, and their number.
#[inline(always)]
fn cut_edges(center: Vec3A, axes: &Mat3A, half: Vec3A, within: Vec3A) -> (Vec3A, f32) {
    let Mat3A {
        x_axis: x,
        y_axis: y,
        z_axis: z,
    } = *axes;
    let a = cut_parallel_edges(center, [x, y, z], half, within);
    let b = cut_parallel_edges(center, [y, z, x], half.yzx(), within);
    let c = cut_parallel_edges(center, [z, x, y], half.zxy(), within);
    let sums = [
        a[0] + b[2] + c[1],
        a[1] + b[0] + c[2],
        a[2] + b[1] + c[0],
        a[3] + b[3] + c[3],
    ];
    let [e, f, g, h] = f32x4::transpose(sums);
    let total = Vec4::from_array(((e + f) + (g + h)).to_array());
    (Vec3A::from_vec4(total), total.w)
}

/// For each edge along the first of `axes`: the middle of what is left, along each of them, and 1.
/// All are 0 for an edge of which nothing is left.
#[inline(always)]
fn cut_parallel_edges(center: Vec3A, axes: [Vec3A; 3], half: Vec3A, within: Vec3A) -> [f32x4; 4] {
    let second = f32x4::from([1.0, 1.0, -1.0, -1.0]) * half.y;
    let third = f32x4::from([1.0, -1.0, 1.0, -1.0]) * half.z;
    let slowness = slowness(axes[0]);
    let reach = within * slowness.abs();
    let (base, per_second, per_third) = (center * slowness, axes[1] * slowness, axes[2] * slowness);
    let (mut from, mut to) = (f32x4::splat(-half.x), f32x4::splat(half.x));
    for i in 0..3 {
        let past = second * per_second[i] + third * per_third[i] + base[i];
        from = from.fast_max(f32x4::splat(-reach[i]) - past);
        to = to.fast_min(f32x4::splat(reach[i]) - past);
    }
    let kept = from.simd_le(to);
    [
        kept & ((from + to) * 0.5),
        kept & second,
        kept & third,
        kept & f32x4::ONE,
    ]
}

//! Where to cut a piece.
//!
//! A cut goes near the middle, roughly across the piece's longest direction. Splinters come from
//! choosing it in a space that is squashed along the grain: there the piece seems short, and a
//! slightly tilted cut is a long slanting one.

use std::rc::Rc;

use glam::{DMat3, DVec3};

use crate::pool::Pool;
use crate::settings::{FractureSettings, Pattern};
use crate::shell::{Shell, outer_square};

/// How many times as long as wide a splinter tends to be.
const SPLINTER_LENGTH: f64 = 7.0;
/// How far a cut leans from square, as a slope. Square cuts look sawn.
const TILT: f64 = 0.55;
/// How far a cut strays from the middle, in standard deviations of the piece's surface.
const STRAY: f64 = 0.4;
/// How far a cut moves to keep clear of vertices, in the same unit.
const DODGE: f64 = 0.08;

#[derive(Clone, Copy)]
pub(crate) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn height(&self, point: DVec3) -> f64 {
        point.dot(self.normal) - self.offset
    }
}

pub(crate) struct PlaneChooser {
    /// The state of a SplitMix64. A library's generator may change between versions, and with it
    /// every game's pieces.
    random: u64,
    squash: DMat3,
}

impl PlaneChooser {
    pub fn new(settings: &FractureSettings, shells: &[Rc<Shell>]) -> Self {
        let squash = match settings.pattern {
            Pattern::Chunks => DMat3::IDENTITY,
            Pattern::Splinters => {
                DMat3::IDENTITY
                    - outer_square(long_axis(moments(shells).1)) * (1.0 - 1.0 / SPLINTER_LENGTH)
            }
        };
        Self { random: settings.seed, squash }
    }

    /// How much a piece needs cutting: its area, and its length, so that thin bars snap too.
    pub fn urgency(&self, shells: &[Rc<Shell>]) -> f64 {
        let spread = self.squash * moments(shells).1 * self.squash;
        let area: f64 = shells.iter().map(|shell| shell.area).sum();
        area + 8.0 * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z)
    }

    pub fn choose(&mut self, pool: &Pool, shells: &[Rc<Shell>]) -> Plane {
        let (centroid, spread) = moments(shells);
        let squashed = self.squash * spread * self.squash;
        let lengthwise = (0..3).fold(self.in_ball(), |v, _| (squashed * v).normalize_or(DVec3::X));
        let normal = (self.squash * (lengthwise + self.in_ball() * TILT)).normalize();
        let deviation = normal.dot(spread * normal).max(0.0).sqrt();
        let aim =
            Plane { normal, offset: centroid.dot(normal) + self.signed() * STRAY * deviation };

        // The middle of the widest gap between vertices, so that no triangle loses a mere speck.
        let reach = deviation * DODGE;
        let all = shells
            .iter()
            .flat_map(|shell| shell.points())
            .map(|point| aim.height(pool.point(point)));
        let mut heights: Vec<f64> =
            all.filter(|height| height.abs() < reach).chain([-reach, reach]).collect();
        heights.sort_unstable_by(f64::total_cmp);
        let widest = heights.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
        Plane { normal, offset: aim.offset + widest.map_or(0.0, |gap| (gap[0] + gap[1]) * 0.5) }
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }

    fn in_ball(&mut self) -> DVec3 {
        loop {
            let point = DVec3::new(self.signed(), self.signed(), self.signed());
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}

/// The middle and the covariance of some shells' surface.
fn moments(shells: &[Rc<Shell>]) -> (DVec3, DMat3) {
    let area: f64 = shells.iter().map(|shell| shell.area).sum();
    let centroid: DVec3 = shells.iter().map(|shell| shell.centroid * (shell.area / area)).sum();
    let spreads = shells.iter().map(|shell| {
        (shell.spread + outer_square(shell.centroid - centroid)) * (shell.area / area)
    });
    (centroid, spreads.sum())
}

/// The direction of most spread, by power iteration. Where there is none, as in a cube, an axis.
fn long_axis(spread: DMat3) -> DVec3 {
    let along = |axis: &DVec3| axis.dot(spread * *axis);
    let settle = |start: DVec3| (0..48).fold(start, |v, _| (spread * v).normalize_or(start));
    DVec3::AXES
        .map(settle)
        .into_iter()
        .max_by(|a, b| along(a).total_cmp(&along(b)))
        .unwrap_or(DVec3::Y)
}

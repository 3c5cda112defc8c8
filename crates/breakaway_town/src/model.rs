//! A small modelling kit: closed, flat-shaded solids of one colour, moved into place and added up.
//!
//! `block(WOOD, [1.0, 0.1, 0.3]).at([0.0, 0.4, 0.0]) + post` is a model of two solids.

use std::ops::Add;

use breakaway::Aabb;
use glam::{Vec2, Vec3};

use crate::angle::cos_sin;
use crate::palette::Color;

/// A closed surface whose triangles wind anticlockwise seen from outside.
#[derive(Clone)]
pub(crate) struct Solid {
    pub(crate) color: Color,
    pub(crate) triangles: Vec<[Vec3; 3]>,
}

/// Solids, which may touch or overlap.
#[derive(Clone, Default)]
pub(crate) struct Model {
    pub(crate) solids: Vec<Solid>,
}

/// A box that stands on the origin.
pub(crate) fn block(color: Color, [x, y, z]: [f32; 3]) -> Model {
    let x = x * 0.5;
    slab(color, &[[-x, 0.0], [x, 0.0], [x, y], [-x, y]], z)
}

/// A convex, anticlockwise outline in the XY plane, made `depth` thick about it.
pub(crate) fn slab(color: Color, outline: &[[f32; 2]], depth: f32) -> Model {
    let ring = |z| outline.iter().map(|&[x, y]| Vec3::new(x, y, z)).collect();
    loft(color, &[ring(-depth * 0.5), ring(depth * 0.5)])
}

/// A profile of `[radius, height]` pairs, lowest first, turned about Y. A flat side faces +Z.
pub(crate) fn lathe(color: Color, sides: u8, profile: &[[f32; 2]]) -> Model {
    let ring = |&[radius, y]: &[f32; 2]| {
        let corner = |side| {
            let out = cos_sin((f32::from(side) + 0.5) * 360.0 / f32::from(sides)) * radius;
            Vec3::new(out.y, y, out.x)
        };
        (0..sides).map(corner).collect()
    };
    loft(color, &profile.iter().map(ring).collect::<Vec<_>>())
}

/// An upright prism that stands on the origin.
pub(crate) fn column(color: Color, sides: u8, radius: f32, height: f32) -> Model {
    lathe(color, sides, &[[radius, 0.0], [radius, height]])
}

/// A faceted ball about the origin: a crown of leaves, a fruit, a hill.
pub(crate) fn ball(color: Color, radius: f32) -> Model {
    let profile = [[0.5, -0.85], [1.0, -0.25], [0.9, 0.4], [0.4, 0.9]];
    let mut twist = 0.0;
    let rings = profile.map(|[out, y]| {
        twist += 30.0;
        let corner = |side: u8| {
            let out = cos_sin(f32::from(side) * 60.0 - twist) * out;
            Vec3::new(out.y, y, out.x) * radius
        };
        (0..6).map(corner).collect()
    });
    loft(color, &rings)
}

/// Joins rings with the same number of corners and caps both ends.
fn loft(color: Color, rings: &[Vec<Vec3>]) -> Model {
    let corners = rings[0].len();
    let mut triangles = Vec::new();
    for pair in rings.windows(2) {
        let (from, to) = (&pair[0], &pair[1]);
        for i in 0..corners {
            let next = (i + 1) % corners;
            triangles.push([from[i], from[next], to[next]]);
            triangles.push([from[i], to[next], to[i]]);
        }
    }
    let (first, last) = (&rings[0], &rings[rings.len() - 1]);
    for i in 1..corners - 1 {
        triangles.push([first[0], first[i + 1], first[i]]);
        triangles.push([last[0], last[i], last[i + 1]]);
    }
    // A ring of no radius is a tip, and half of its triangles are lines.
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    Model { solids: vec![Solid { color, triangles }] }
}

impl Model {
    fn map(mut self, f: impl Fn(Vec3) -> Vec3) -> Self {
        let triangles = self.solids.iter_mut().flat_map(|s| &mut s.triangles);
        triangles.flatten().for_each(|point| *point = f(*point));
        self
    }

    pub(crate) fn at(self, offset: [f32; 3]) -> Self {
        self.map(|p| p + Vec3::from(offset))
    }

    pub(crate) fn raised(self, y: f32) -> Self {
        self.at([0.0, y, 0.0])
    }

    /// Stretched by positive factors.
    pub(crate) fn scaled(self, scale: [f32; 3]) -> Self {
        self.map(|p| p * Vec3::from(scale))
    }

    /// Turned about X, the top towards +Z.
    pub(crate) fn pitched(self, degrees: f32) -> Self {
        let turn = cos_sin(degrees);
        self.map(|p| {
            let turned = turn.rotate(Vec2::new(p.y, p.z));
            Vec3::new(p.x, turned.x, turned.y)
        })
    }

    /// Turned about Z, the top towards -X.
    pub(crate) fn rolled(self, degrees: f32) -> Self {
        let turn = cos_sin(degrees);
        self.map(|p| turn.rotate(p.truncate()).extend(p.z))
    }

    /// Turned about Y, so that +Z points along `facing`, a unit vector on the ground as (x, z).
    pub(crate) fn facing(self, facing: Vec2) -> Self {
        self.map(|p| {
            let ground = -facing.perp() * p.x + facing * p.z;
            Vec3::new(ground.x, p.y, ground.y)
        })
    }

    /// Copies at each of these places along X.
    pub(crate) fn across(self, places: &[f32]) -> Self {
        places.iter().map(|&x| self.clone().at([x, 0.0, 0.0])).sum()
    }

    /// Copies turned evenly about Y.
    pub(crate) fn around(self, copies: u8) -> Self {
        let angle = |copy| f32::from(copy) * 360.0 / f32::from(copies);
        let facing = |copy| -cos_sin(angle(copy) + 180.0).perp();
        (0..copies).map(|c| self.clone().facing(facing(c))).sum()
    }

    pub(crate) fn bounds(&self) -> Aabb {
        let points = self.solids.iter().flat_map(|s| &s.triangles).flatten();
        points.fold(Aabb::EMPTY, |all, &p| all.union(&Aabb::new(p, p)))
    }
}

impl Add for Model {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.solids.extend(other.solids);
        self
    }
}

impl std::iter::Sum for Model {
    fn sum<I: Iterator<Item = Self>>(models: I) -> Self {
        models.fold(Self::default(), Add::add)
    }
}

//! The road network: a grid of three by three blocks, inside a country ring road.

use glam::{Vec2, vec2};

use crate::angle::cos_sin;

/// Where the streets that run north to south are.
pub(super) const STREETS_X: [f32; 4] = [-102.0, -34.0, 34.0, 102.0];
/// Where the streets that run east to west are.
pub(super) const STREETS_Z: [f32; 4] = [-78.0, -26.0, 26.0, 78.0];
/// Half the size of the ring road.
pub(super) const RING: Vec2 = vec2(166.0, 138.0);
/// The radius of its four bends.
pub(super) const BEND: f32 = 50.0;
/// From a road's middle to its kerb.
pub(super) const HALF_WIDTH: f32 = 3.5;
/// The four quarters of the map, as signs of x and z.
pub(super) const QUARTERS: [Vec2; 4] =
    [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)];

/// One bend of the ring, `outward` metres outside the road's middle.
pub(super) fn bend(quarter: Vec2, outward: f32) -> Vec<Vec2> {
    let point = |step: u8| RING - BEND + cos_sin(f32::from(step) * 7.5) * (BEND + outward);
    (0..=12).map(|step| point(step) * quarter).collect()
}

/// Every road. Roads that meet share a point, and none is a dead end.
pub(super) fn roads() -> Vec<Vec<Vec2>> {
    let mut roads = Vec::new();
    // The two middle streets each way run on to the ring.
    let street = |index: usize, crossings: [f32; 4], ring: f32| match index {
        1 | 2 => [&[-ring][..], &crossings, &[ring]].concat(),
        _ => crossings.to_vec(),
    };
    for i in 0..4 {
        let along_z = street(i, STREETS_Z, RING.y).into_iter();
        roads.push(along_z.map(|z| vec2(STREETS_X[i], z)).collect());
        let along_x = street(i, STREETS_X, RING.x).into_iter();
        roads.push(along_x.map(|x| vec2(x, STREETS_Z[i])).collect());
    }
    let mut ring = Vec::new();
    for quarter in QUARTERS {
        let mut part = vec![vec2(RING.x, STREETS_Z[2]) * quarter];
        part.extend(bend(quarter, 0.0));
        part.push(vec2(STREETS_X[2], RING.y) * quarter);
        if quarter.x != quarter.y {
            part.reverse();
        }
        ring.extend(part);
    }
    ring.push(ring[0]);
    roads.push(ring);
    roads
}

//! Patches the holes that artists leave where nobody looks, so that a surface has an inside.

use glam::DVec3;

use crate::fill::fill;
use crate::loops::{open_edges, sides, trace};
use crate::pool::{Pool, Surface, Triangle};
use crate::shell::Shell;

/// A rim is compared with only this many of the largest, to see if it lies within one.
const MAX_OUTLINES: usize = 32;
/// The triangles that all looking through holes may test together. Later patches are just drawn.
const MAX_RAY_TESTS: usize = 20_000_000;

/// Rims in one plane: the end of a pipe has two.
struct Opening {
    rims: Vec<Vec<u32>>,
    normal: DVec3,
    area: f64,
}

/// The triangles that close a surface, and how many holes it had.
pub(crate) fn patches(pool: &mut Pool, surface: &[Triangle]) -> (Vec<Triangle>, usize) {
    let mut rims: Vec<Opening> =
        trace(&open_edges(surface)).into_iter().map(|rim| Opening::new(pool, rim)).collect();
    rims.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut openings: Vec<Opening> = Vec::new();
    for rim in rims {
        match openings.iter_mut().take(MAX_OUTLINES).find(|outer| outer.is_opposed_by(pool, &rim)) {
            Some(outer) => outer.rims.extend(rim.rims),
            None => openings.push(rim),
        }
    }
    let mut triangles = Vec::new();
    for opening in &openings {
        let faces = fill(pool, &opening.rims, opening.normal).faces;
        triangles.extend(pool.inside_faces(&faces, opening.normal));
    }
    (triangles, openings.len())
}

impl Opening {
    fn new(pool: &Pool, rim: Vec<u32>) -> Self {
        let from_first = |point| pool.point(point) - pool.point(rim[0]);
        let facing: DVec3 =
            sides(&rim).map(|(a, b)| from_first(a).cross(from_first(b)) * 0.5).sum();
        Self { normal: facing.normalize_or(DVec3::Y), area: facing.length(), rims: vec![rim] }
    }

    /// Whether the other lies in the same plane and runs the other way.
    fn is_opposed_by(&self, pool: &Pool, other: &Self) -> bool {
        let apart = pool.point(other.rims[0][0]) - pool.point(self.rims[0][0]);
        self.normal.dot(other.normal) < -0.999
            && apart.dot(self.normal).abs() < self.area.sqrt() * 0.01
    }
}

/// Stops drawing patches through which part of the mesh is seen, as a pane is through its frame.
pub(crate) fn hide_covering_patches(pool: &Pool, shells: &mut [Shell]) {
    let tests_per_ray: usize = shells.iter().map(|shell| shell.triangles.len()).sum();
    let mut rays_left = MAX_RAY_TESTS / tests_per_ray.max(1);
    for index in 0..shells.len() {
        let mut triangles = shells[index].triangles.clone();
        // The triangles of one patch follow each other and share a look.
        for patch in triangles.chunk_by_mut(|a, b| a.looks == b.looks) {
            if patch[0].surface == Surface::Inside && rays_left > 0 {
                rays_left -= 1;
                if covers_something(pool, shells, index, patch) {
                    patch.iter_mut().for_each(|triangle| triangle.surface = Surface::Hidden);
                }
            }
        }
        shells[index].triangles = triangles;
    }
}

/// Whether a look into the hole meets the front of another shell before the back of anything.
fn covers_something(pool: &Pool, shells: &[Shell], owner: usize, patch: &[Triangle]) -> bool {
    let size = |triangle: &&Triangle| pool.area_vector(triangle).length_squared();
    let Some(largest) = patch.iter().max_by(|a, b| size(a).total_cmp(&size(b))) else {
        return false;
    };
    let bounds = shells[owner].bounds;
    let outward = pool.area_vector(largest).normalize_or_zero();
    let lead = bounds.diagonal() * 1e-3;
    let eye = pool.corners(largest).iter().sum::<DVec3>() / 3.0 + outward * lead;
    let near = shells.iter().enumerate().filter(|(_, shell)| shell.bounds.gap(&bounds) <= lead);
    let crossings = near.flat_map(|(index, shell)| {
        let is_own_patch = move |distance| index == owner && distance < 2.0 * lead;
        shell.crossings(pool, eye, -outward).filter(move |crossing| !is_own_patch(crossing.0))
    });
    crossings.min_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|(_, is_front)| is_front)
}

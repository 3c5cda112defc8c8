//! Whether two shells touch, and so look like one thing.

use glam::DVec3;

use crate::pool::Pool;
use crate::shell::{Bounds, Shell};

/// Shells with more pairs of triangles than this in each other's bounds are taken to touch.
const MAX_PAIRS: usize = 100_000;

/// Whether their surfaces come within about `margin`, or one is inside the other.
pub(crate) fn touch(pool: &Pool, a: &Shell, b: &Shell, margin: f64) -> bool {
    if a.bounds.gap(&b.bounds) > margin {
        return false;
    }
    let near = |shell: &Shell, other: &Shell| -> Vec<([DVec3; 3], Bounds)> {
        let boxed = shell
            .triangles
            .iter()
            .map(|t| pool.corners(t))
            .map(|corners| (corners, Bounds::around(corners)));
        boxed.filter(|(_, bounds)| bounds.gap(&other.bounds) <= margin).collect()
    };
    let (of_a, of_b) = (near(a, b), near(b, a));
    let meets_b = |(first, bounds): &([DVec3; 3], Bounds)| {
        of_b.iter()
            .any(|(second, other)| bounds.gap(other) <= margin && !are_apart(first, second, margin))
    };
    of_a.len().saturating_mul(of_b.len()) > MAX_PAIRS
        || of_a.iter().any(meets_b)
        || a.encloses(pool, b)
        || b.encloses(pool, a)
}

/// The separating axis test.
fn are_apart(a: &[DVec3; 3], b: &[DVec3; 3], margin: f64) -> bool {
    let separates = |axis: DVec3| {
        let [on_a, on_b] =
            [a, b].map(|t| DVec3::new(t[0].dot(axis), t[1].dot(axis), t[2].dot(axis)));
        let gap =
            (on_a.min_element() - on_b.max_element()).max(on_b.min_element() - on_a.max_element());
        gap > margin * axis.length()
    };
    let edges = [a, b].map(|t| [t[1] - t[0], t[2] - t[1], t[0] - t[2]]);
    let by_face = |edges: &[DVec3; 3]| {
        let normal = edges[0].cross(edges[1]);
        separates(normal) || edges.iter().any(|edge| separates(edge.cross(normal)))
    };
    edges.iter().any(by_face)
        || edges[0].iter().any(|one| edges[1].iter().any(|other| separates(one.cross(*other))))
}

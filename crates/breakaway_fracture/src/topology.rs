//! Sorts welded triangles into connected surfaces, each wound one way.
//!
//! Welding joins too much: two crates stacked corner on corner share edges. So triangles are paired
//! across each edge, and only paired triangles go on sharing points.

use glam::DVec3;

use crate::disjoint_sets::DisjointSets;
use crate::pool::{Pool, Triangle};

/// An edge with more triangles than this is left open, since pairing them is quadratic.
const MAX_TRIANGLES_AT_EDGE: usize = 16;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The edge's points, the lower first.
    ends: [u32; 2],
    triangle: usize,
    /// The triangle's corner that it starts from.
    corner: usize,
    starts_low: bool,
}

fn half_edges(triangles: &[Triangle]) -> Vec<HalfEdge> {
    let mut all = Vec::with_capacity(triangles.len() * 3);
    for (triangle, edges) in triangles.iter().map(Triangle::edges).enumerate() {
        for (corner, [a, b]) in edges.into_iter().enumerate() {
            all.push(HalfEdge { ends: [a.min(b), a.max(b)], triangle, corner, starts_low: a < b });
        }
    }
    all.sort_unstable();
    all
}

/// Turns triangles that are wound against most of their surface, and says how many.
pub(crate) fn agree_on_winding(pool: &mut Pool, triangles: &mut [Triangle]) -> usize {
    let mut neighbours = vec![[None; 3]; triangles.len()];
    for uses in half_edges(triangles).chunk_by(|a, b| a.ends == b.ends) {
        if let [a, b] = uses {
            let disagree = a.starts_low == b.starts_low;
            neighbours[a.triangle][a.corner] = Some((b.triangle, disagree));
            neighbours[b.triangle][b.corner] = Some((a.triangle, disagree));
        }
    }
    let mut is_reached = vec![false; triangles.len()];
    let mut turned = 0;
    for first in 0..triangles.len() {
        if std::mem::replace(&mut is_reached[first], true) {
            continue;
        }
        let (mut surface, mut areas, mut next) = (vec![(first, false)], [0.0; 2], 0);
        while let Some(&(triangle, is_against)) = surface.get(next) {
            next += 1;
            areas[is_against as usize] += pool.area_vector(&triangles[triangle]).length();
            for (other, disagree) in neighbours[triangle].into_iter().flatten() {
                if !std::mem::replace(&mut is_reached[other], true) {
                    surface.push((other, is_against != disagree));
                }
            }
        }
        for (triangle, is_against) in surface {
            if is_against != (areas[1] > areas[0]) {
                pool.turn(&mut triangles[triangle]);
                turned += 1;
            }
        }
    }
    turned
}

/// The connected surfaces, no two of which share a point.
pub(crate) fn surfaces(pool: &mut Pool, mut triangles: Vec<Triangle>) -> Vec<Vec<Triangle>> {
    let mut connected = DisjointSets::new(triangles.len());
    let mut fans = DisjointSets::new(triangles.len() * 3);
    for uses in half_edges(&triangles).chunk_by(|a, b| a.ends == b.ends) {
        for (a, b) in pairs(pool, &triangles, uses) {
            connected.join(a.triangle, b.triangle);
            fans.join(a.triangle * 3 + a.corner, b.triangle * 3 + (b.corner + 1) % 3);
            fans.join(b.triangle * 3 + b.corner, a.triangle * 3 + (a.corner + 1) % 3);
        }
    }
    let welded = std::mem::take(&mut pool.points);
    for corner in 0..triangles.len() * 3 {
        let first = fans.find(corner);
        let point = triangles[first / 3].points[first % 3];
        triangles[corner / 3].points[corner % 3] =
            if first == corner { pool.add_point(welded[point as usize]) } else { point };
    }
    connected.group(triangles)
}

/// Pairs the triangles at one edge so that each pair has the thinnest wedge of solid between it.
fn pairs(pool: &Pool, triangles: &[Triangle], uses: &[HalfEdge]) -> Vec<(HalfEdge, HalfEdge)> {
    match uses {
        [a, b] if a.starts_low != b.starts_low => return vec![(*a, *b)],
        _ if uses.len() > MAX_TRIANGLES_AT_EDGE => return Vec::new(),
        _ => {}
    }
    let [low, high] = uses[0].ends.map(|point| pool.point(point));
    let along = (high - low).normalize_or_zero();
    let normal = |edge: &HalfEdge| pool.area_vector(&triangles[edge.triangle]).normalize_or_zero();
    let mut candidates = Vec::new();
    for a in uses.iter().filter(|edge| edge.starts_low) {
        for b in uses.iter().filter(|edge| !edge.starts_low) {
            candidates.push((wedge(along, normal(a), normal(b)), *a, *b));
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut chosen: Vec<(HalfEdge, HalfEdge)> = Vec::new();
    for (_, a, b) in candidates {
        if chosen.iter().all(|pair| pair.0 != a && pair.1 != b) {
            chosen.push((a, b));
        }
    }
    chosen
}

/// Grows from 0 to 4 with the angle behind two faces. Back to back counts as a whole turn.
fn wedge(along: DVec3, normal: DVec3, other_normal: DVec3) -> f64 {
    let cosine = -normal.dot(other_normal);
    let is_convex = normal.cross(other_normal).dot(along) > 0.0;
    if is_convex && cosine < 1.0 - 1e-9 { 1.0 - cosine } else { 3.0 + cosine }
}

//! The rims of holes and cuts, found from point numbers alone.

use rustc_hash::FxHashMap;

use crate::pool::Triangle;

/// The edges that a patch needs to close these triangles, each in the patch's direction.
pub(crate) fn open_edges(triangles: &[Triangle]) -> Vec<[u32; 2]> {
    let mut edges: Vec<_> = triangles
        .iter()
        .flat_map(Triangle::edges)
        .map(|[a, b]| (a.min(b), a.max(b), b.cmp(&a) as i8))
        .collect();
    edges.sort_unstable();
    let mut open = Vec::new();
    for uses in edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (low, high, _) = uses[0];
        let upward: isize = uses.iter().map(|edge| edge.2 as isize).sum();
        let missing = if upward > 0 { [high, low] } else { [low, high] };
        open.extend(std::iter::repeat_n(missing, upward.unsigned_abs()));
    }
    open
}

/// Chains edges into loops, none of which passes a point twice.
pub(crate) fn trace(edges: &[[u32; 2]]) -> Vec<Vec<u32>> {
    let mut exits: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for &[from, to] in edges {
        exits.entry(from).or_default().push(to);
    }
    let mut loops = Vec::new();
    let (mut path, mut place_on_path) = (Vec::new(), FxHashMap::default());
    for &[start, _] in edges {
        let mut at = start;
        while let Some(next) = exits.get_mut(&at).and_then(Vec::pop) {
            place_on_path.insert(at, path.len());
            path.push(at);
            if let Some(&place) = place_on_path.get(&next) {
                let closed = path.split_off(place);
                for point in &closed {
                    place_on_path.remove(point);
                }
                loops.push(closed);
            }
            at = next;
        }
        for point in path.drain(..) {
            place_on_path.remove(&point);
        }
    }
    loops.retain(|points| points.len() >= 3);
    loops
}

/// Each point of a loop with the one after it.
pub(crate) fn sides<T: Copy>(points: &[T]) -> impl Iterator<Item = (T, T)> {
    points.iter().copied().zip(points.iter().copied().cycle().skip(1))
}

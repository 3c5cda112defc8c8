//! A tree over boxes that never move.
//!
//! The boxes are sorted along a space-filling curve and packed sixteen to a leaf, the leaves
//! sixteen to a node, and so on up. Every node but a row's last is full, so the tree needs no
//! pointers, costs under 13 bytes a box, and is five rows deep for a million.

use super::node::{Bounds, Node, Path, WIDTH};
use super::order;
use crate::space::Aabb;

/// Finds, among many boxes, those near a region or a path.
#[derive(Debug, Default)]
pub(crate) struct BoxIndex {
    /// The leaves first, the root last. Child `c` of node `n` is entry `16 n + c` of the row below.
    rows: Vec<Vec<Node>>,
    /// The row below the leaves.
    items: Vec<u32>,
}

impl BoxIndex {
    /// Indexes the items `0..count`. One whose bounds are empty is never found.
    pub fn build(count: u32, bounds_of: impl Fn(u32) -> Aabb) -> Self {
        let bounds_of = |item| Bounds::from(&bounds_of(item));
        let items = (0..count).filter(|&item| !bounds_of(item).is_empty());
        Self::over(items.collect(), bounds_of).0
    }

    /// Indexes `items`, none of them empty, and gives the bounds of them all.
    pub(super) fn over(mut items: Vec<u32>, bounds_of: impl Fn(u32) -> Bounds) -> (Self, Bounds) {
        if items.is_empty() {
            return (Self::default(), Bounds::EMPTY);
        }
        items.shrink_to_fit();
        order::sort(&mut items, &bounds_of);
        let leaves = items.chunks(WIDTH).map(|items| {
            let mut boxes = [Bounds::EMPTY; WIDTH];
            for (bounds, &item) in boxes.iter_mut().zip(items) {
                *bounds = bounds_of(item);
            }
            Node::over(&boxes[..items.len()])
        });
        let (leaves, mut bounds) = row_of(leaves);
        let mut rows = vec![leaves];
        while bounds.len() > 1 {
            let (row, above) = row_of(bounds.chunks(WIDTH).map(Node::over));
            rows.push(row);
            bounds = above;
        }
        (Self { rows, items }, bounds[0])
    }

    /// Calls `f` once with each item whose box meets `region`, and perhaps with some close by.
    pub fn for_each_near(&self, region: &Aabb, f: impl FnMut(u32)) {
        if !region.is_empty() {
            self.for_each_meeting(&region.into(), f);
        }
    }

    #[inline]
    pub(super) fn for_each_meeting(&self, region: &Bounds, mut f: impl FnMut(u32)) {
        if let Some(top) = self.rows.len().checked_sub(1) {
            self.visit_meeting(top, 0, region, &mut f);
        }
    }

    fn visit_meeting(&self, row: usize, node: usize, region: &Bounds, f: &mut impl FnMut(u32)) {
        for child in set_bits(self.rows[row][node].meeting(region)) {
            match row {
                0 => f(self.items[node * WIDTH + child]),
                _ => self.visit_meeting(row - 1, node * WIDTH + child, region, f),
            }
        }
    }

    /// Calls `f` with the items that `path` may touch, roughly nearest first. It returns the
    /// fraction of the path beyond which nothing more is wanted.
    pub(super) fn for_each_along(&self, path: &Path, mut f: impl FnMut(u32) -> f32) {
        if let Some(top) = self.rows.len().checked_sub(1) {
            self.visit_along(top, 0, path, 1.0, &mut f);
        }
    }

    fn visit_along(
        &self,
        row: usize,
        node: usize,
        path: &Path,
        mut limit: f32,
        f: &mut impl FnMut(u32) -> f32,
    ) -> f32 {
        let (mut left, enter) = self.rows[row][node].crossed(path, limit);
        // Fractions are not negative, so their bits sort as they do.
        while let Some(child) = set_bits(left).min_by_key(|&child| enter[child].abs().to_bits()) {
            if enter[child] > limit {
                break;
            }
            left &= !(1 << child);
            limit = match row {
                0 => f(self.items[node * WIDTH + child]),
                _ => self.visit_along(row - 1, node * WIDTH + child, path, limit, f),
            };
        }
        limit
    }
}

fn row_of(nodes: impl ExactSizeIterator<Item = (Node, Bounds)>) -> (Vec<Node>, Vec<Bounds>) {
    let mut row = (
        Vec::with_capacity(nodes.len()),
        Vec::with_capacity(nodes.len()),
    );
    row.extend(nodes);
    row
}

#[inline(always)]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

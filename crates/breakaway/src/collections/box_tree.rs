use crate::space::Aabb;

/// The box around a row of boxes, kept right as single ones grow and shrink.
#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    /// Node 1 is the root, and the second half holds the leaves.
    nodes: Vec<Aabb>,
}

impl BoxTree {
    pub(crate) fn from_leaves(count: usize, leaf: impl Fn(usize) -> Aabb) -> Self {
        let half = count.next_power_of_two();
        let mut nodes = vec![Aabb::EMPTY; 2 * half];
        for (index, node) in nodes[half..half + count].iter_mut().enumerate() {
            *node = leaf(index);
        }
        for node in (1..half).rev() {
            nodes[node] = nodes[2 * node].union(&nodes[2 * node + 1]);
        }
        Self { nodes }
    }

    pub(crate) fn around_all(&self) -> Aabb {
        self.nodes.get(1).copied().unwrap_or(Aabb::EMPTY)
    }

    pub(crate) fn get(&self, index: usize) -> Aabb {
        self.nodes.get(self.nodes.len() / 2 + index).copied().unwrap_or(Aabb::EMPTY)
    }

    pub(crate) fn set(&mut self, index: usize, mut bounds: Aabb) {
        if index >= self.nodes.len() / 2 {
            *self = Self::from_leaves(index + 1, |leaf| self.get(leaf));
        }
        let mut node = self.nodes.len() / 2 + index;
        while node > 0 && self.nodes[node] != bounds {
            self.nodes[node] = bounds;
            bounds = bounds.union(&self.nodes[node ^ 1]);
            node /= 2;
        }
    }
}

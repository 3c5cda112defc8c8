//! Union-find, whose groups come out in a fixed order.

pub(crate) struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The lowest member of this member's set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    /// Sorts one item for each member into its set. Sets are in the order of their lowest members.
    pub fn group<T>(mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut groups: Vec<Vec<T>> = Vec::new();
        let mut group_of = vec![0; self.parents.len()];
        for (member, item) in items.into_iter().enumerate() {
            let lowest = self.find(member);
            if lowest == member {
                group_of[member] = groups.len();
                groups.push(Vec::new());
            }
            groups[group_of[lowest]].push(item);
        }
        groups
    }
}

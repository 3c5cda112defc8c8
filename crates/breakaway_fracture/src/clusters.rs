//! Gathers shells into pieces that hold together.
//!
//! A cut through a fence leaves the tops of its bars apart. Each is a piece of its own if it is
//! large enough and there are pieces to spare. Otherwise it goes back to what it was cut from.

use std::rc::Rc;

use crate::contact::touch;
use crate::cut::mend;
use crate::disjoint_sets::DisjointSets;
use crate::pool::Pool;
use crate::shell::{Bounds, Shell};

/// A side with more shells than this, such as a crown of leaves, stays together untested.
const MAX_TESTED_SHELLS: usize = 192;

/// A shell on one side of a cut.
pub(crate) struct Fragment {
    pub shell: Rc<Shell>,
    /// The same for fragments of the same shell.
    pub parent: usize,
}

pub(crate) struct Rules {
    /// The gap across which shells still touch.
    pub margin: f64,
    /// Anything smaller is dust.
    pub min_area: f64,
    pub max_pieces: usize,
}

struct Cluster {
    fragments: Vec<Fragment>,
    bounds: Bounds,
    area: f64,
}

/// The pieces that these sides make, each as its shells.
pub(crate) fn gather(
    pool: &Pool,
    sides: impl IntoIterator<Item = Vec<Fragment>>,
    rules: &Rules,
) -> Vec<Vec<Rc<Shell>>> {
    let mut clusters: Vec<Cluster> = sides
        .into_iter()
        .flat_map(|side| touching(pool, side, rules.margin))
        .map(Cluster::new)
        .collect();
    while clusters.len() > 1 {
        clusters.sort_by(|a, b| b.area.total_cmp(&a.area));
        let is_over = clusters.len() > rules.max_pieces;
        let Some(smallest) = clusters.pop_if(|last| is_over || !last.can_stand_alone(rules)) else {
            break;
        };
        // Smaller neighbours first, to even the sizes out.
        let neighbour =
            clusters.iter().rposition(|other| smallest.touches(pool, other, rules.margin));
        let distance = |&index: &usize| smallest.distance(&clusters[index]);
        let nearest = || (0..clusters.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let host = neighbour.or_else(nearest).unwrap_or(0);
        let mut fragments = clusters.remove(host).fragments;
        fragments.extend(smallest.fragments);
        clusters.push(Cluster::new(fragments));
    }
    clusters.into_iter().map(|cluster| cluster.into_shells(pool)).collect()
}

fn touching(pool: &Pool, side: Vec<Fragment>, margin: f64) -> Vec<Vec<Fragment>> {
    if side.len() > MAX_TESTED_SHELLS {
        return vec![side];
    }
    let mut sets = DisjointSets::new(side.len());
    for a in 0..side.len() {
        for b in 0..a {
            if sets.find(a) != sets.find(b) && touch(pool, &side[a].shell, &side[b].shell, margin) {
                sets.join(a, b);
            }
        }
    }
    sets.group(side)
}

impl Cluster {
    fn new(fragments: Vec<Fragment>) -> Self {
        let bounds = fragments.iter().fold(Bounds::EMPTY, |all, f| all.union(&f.shell.bounds));
        Self { bounds, area: fragments.iter().map(|f| f.shell.area).sum(), fragments }
    }

    /// Not dust, and not a fold of a self-crossing surface that would fly off inside out.
    fn can_stand_alone(&self, rules: &Rules) -> bool {
        let solids = self.fragments.iter().filter(|f| f.shell.is_solid);
        self.area >= rules.min_area && solids.map(|f| f.shell.volume).sum::<f64>() >= 0.0
    }

    fn touches(&self, pool: &Pool, other: &Self, margin: f64) -> bool {
        self.bounds.gap(&other.bounds) <= margin
            && (self.fragments.len().min(other.fragments.len()) > MAX_TESTED_SHELLS
                || self.fragments.iter().any(|a| {
                    other.fragments.iter().any(|b| touch(pool, &a.shell, &b.shell, margin))
                }))
    }

    fn distance(&self, other: &Self) -> f64 {
        other
            .fragments
            .iter()
            .map(|f| f.shell.bounds.gap(&self.bounds))
            .fold(f64::INFINITY, f64::min)
    }

    fn into_shells(mut self, pool: &Pool) -> Vec<Rc<Shell>> {
        self.fragments.sort_by_key(|fragment| fragment.parent);
        let families = self.fragments.chunk_by(|a, b| a.parent == b.parent);
        families
            .map(|family| match family {
                [only] => only.shell.clone(),
                _ => {
                    Rc::new(mend(pool, &family.iter().map(|f| f.shell.clone()).collect::<Vec<_>>()))
                }
            })
            .collect()
    }
}

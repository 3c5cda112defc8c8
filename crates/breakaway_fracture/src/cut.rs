//! Cuts one shell by a plane, and mends a cut.
//!
//! Both sides get the same new points and the same cap, facing opposite ways. So each side is
//! closed, their volumes add up to the shell's, and taking both caps away joins them again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::disjoint_sets::DisjointSets;
use crate::fill::fill;
use crate::loops::trace;
use crate::plane::Plane;
use crate::pool::{Pool, Surface, Triangle};
use crate::shell::Shell;

pub(crate) struct Halves {
    /// The connected fragments below the plane, and those above.
    pub sides: [Vec<Shell>; 2],
    /// Whether the shell passes through itself where it was cut.
    pub is_tangled: bool,
}

/// A triangle's corner: its point and its look.
type Corner = (u32, u32);

struct Cutter<'a> {
    pool: &'a mut Pool,
    plane: Plane,
    /// What was made where an edge crosses the plane, by its lower and upper end.
    points: FxHashMap<[u32; 2], u32>,
    looks: FxHashMap<[Corner; 2], u32>,
    sides: [Vec<Triangle>; 2],
    /// The edges of the lower side's cap.
    rim: Vec<[u32; 2]>,
}

pub(crate) fn cut(pool: &mut Pool, shell: &Shell, plane: Plane) -> Halves {
    let mut cutter = Cutter {
        pool,
        plane,
        points: FxHashMap::default(),
        looks: FxHashMap::default(),
        sides: Default::default(),
        rim: Vec::new(),
    };
    for triangle in &shell.triangles {
        cutter.add(triangle);
    }
    let Cutter { sides: [mut below, mut above], rim, .. } = cutter;
    let mut is_tangled = false;
    if shell.is_solid {
        let cap = fill(pool, &trace(&rim), plane.normal);
        is_tangled = cap.is_tangled;
        below.extend(pool.inside_faces(&cap.faces, plane.normal));
        above.extend(
            pool.inside_faces(&cap.faces, -plane.normal).into_iter().map(Triangle::reversed),
        );
    }
    Halves { sides: [below, above].map(|side| fragments(pool, side, shell.is_solid)), is_tangled }
}

impl Cutter<'_> {
    fn add(&mut self, triangle: &Triangle) {
        let is_above = self.pool.corners(triangle).map(|corner| self.plane.height(corner) > 0.0);
        let Some(lone) = (0..3).find(|&i| {
            is_above[i] != is_above[(i + 1) % 3] && is_above[i] != is_above[(i + 2) % 3]
        }) else {
            self.sides[is_above[0] as usize].push(*triangle);
            return;
        };
        let [tip, b, c] =
            [lone, (lone + 1) % 3, (lone + 2) % 3].map(|i| (triangle.points[i], triangle.looks[i]));
        let is_tip_above = is_above[lone];
        let [to_b, to_c] = [b, c].map(|base| {
            if is_tip_above { self.crossing(base, tip) } else { self.crossing(tip, base) }
        });
        self.rim.push(if is_tip_above { [to_b.0, to_c.0] } else { [to_c.0, to_b.0] });

        let length =
            |a: Corner, b: Corner| self.pool.point(a.0).distance_squared(self.pool.point(b.0));
        let base = if length(to_b, c) < length(b, to_c) {
            [[to_b, b, c], [to_b, c, to_c]]
        } else {
            [[to_b, b, to_c], [b, c, to_c]]
        };
        let part = |corners: [Corner; 3]| Triangle {
            points: corners.map(|c| c.0),
            looks: corners.map(|c| c.1),
            surface: triangle.surface,
        };
        self.sides[is_tip_above as usize].push(part([tip, to_b, to_c]));
        self.sides[!is_tip_above as usize].extend(base.map(part));
    }

    fn crossing(&mut self, below: Corner, above: Corner) -> Corner {
        let pool = &mut *self.pool;
        let (from, to) = (pool.point(below.0), pool.point(above.0));
        let share = self.plane.height(from) / (self.plane.height(from) - self.plane.height(to));
        let point = *self
            .points
            .entry([below.0, above.0])
            .or_insert_with(|| pool.add_point(from + (to - from) * share));
        if below.1 == above.1 {
            return (point, below.1);
        }
        let look = self.looks.entry([below, above]).or_insert_with(|| {
            pool.add_look(
                pool.looks[below.1 as usize].towards(pool.looks[above.1 as usize], share as f32),
            )
        });
        (point, *look)
    }
}

/// The connected parts of one side. A cavity that the cut missed stays in the part around it.
fn fragments(pool: &Pool, triangles: Vec<Triangle>, is_solid: bool) -> Vec<Shell> {
    let mut connected = DisjointSets::new(triangles.len());
    let mut first_user = FxHashMap::with_capacity_and_hasher(triangles.len(), Default::default());
    for (index, triangle) in triangles.iter().enumerate() {
        for point in triangle.points {
            connected.join(index, *first_user.entry(point).or_insert(index));
        }
    }
    let mut shells: Vec<Shell> = connected
        .group(triangles)
        .into_iter()
        .map(|group| Shell::new(pool, group, is_solid))
        .collect();
    if !is_solid {
        return shells;
    }
    shells.sort_by(|a, b| b.volume.total_cmp(&a.volume));
    let cavities = shells.split_off(shells.iter().filter(|shell| shell.volume >= 0.0).count());
    if cavities.is_empty() {
        return shells;
    }
    let mut additions = vec![Vec::new(); shells.len()];
    let mut strays = Vec::new();
    for cavity in cavities {
        match shells.iter().rposition(|shell| shell.encloses(pool, &cavity)) {
            Some(outer) => additions[outer].extend(cavity.triangles),
            None => strays.push(cavity),
        }
    }
    let whole = shells
        .into_iter()
        .zip(additions)
        .map(|(shell, added)| Shell::new(pool, [shell.triangles, added].concat(), true));
    whole.chain(strays).collect()
}

/// Makes one shell again of fragments of one cut, without the caps between them.
pub(crate) fn mend(pool: &Pool, fragments: &[Rc<Shell>]) -> Shell {
    let all = || fragments.iter().flat_map(|shell| &shell.triangles);
    let caps: FxHashSet<[u32; 3]> =
        all().filter(|t| t.surface == Surface::Inside).map(Triangle::cycle).collect();
    let is_buried =
        |t: &Triangle| t.surface == Surface::Inside && caps.contains(&t.reversed().cycle());
    Shell::new(pool, all().filter(|t| !is_buried(t)).copied().collect(), fragments[0].is_solid)
}

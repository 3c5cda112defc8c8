//! A level's routes as a graph, for drawing roads and for finding the way along them.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use breakaway_content::Route;

/// Points on the ground, as (x, z), and which are joined.
#[derive(Default)]
pub struct Roads {
    pub points: Vec<Vec2>,
    pub neighbours: Vec<Vec<usize>>,
}

/// A straight piece of road, in one direction.
#[derive(Clone, Copy, PartialEq)]
pub struct Stretch {
    pub from: usize,
    pub to: usize,
}

impl Roads {
    pub fn new(routes: &[Route]) -> Self {
        let mut roads = Self::default();
        let mut indices = HashMap::new();
        for pair in routes.iter().flat_map(|route| route.points.windows(2)) {
            let ends = [pair[0], pair[1]].map(|point| Vec3::from(point).xz());
            let keys = ends.map(|point| (point * 20.0).round().as_ivec2());
            if keys[0] == keys[1] {
                continue;
            }
            let [a, b] = [0, 1].map(|end| {
                *indices.entry(keys[end]).or_insert_with(|| {
                    roads.points.push(ends[end]);
                    roads.neighbours.push(Vec::new());
                    roads.points.len() - 1
                })
            });
            if !roads.neighbours[a].contains(&b) {
                roads.neighbours[a].push(b);
                roads.neighbours[b].push(a);
            }
        }
        roads
    }

    /// Every stretch, in both directions.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch> {
        let ways = self.neighbours.iter().enumerate();
        ways.flat_map(|(from, ends)| ends.iter().map(move |&to| Stretch { from, to }))
    }

    pub fn segment(&self, stretch: Stretch) -> Segment2d {
        Segment2d::new(self.points[stretch.from], self.points[stretch.to])
    }

    pub fn is_junction(&self, point: usize) -> bool {
        self.neighbours[point].len() > 2
    }

    /// The stretch nearest to `point`, in the direction nearer to `heading`.
    pub fn nearest(&self, point: Vec2, heading: Vec2) -> Option<Stretch> {
        let cost = |stretch: &Stretch| {
            let segment = self.segment(*stretch);
            segment.closest_point(point).distance(point) - segment.direction().dot(heading)
        };
        self.stretches().min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// A random way on, which turns back only at a dead end.
    pub fn after(&self, stretch: Stretch, rng: &mut fastrand::Rng) -> Stretch {
        let ways = self.neighbours[stretch.to].iter().copied();
        let onward: Vec<_> = ways.filter(|&to| to != stretch.from).collect();
        Stretch { from: stretch.to, to: rng.choice(onward).unwrap_or(stretch.from) }
    }
}

//! The level's routes as a graph.

use std::collections::HashMap;

use breakaway_content::Route;
use fastrand::Rng;
use rapier3d::prelude::Vector;

pub struct Roads {
    points: Vec<Vector>,
    neighbours: Vec<Vec<usize>>,
}

/// A stretch of road between two points, in the direction of travel.
#[derive(Clone, Copy)]
pub struct Leg {
    pub from: usize,
    pub to: usize,
}

impl Roads {
    pub fn new(routes: &[Route]) -> Self {
        let (mut points, mut neighbours) = (Vec::new(), Vec::<Vec<usize>>::new());
        let mut by_centimetre = HashMap::new();
        for route in routes {
            let mut last = None;
            for &[x, _, z] in &route.points {
                let key = [x, z].map(|value| (value * 100.0).round() as i64);
                let point = *by_centimetre.entry(key).or_insert_with(|| {
                    points.push(Vector::new(x, 0.0, z));
                    neighbours.push(Vec::new());
                    points.len() - 1
                });
                if let Some(last) = last.replace(point).filter(|&last| last != point) {
                    neighbours[last].push(point);
                    neighbours[point].push(last);
                }
            }
        }
        Self { points, neighbours }
    }

    /// At height 0.
    pub fn point(&self, index: usize) -> Vector {
        self.points[index]
    }

    /// How far along a leg the nearest place to `point` is, and the leg's length.
    fn progress(&self, leg: Leg, point: Vector) -> (f32, f32) {
        let (way, length) = (self.points[leg.to] - self.points[leg.from]).normalize_and_length();
        ((point - self.points[leg.from]).dot(way).clamp(0.0, length), length)
    }

    /// The place on a leg that is `ahead` metres on from the one nearest to `point`, or its end.
    pub fn along(&self, leg: Leg, point: Vector, ahead: f32) -> Vector {
        let (done, length) = self.progress(leg, point);
        self.points[leg.from].lerp(self.points[leg.to], ((done + ahead) / length).clamp(0.0, 1.0))
    }

    pub fn left_of(&self, leg: Leg, point: Vector) -> f32 {
        let (done, length) = self.progress(leg, point);
        length - done
    }

    pub fn nearest(&self, point: Vector, rng: &mut Rng) -> Option<Leg> {
        let legs = self
            .neighbours
            .iter()
            .enumerate()
            .flat_map(|(from, all)| all.iter().map(move |&to| Leg { from, to }));
        let distance = |leg: Leg| self.along(leg, point, 0.0).distance_squared(point);
        let leg = legs.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        Some(if rng.bool() { leg } else { Leg { from: leg.to, to: leg.from } })
    }

    /// Any leg on from this one; back only at a dead end.
    pub fn after(&self, leg: Leg, rng: &mut Rng) -> Leg {
        let onward: Vec<_> =
            self.neighbours[leg.to].iter().copied().filter(|&to| to != leg.from).collect();
        Leg { from: leg.to, to: rng.choice(onward).unwrap_or(leg.from) }
    }
}

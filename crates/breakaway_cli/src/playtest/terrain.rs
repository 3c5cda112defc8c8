//! The ground. A level has none of its own, so it is guessed from where its units and routes stand.

use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{ColliderBuilder, SharedShape, Vector};

/// The ground is flat if this share of the points is within this many metres of their median height.
const FLAT: (f32, f32) = (0.9, 0.3);
/// Hills have a height every few metres, and reach this far past the outermost point.
const FINEST_CELL: f32 = 3.0;
const MOST_CELLS_ACROSS: f32 = 400.0;
const MARGIN: f32 = 60.0;
/// Rise over run. What stands higher than this allows hangs in the air, or is stacked.
const STEEPEST: f32 = 0.4;
const SMOOTHING_PASSES: usize = 40;

pub enum Terrain {
    Flat(f32),
    Hilly(Grid),
}

/// A square of heights, with rows along Z and columns along X.
pub struct Grid {
    corner: Vector,
    cell: f32,
    side: usize,
    /// Column by column, as Rapier wants them.
    heights: Vec<f32>,
}

impl Terrain {
    pub fn under(points: &[Vector]) -> Self {
        let mut heights: Vec<_> = points.iter().map(|point| point.y).collect();
        heights.sort_unstable_by(f32::total_cmp);
        let median = heights.get(heights.len() / 2).copied().unwrap_or(0.0);
        let level = heights.iter().filter(|&height| (height - median).abs() <= FLAT.1).count();
        if level as f32 >= FLAT.0 * heights.len() as f32 {
            Self::Flat(median)
        } else {
            Self::Hilly(Grid::under(points))
        }
    }

    pub fn height_at(&self, point: Vector) -> f32 {
        match self {
            Self::Flat(height) => *height,
            Self::Hilly(grid) => grid.height_at(point),
        }
    }

    /// Its clones share one shape.
    pub fn collider(&self) -> ColliderBuilder {
        match self {
            Self::Flat(height) => ColliderBuilder::new(SharedShape::halfspace(Vector::Y))
                .translation(Vector::Y * *height),
            Self::Hilly(Grid { corner, cell, side, heights }) => {
                let across = Vector::new(1.0, 0.0, 1.0) * *cell * (side - 1) as f32;
                let heights = Array2::new(*side, *side, heights.clone());
                let flags = HeightFieldFlags::FIX_INTERNAL_EDGES;
                ColliderBuilder::heightfield_with_flags(heights, across.with_y(1.0), flags)
                    .translation(*corner + 0.5 * across)
            }
        }
    }
}

impl Grid {
    fn under(points: &[Vector]) -> Self {
        let least = points.iter().fold(Vector::INFINITY, |least, &point| least.min(point));
        let most = points.iter().fold(least, |most, &point| most.max(point));
        let width = (most - least).with_y(0.0).max_element() + 2.0 * MARGIN;
        let cell = FINEST_CELL.max(width / MOST_CELLS_ACROSS);
        let side = (width / cell).ceil() as usize + 1;
        let (corner, heights) = ((least - MARGIN).with_y(0.0), vec![f32::INFINITY; side * side]);
        let mut grid = Self { corner, cell, side, heights };
        for point in points {
            let [x, z] = grid.place_of(*point).map(|along| along.round() as usize);
            grid.heights[x * side + z] = grid.heights[x * side + z].min(point.y);
        }
        let is_known: Vec<_> = grid.heights.iter().map(|height| height.is_finite()).collect();
        grid.spread(&is_known);
        grid.limit_slopes();
        grid
    }

    fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> + use<> {
        let (side, last) = (self.side, self.side - 1);
        let (x, z) = (node / side, node % side);
        [
            (x.saturating_sub(1), z),
            (last.min(x + 1), z),
            (x, z.saturating_sub(1)),
            (x, last.min(z + 1)),
        ]
        .into_iter()
        .map(move |(x, z)| x * side + z)
    }

    /// Gives each other node the height of the nearest known one, and smooths the steps between.
    fn spread(&mut self, is_known: &[bool]) {
        let mut reached: Vec<_> = (0..is_known.len()).filter(|&node| is_known[node]).collect();
        let known = reached.len();
        for index in 0..is_known.len() {
            for next in self.neighbours(reached[index]) {
                if self.heights[next].is_infinite() {
                    self.heights[next] = self.heights[reached[index]];
                    reached.push(next);
                }
            }
        }
        for _ in 0..SMOOTHING_PASSES {
            for &node in &reached[known..] {
                let sum: f32 = self.neighbours(node).map(|next| self.heights[next]).sum();
                self.heights[node] = sum / 4.0;
            }
        }
    }

    fn limit_slopes(&mut self) {
        let nodes = 0..self.heights.len();
        for node in nodes.clone().chain(nodes.rev()) {
            let allowed =
                self.neighbours(node).map(|next| self.heights[next] + STEEPEST * self.cell);
            self.heights[node] = allowed.fold(self.heights[node], f32::min);
        }
    }

    /// In cells from the corner, along X and Z.
    fn place_of(&self, point: Vector) -> [f32; 2] {
        let place = (point - self.corner) / self.cell;
        [place.x, place.z].map(|along| along.clamp(0.0, (self.side - 1) as f32))
    }

    fn height_at(&self, point: Vector) -> f32 {
        let place = self.place_of(point);
        let [x, z] = place.map(|along| (along as usize).min(self.side - 2));
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let [near, far] = [x, x + 1].map(|x| {
            let node = x * self.side + z;
            mix(self.heights[node], self.heights[node + 1], place[1] - z as f32)
        });
        mix(near, far, place[0] - x as f32)
    }
}

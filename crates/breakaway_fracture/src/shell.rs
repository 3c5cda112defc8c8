//! One connected surface, with any cavities in it, and its measures.

use glam::{DMat3, DVec3};

use crate::pool::{Pool, Triangle};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(&Self { min: p, max: p }))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    pub fn diagonal(&self) -> f64 {
        self.max.distance(self.min)
    }

    /// The widest gap between the two along an axis; negative if they overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max_element()
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }
}

/// A vector times its own transpose.
pub(crate) fn outer_square(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

pub(crate) struct Shell {
    pub triangles: Vec<Triangle>,
    /// Whether it is closed around an inside, and so gets caps. Otherwise it is a sheet.
    pub is_solid: bool,
    pub bounds: Bounds,
    pub area: f64,
    /// Negative if it faces inward.
    pub volume: f64,
    /// The middle of its surface.
    pub centroid: DVec3,
    /// The covariance of its surface.
    pub spread: DMat3,
}

impl Shell {
    pub fn new(pool: &Pool, triangles: Vec<Triangle>, is_solid: bool) -> Self {
        let bounds = Bounds::around(triangles.iter().flat_map(|t| pool.corners(t)));
        let origin = bounds.center();
        let (mut area, mut volume, mut first, mut second) = (0.0, 0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in &triangles {
            let [a, b, c] = pool.corners(triangle).map(|corner| corner - origin);
            let facing = (b - a).cross(c - a) * 0.5;
            let (size, sum) = (facing.length(), a + b + c);
            area += size;
            volume += facing.dot(a) / 3.0;
            first += sum * (size / 3.0);
            second += (outer_square(a) + outer_square(b) + outer_square(c) + outer_square(sum))
                * (size / 12.0);
        }
        let per_area = if area > 0.0 { 1.0 / area } else { 0.0 };
        let offset = first * per_area;
        let spread = second * per_area - outer_square(offset);
        Self { triangles, is_solid, bounds, area, volume, centroid: origin + offset, spread }
    }

    /// The lowest and highest that it reaches along a direction.
    pub fn span(&self, pool: &Pool, direction: DVec3) -> (f64, f64) {
        let heights = self.points().map(|point| pool.point(point).dot(direction));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), h| (low.min(h), high.max(h)))
    }

    /// Its points, each once for every triangle that uses it.
    pub fn points(&self) -> impl Iterator<Item = u32> {
        self.triangles.iter().flat_map(|triangle| triangle.points)
    }

    /// Where a ray crosses it: the distance, and whether the ray meets a front face there.
    pub fn crossings(
        &self,
        pool: &Pool,
        origin: DVec3,
        direction: DVec3,
    ) -> impl Iterator<Item = (f64, bool)> {
        self.triangles.iter().filter_map(move |triangle| {
            let [a, b, c] = pool.corners(triangle).map(|corner| corner - origin);
            let sides = DVec3::new(
                a.cross(b).dot(direction),
                b.cross(c).dot(direction),
                c.cross(a).dot(direction),
            );
            let approach = sides.element_sum();
            let distance = a.cross(b).dot(c) / approach;
            let is_within = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
            (is_within && approach != 0.0 && distance > 0.0).then_some((distance, approach < 0.0))
        })
    }

    /// Whether the other lies inside this one, judged by its bounds and one of its points.
    pub fn encloses(&self, pool: &Pool, other: &Self) -> bool {
        // No modeller lines edges up with this direction.
        const RAY: DVec3 = DVec3::new(0.410_793, 0.739_187, 0.533_719);
        self.is_solid
            && self.bounds.contains(&other.bounds)
            && other.points().next().is_some_and(|point| {
                let crossings = self.crossings(pool, pool.point(point), RAY);
                crossings.map(|(_, is_front)| if is_front { -1 } else { 1 }).sum::<i64>() != 0
            })
    }
}

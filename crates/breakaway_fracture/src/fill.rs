//! Triangulates loops that lie in a plane: the caps of cuts and the patches of holes.
//!
//! Whatever the loops look like, the faces use each of their sides exactly once, so the result is
//! closed. Outlines with their holes get a constrained Delaunay triangulation, which makes no
//! needless slivers for later cuts to trip on. Loops that cross get their ears clipped instead.

use glam::{DVec2, DVec3};
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use crate::loops::sides;
use crate::pool::Pool;

/// Neighbours nearer than this share of their loop's length count as one place.
const SAME_PLACE: f64 = 1e-7;
/// Longer loops are thinned before their ears are clipped, which can take cubic time.
const MAX_EAR_LOOP: usize = 256;

#[derive(Clone, Copy)]
struct Vertex {
    point: u32,
    at: DVec2,
}

struct Ring {
    vertices: Vec<Vertex>,
    /// Negative for a hole.
    area: f64,
}

#[derive(Default)]
pub(crate) struct Filling {
    pub faces: Vec<[u32; 3]>,
    /// Whether loops crossed, so that faces overlap.
    pub is_tangled: bool,
}

/// Two axes in the plane with this unit normal, anticlockwise. The second points up, if it can.
pub(crate) fn plane_axes(normal: DVec3) -> (DVec3, DVec3) {
    let up = if normal.y.abs() < 0.9 { DVec3::Y } else { DVec3::Z };
    let across = up.cross(normal).normalize_or(DVec3::X);
    (across, normal.cross(across))
}

/// Fills loops that run anticlockwise about `normal`, leaving out those that run clockwise in them.
pub(crate) fn fill(pool: &Pool, loops: &[Vec<u32>], normal: DVec3) -> Filling {
    let mut filling = Filling::default();
    let (across, up) = plane_axes(normal);
    let flatten = |&point: &u32| Vertex {
        point,
        at: DVec2::new(pool.point(point).dot(across), pool.point(point).dot(up)),
    };
    let mut rings: Vec<Ring> = loops
        .iter()
        .filter_map(|points| Ring::new(points.iter().map(flatten).collect(), &mut filling.faces))
        .collect();
    rings.sort_by(|a, b| b.area.abs().total_cmp(&a.area.abs()));

    // An outline, then its holes.
    let mut polygons: Vec<Vec<Ring>> = Vec::new();
    for ring in rings {
        let surrounds = |polygon: &&mut Vec<Ring>| {
            polygon[0].area > 0.0 && polygon[0].contains(ring.vertices[0].at)
        };
        let outline = if ring.area < 0.0 { polygons.iter_mut().rfind(surrounds) } else { None };
        match outline {
            Some(polygon) => polygon.push(ring),
            None => polygons.push(vec![ring]),
        }
    }
    for polygon in polygons {
        if let Some(faces) = delaunay(&polygon) {
            filling.faces.extend(faces);
            continue;
        }
        filling.is_tangled = true;
        for ring in polygon {
            ring.clip_ears(&mut filling.faces);
        }
    }
    filling
}

impl Ring {
    /// The loop without the doubled points that triangles with no area leave, or none if that is
    /// all it was. Each gets a face with no area in turn.
    fn new(mut all: Vec<Vertex>, faces: &mut Vec<[u32; 3]>) -> Option<Self> {
        let near = sides(&all).map(|(a, b)| a.at.distance(b.at)).sum::<f64>() * SAME_PLACE;
        // Start after a real side, so that no run of doubles wraps around the end.
        let start = sides(&all).position(|(a, b)| a.at.distance(b.at) > near);
        all.rotate_left(start.map_or(0, |side| side + 1));
        let mut vertices = vec![all[0]];
        for (vertex, next) in sides(&all).skip(1) {
            let previous = vertices[vertices.len() - 1];
            if vertex.at.distance(previous.at) > near {
                vertices.push(vertex);
            } else if previous.point != next.point {
                faces.push([previous.point, vertex.point, next.point]);
            }
        }
        let area = sides(&vertices).map(|(a, b)| turn(all[0].at, a.at, b.at)).sum::<f64>() * 0.5;
        (vertices.len() >= 3).then_some(Self { vertices, area })
    }

    fn contains(&self, at: DVec2) -> bool {
        let crossings = sides(&self.vertices).filter(|(a, b)| {
            (a.at.y > at.y) != (b.at.y > at.y) && (turn(a.at, b.at, at) > 0.0) == (b.at.y > a.at.y)
        });
        crossings.count() % 2 == 1
    }

    /// Clips the shortest true ear each time, or if there is none, the smallest corner.
    fn clip_ears(self, faces: &mut Vec<[u32; 3]>) {
        let Self { mut vertices, area } = self;
        let corner = |all: &[Vertex], i: usize| {
            [all[(i + all.len() - 1) % all.len()], all[i], all[(i + 1) % all.len()]]
        };
        while vertices.len() > MAX_EAR_LOOP {
            faces.extend(
                (1..vertices.len()).step_by(2).map(|i| corner(&vertices, i).map(|v| v.point)),
            );
            vertices = vertices.into_iter().step_by(2).collect();
        }
        let turn = |a, b, c| turn(a, b, c) * area.signum();
        while vertices.len() >= 3 {
            let (mut ear, mut shortest) = (None, f64::INFINITY);
            let (mut smallest, mut least_area) = (0, f64::INFINITY);
            for i in 0..vertices.len() {
                let [a, b, c] = corner(&vertices, i).map(|v| v.at);
                let (size, length) = (turn(a, b, c), a.distance_squared(c));
                let is_inside = |v: &Vertex| {
                    turn(a, b, v.at) > 0.0 && turn(b, c, v.at) > 0.0 && turn(c, a, v.at) > 0.0
                };
                if size > length * SAME_PLACE
                    && length < shortest
                    && !vertices.iter().any(is_inside)
                {
                    (ear, shortest) = (Some(i), length);
                }
                if size.abs() < least_area {
                    (smallest, least_area) = (i, size.abs());
                }
            }
            let clipped = ear.unwrap_or(smallest);
            faces.push(corner(&vertices, clipped).map(|v| v.point));
            vertices.remove(clipped);
        }
    }
}

/// Twice the triangle's area, positive if it runs anticlockwise.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a).perp_dot(c - a)
}

/// The faces between an outline and its holes, or none if any of them touch or cross.
fn delaunay(polygon: &[Ring]) -> Option<Vec<[u32; 3]>> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let (mut points, mut rim) = (Vec::new(), Vec::new());
    for ring in polygon {
        let mut handles: Vec<FixedVertexHandle> = Vec::with_capacity(ring.vertices.len());
        for vertex in &ring.vertices {
            let handle =
                mesh.insert(mitigate_underflow(Point2::new(vertex.at.x, vertex.at.y))).ok()?;
            if handle.index() != points.len() {
                return None;
            }
            points.push(vertex.point);
            handles.push(handle);
        }
        rim.extend(sides(&handles));
    }
    for &(from, to) in &rim {
        if mesh.try_add_constraint(from, to).len() != 1 {
            return None;
        }
    }
    let mut is_filled = vec![false; mesh.num_all_faces()];
    let mut entries: Vec<_> = rim
        .iter()
        .map(|&(from, to)| mesh.get_edge_from_neighbors(from, to))
        .collect::<Option<_>>()?;
    let mut faces = Vec::new();
    while let Some(edge) = entries.pop() {
        let face = edge.face().as_inner()?;
        if !std::mem::replace(&mut is_filled[face.index()], true) {
            faces.push(face.vertices().map(|vertex| points[vertex.index()]));
            let inner = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            entries.extend(inner.map(|edge| edge.rev()));
        }
    }
    // Euler's count, which fails if a hole lies in another.
    (faces.len() + 4 == points.len() + 2 * polygon.len()).then_some(faces)
}

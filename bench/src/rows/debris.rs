//! A frame of debris, and making the pieces in the first place.

use std::f32::consts::TAU;

use breakaway::{Aabb, Impact, MeshId, Piece, Role, Settings, World};
use breakaway_content::{FractureSettings, Mesh, MeshPart, fracture};
use breakaway_testkit::scenes::panel;

use crate::clock::timed;
use crate::failure::Result;
use crate::heap::counted;
use crate::report::Row;
use crate::scene::{Scene, TICK_SECONDS};

const PIECES_PER_PROP: u32 = 16;
const LIVE_PIECES: u32 = 10_000;
const PROPS: u32 = LIVE_PIECES / PIECES_PER_PROP;

pub fn frame_rows() -> Result<Vec<Row>> {
    // A volley's first two seconds, in which its pieces fly, bounce and settle.
    let volleys = frames(1200, |frame| if frame % 120 == 0 { PROPS } else { 0 })?;
    let after_throwing: Vec<_> =
        volleys.chunks(120).flat_map(|volley| &volley[1..]).copied().collect();
    Ok(vec![
        Row::time("debris", &after_throwing)
            .of("A frame with 10,000 pieces, in the 2 s after they were thrown"),
        Row::time("debris_churn", &frames(1200, |_| 2)?)
            .of("A full pool of 10,000, with two more breaks in each frame"),
    ])
}

/// The seconds of each frame's breaks, update, and walk over every piece's placement. The first
/// half of the frames only fill the pool.
fn frames(count: u32, breaks_in: impl Fn(u32) -> u32) -> Result<Vec<f64>> {
    let mut definition = panel();
    let piece = |i| {
        let center = [(i % 4) as f32 * 0.5 - 0.75, (i / 4) as f32 * 0.25 + 0.125, 0.0];
        Piece::new(MeshId(i), Aabb::from_center_size(center, [0.5, 0.25, 0.1]))
    };
    definition.pieces = (0..PIECES_PER_PROP).map(piece).collect();
    let mut settings = Settings::default();
    settings.debris.max_pieces = LIVE_PIECES;
    let mut world = World::with_settings(Role::Authority, settings)?;
    let set = world.add_prop_set("props", [definition])?;
    let units = Scene::field((0..count).map(&breaks_in).sum()).units;
    world.set_units(set, &units)?;

    let (mut times, mut standing) = (Vec::new(), 0..);
    for frame in 0..count {
        let work = || {
            for unit in standing.by_ref().take(breaks_in(frame) as usize) {
                let point = units[unit as usize].placement.position;
                world.break_on_authority(
                    set,
                    unit,
                    Impact::default().at(point).with_velocity([30.0, 0.0, 0.0]),
                )?;
            }
            world.update(f64::from(frame) * f64::from(TICK_SECONDS));
            world.drain_events().for_each(drop);
            let placements = world.debris().flat_map(|batch| batch.placements);
            Result::Ok(placements.filter(|place| place.position[1].is_finite()).count())
        };
        let ((drawn, seconds), allocations) = counted(|| timed(work));
        if frame >= count / 2 {
            let drawn = drawn?;
            if drawn * 100 < LIVE_PIECES as usize * 95 {
                return Err(format!("only {drawn} pieces were live").into());
            }
            if allocations > 0 {
                return Err(format!("a frame allocated {allocations} times").into());
            }
            times.push(seconds);
        }
    }
    Ok(times)
}

/// Cutting a prop of 2,000 triangles into 16 pieces, with another seed each time.
pub fn fracture_row() -> Result<Row> {
    let mesh = tyre(50, 20);
    let mut times = Vec::new();
    for seed in 0..100 {
        let (broken, seconds) =
            timed(|| fracture(&mesh, &FractureSettings::new(PIECES_PER_PROP).with_seed(seed)));
        let pieces = broken?.pieces.len();
        if pieces != PIECES_PER_PROP as usize {
            return Err(format!("seed {seed} gave {pieces} pieces").into());
        }
        times.push(seconds);
    }
    Ok(Row::time("fracture", &times).of("Cutting 2,000 triangles into 16 pieces"))
}

/// A torus of `around` by `across` quadrilaterals: closed, curved, and not convex.
fn tyre(around: u32, across: u32) -> Mesh {
    let corner = |i: u32, j: u32| i % around * across + j % across;
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let (major, minor) = (TAU * i as f32 / around as f32, TAU * j as f32 / across as f32);
        let radius = 0.4 + 0.15 * minor.cos();
        positions.push([radius * major.cos(), 0.15 * minor.sin(), radius * major.sin()]);
        let [a, b, c, d] = [corner(i, j), corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j)];
        indices.extend([a, b, c, a, c, d]);
    }
    Mesh::new(vec![MeshPart::new(positions, indices)])
}

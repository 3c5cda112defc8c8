//! Closed meshes give closed pieces that fill the same space.

use breakaway_fracture::{FractureWarning, Mesh};
use glam::{DVec3, Vec3};

use crate::measure::*;
use crate::shapes::*;

fn solids() -> [(&'static str, Mesh); 7] {
    [
        ("cube", cube()),
        ("pane", Mesh::cuboid([-1.0, 0.0, 0.0], [1.0, 1.0, 0.004], Some(0))),
        ("torus", torus(1.0, 0.3)),
        ("lumpy ball", lumpy_ball()),
        ("hollow cube", hollow_cube()),
        ("fence", fence()),
        ("stack", stack()),
    ]
}

#[test]
fn pieces_are_closed_and_add_up_for_any_seed_and_count() {
    for (name, mesh) in solids() {
        for seed in 0..24 {
            let count = [1, 2, 3, 5, 8, 16, 16, 40, 100][seed as usize % 9];
            let (broken, what) = (cut(&mesh, count, seed), format!("{name}, seed {seed}"));
            assert_solid(&broken, count, volume(&mesh), &what);
            let is_harmless =
                |w: &FractureWarning| matches!(w, FractureWarning::DroppedTriangles { .. });
            assert!(broken.warnings.iter().all(is_harmless), "{what}: {:?}", broken.warnings);
            let least = broken.pieces.iter().map(volume).fold(f64::INFINITY, f64::min);
            assert!(least > volume(&mesh) / count as f64 / 100.0, "{what} has dust: {least}");
        }
    }
}

#[test]
fn pieces_fill_the_mesh_and_leave_its_holes_and_dents_empty() {
    let mut random = fastrand::Rng::with_seed(3);
    for (name, mesh) in solids() {
        let pieces = cut(&mesh, 12, 4).pieces;
        let min = Vec3::from(mesh.bounds().unwrap().0).as_dvec3();
        for _ in 0..100 {
            let point =
                min + size(&mesh).as_dvec3() * DVec3::new(random.f64(), random.f64(), random.f64());
            let around: i32 = pieces.iter().map(|piece| winding(piece, point).abs()).sum();
            assert_eq!(around, winding(&mesh, point), "{name} at {point}");
        }
    }
}

#[test]
fn a_cap_goes_around_a_cavity() {
    for piece in cut(&hollow_cube(), 2, 0).pieces {
        for triangle in triangles(piece.parts.last().unwrap()) {
            let middle = triangle.iter().sum::<DVec3>() / 3.0;
            assert!((middle - 0.5).abs().max_element() > 0.399, "{middle}");
        }
    }
}

#[test]
fn a_cavity_that_no_cut_meets_stays_in_its_piece() {
    let mesh = joined([cube(), inside_out(Mesh::cuboid([0.1; 3], [0.3; 3], Some(0)))]);
    for seed in 0..8 {
        assert_solid(&cut(&mesh, 20, seed), 20, 0.992, "bubble");
    }
}

#[test]
fn heaps_of_overlapping_and_flush_boxes_give_closed_pieces() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mesh = boxes((0..6).map(|_| {
            let min = [(); 3].map(|()| random.u8(0..4) as f32 * 0.25);
            (min, min.map(|c| c + random.u8(1..4) as f32 * 0.25))
        }));
        assert_solid(&cut(&mesh, 10, seed), 10, volume(&mesh), &format!("seed {seed}"));
    }
}

#[test]
fn size_and_distance_from_the_origin_do_not_matter() {
    for (scale, offset) in [(0.01, 0.0), (1e4, 0.0), (1.0, 500.0)] {
        let mesh = moved(fence(), |p| p.map(|c| c * scale + offset));
        assert_solid(&cut(&mesh, 16, 2), 16, volume(&mesh), &format!("scale {scale}"));
    }
}

#[test]
fn a_seed_gives_the_same_bits_on_every_machine() {
    let fingerprint = |seed| {
        let pieces = cut(&joined([fence(), hollow_cube()]), 16, seed).pieces;
        let parts = pieces.iter().flat_map(|piece| &piece.parts);
        let floats = |part: &breakaway_fracture::MeshPart| {
            [part.positions.as_flattened(), part.normals.as_flattened(), part.uvs.as_flattened()]
                .concat()
        };
        let words = parts.flat_map(|part| {
            floats(part).into_iter().map(|c| (c + 0.0).to_bits()).chain(part.indices.clone())
        });
        words.fold(0u64, |hash, word| (hash ^ word as u64).wrapping_mul(0x100_0000_01b3))
    };
    // Frozen: a change here changes the pieces in every game.
    assert_eq!([fingerprint(0), fingerprint(1)], [17389685170793074852, 9453524301938426738]);
    assert_ne!(fingerprint(0), fingerprint(2));
}

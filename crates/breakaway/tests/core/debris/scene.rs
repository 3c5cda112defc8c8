//! A fence to smash, ground to land on, and the pieces as a host would draw them.

use std::collections::BTreeMap;

use breakaway::*;
use glam::{Quat, Vec3};

pub const PIECES: usize = 8;

/// A panel 2 m long in eight boards.
pub fn panel() -> Definition {
    let mut panel = Definition::plain_box("panel", [2.0, 1.0, 0.1]);
    let board = |i: u32| {
        let (x, y) = ((i % 4) as f32 * 0.5 - 1.0, (i / 4) as f32 * 0.5);
        Piece::new(MeshId(10 + i), Aabb::new([x, y, -0.05], [x + 0.5, y + 0.5, 0.05]))
    };
    panel.pieces = (0..PIECES as u32).map(board).collect();
    panel.with_hit_response(HitResponse::new(HitEffect::Level(1)))
}

pub fn row(count: u32) -> Vec<Unit> {
    (0..count).map(|i| Unit::new(0, Placement::at([2.0 * i as f32, 0.0, 0.0]))).collect()
}

/// A piece as it is drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawn {
    pub placement: Placement,
    pub middle: Vec3,
    pub corners: [Vec3; 8],
}

/// Ground of any shape, which is found only from above.
pub struct Terrain {
    pub height: fn(Vec3) -> Option<f32>,
    pub questions: u32,
}

impl Host for Terrain {
    fn ground_below(&mut self, point: [f32; 3]) -> Option<f32> {
        self.questions += 1;
        (self.height)(point.into()).filter(|height| *height <= point[1] || !height.is_finite())
    }
}

pub struct Scene {
    pub world: World,
    pub set: SetId,
    pub now: f64,
    pub terrain: Terrain,
}

impl Scene {
    pub fn of(role: Role, definition: Definition, units: &[Unit]) -> Self {
        let mut world = World::new(role);
        let set = world.add_prop_set("fence", [definition]).unwrap();
        world.set_units(set, units).unwrap();
        world.update(0.0);
        Self { world, set, now: 0.0, terrain: Terrain { height: |_| None, questions: 0 } }
    }

    pub fn new(units: &[Unit]) -> Self {
        Self::of(Role::Authority, panel(), units)
    }

    pub fn tuned(mut self, tune: impl FnOnce(&mut DebrisSettings)) -> Self {
        let mut settings = self.world.settings().clone();
        tune(&mut settings.debris);
        self.world.set_settings(settings).unwrap();
        self
    }

    /// A car's hit on the middle of a unit, along Z.
    pub fn impact(&self, unit: u32, speed: f32) -> Impact {
        let bounds = self.world.prop_set(self.set).unwrap().unit_world_bounds(unit).unwrap();
        Impact::default().at(bounds.center()).with_velocity([0.0, 0.0, speed])
    }

    pub fn smash(&mut self, unit: u32, speed: f32) {
        assert!(self.world.break_on_authority(self.set, unit, self.impact(unit, speed)).unwrap());
    }

    pub fn run_at(&mut self, rate: f64, seconds: f64) {
        for _ in 0..(seconds * rate).round() as u32 {
            self.now += 1.0 / rate;
            self.world.update_with(self.now, &mut self.terrain);
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.run_at(60.0, seconds);
    }

    /// By unit and piece.
    pub fn drawn(&mut self) -> BTreeMap<(u32, u32), Drawn> {
        let pieces = self.world.prop_set(self.set).unwrap().definitions()[0].pieces.clone();
        let mut drawn = BTreeMap::new();
        for batch in self.world.debris() {
            let Piece { mesh, bounds, .. } = pieces[batch.piece as usize];
            assert_eq!((batch.set, batch.definition, batch.mesh), (self.set, 0, mesh));
            for (&placement, &unit) in batch.placements.iter().zip(batch.units) {
                assert!(Quat::from_array(placement.rotation).is_normalized());
                let corner =
                    |i: usize| [0, 1, 2].map(|axis| [bounds.min, bounds.max][i >> axis & 1][axis]);
                let corners = std::array::from_fn(|i| placement.transform_point(corner(i)).into());
                let middle = placement.transform_point(bounds.center()).into();
                drawn.insert((unit, batch.piece), Drawn { placement, middle, corners });
            }
        }
        drawn
    }

    pub fn count(&mut self) -> usize {
        self.world.debris().map(|batch| batch.placements.len()).sum()
    }

    pub fn units(&mut self) -> Vec<u32> {
        let mut units: Vec<_> = self.drawn().keys().map(|key| key.0).collect();
        units.dedup();
        units
    }

    /// Each unit's pieces' mean velocity over the next frame.
    pub fn velocities(&mut self) -> BTreeMap<u32, Vec3> {
        let before = self.drawn();
        self.run(1.0 / 60.0);
        let mut means = BTreeMap::new();
        for (key, after) in self.drawn() {
            *means.entry(key.0).or_default() +=
                (after.middle - before[&key].middle) * 60.0 / PIECES as f32;
        }
        means
    }

    /// The pieces lie still, each with a whole face on the ground and nothing under it.
    pub fn assert_lying_on(&mut self, ground: impl Fn(Vec3) -> f32) {
        let before = self.drawn();
        self.run(0.1);
        assert!(!before.is_empty());
        assert!(before == self.drawn(), "still moving");
        for piece in before.values() {
            let mut heights = piece.corners.map(|corner| corner.y - ground(corner));
            heights.sort_by(f32::total_cmp);
            assert!(
                heights[0] > -0.01 && heights[3] < 0.01 && heights[7] < 0.25,
                "{heights:?} at {}",
                piece.middle
            );
        }
    }
}

pub fn assert_same_places(a: &mut Scene, b: &mut Scene, offset: Vec3) {
    let (a, b) = (a.drawn(), b.drawn());
    assert!(!a.is_empty() && a.keys().eq(b.keys()));
    for (a, b) in a.values().zip(b.values()) {
        assert!(
            (0..8).all(|i| (a.corners[i] + offset).distance(b.corners[i]) < 0.02),
            "{a:?}\n{b:?}"
        );
    }
}

//! Scenes that tests and benchmarks share. The same arguments always give the same scene.
//!
//! ```
//! use breakaway::{Role, Step, World};
//! use breakaway_testkit::scenes::{self, Field};
//!
//! let field = Field::new(10_000, 1);
//! let mut world = World::new(Role::Authority);
//! let set = field.scene(scenes::panel()).add_to(&mut world, "field")?;
//! let (mut cars, step) = (field.cars(16), Step::new(1.0 / 60.0));
//! for _ in 0..60 {
//!     for car in &mut cars {
//!         *car = field.drive(car, step.seconds);
//!         world.sweep_contact_body(car, step)?;
//!     }
//! }
//! assert!(world.units(set)?.damaged_unit_count() > 0);
//! # Ok::<(), breakaway::Error>(())
//! ```

use std::f32::consts::TAU;
use std::sync::Arc;

use breakaway::{Body, BodyId, Definition, Error, Placement, Pose, SetId, Shape, Unit, World};
use fastrand::Rng;

/// A panel's length, height and thickness, in metres.
const PANEL_SIZE: [f32; 3] = [2.0, 1.0, 0.1];
/// A car's width, height and length, in metres. It drives along its own +Z.
pub const CAR_SIZE: [f32; 3] = [1.8, 1.2, 4.4];
/// In kilograms.
pub const CAR_MASS: f32 = 1200.0;
/// The speed of a field's cars, in metres a second.
pub const CAR_SPEED: f32 = 30.0;
/// Square metres of a field for each panel.
const AREA_PER_PANEL: f32 = 25.0;

/// The definitions and units of one prop set.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The kinds of prop.
    pub definitions: Arc<[Definition]>,
    /// Where they stand.
    pub units: Vec<Unit>,
}

impl Scene {
    /// Loads the scene into a world as a prop set, and lays it out.
    ///
    /// # Errors
    /// Those of [`World::add_prop_set`] and [`World::set_units`].
    pub fn add_to(&self, world: &mut World, name: &str) -> Result<SetId, Error> {
        let set = world.add_prop_set(name, self.definitions.clone())?;
        world.set_units(set, &self.units).map(|()| set)
    }
}

/// A panel of 12 kg that bodies pass through, that breaks at 60 kg and 2 m/s, and never respawns.
pub fn panel() -> Definition {
    Definition::plain_box("panel", PANEL_SIZE).with_mass(12.0).breaking_at(60.0, 2.0)
}

/// A contact body the size of a car, over the ground at `[x, z]` and driving at `speed`. With a
/// `yaw` of 0 it heads along +Z. Its number is its instigator too.
pub fn car(number: u32, [x, z]: [f32; 2], yaw: f32, speed: f32) -> Body {
    const CLEARANCE: f32 = 0.1;
    let pose = Pose::at([x, CAR_SIZE[1] / 2.0 + CLEARANCE, z]).with_yaw(yaw);
    Body::new(BodyId(number.into()), Shape::cuboid(CAR_SIZE), CAR_MASS, pose)
        .with_velocity([yaw.sin() * speed, 0.0, yaw.cos() * speed])
        .by(number)
        .as_contact_body()
}

/// A square around the origin, with panels at random places and turned at random about Y.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    panels: u32,
    seed: u64,
}

impl Field {
    /// A field just large enough for this many panels.
    pub fn new(panels: u32, seed: u64) -> Self {
        Self { panels, seed }
    }

    /// The length of a side, in metres.
    pub fn side(&self) -> f32 {
        (self.panels as f32 * AREA_PER_PANEL).sqrt()
    }

    /// The panels, all of definition 0. Their order says nothing of where they stand.
    pub fn units(&self) -> Vec<Unit> {
        let unit =
            |([x, z], yaw): ([f32; 2], f32)| Unit::new(0, Placement::at([x, 0.0, z]).with_yaw(yaw));
        self.places(self.panels, Rng::with_seed(self.seed)).map(unit).collect()
    }

    /// The panels with a definition, such as [`panel`].
    pub fn scene(&self, panel: Definition) -> Scene {
        Scene { definitions: [panel].into(), units: self.units() }
    }

    /// [Cars](car) at random places and headings, at [`CAR_SPEED`], numbered from 0.
    pub fn cars(&self, count: u32) -> Vec<Body> {
        let places = self.places(count, Rng::with_seed(self.seed).fork());
        (0..).zip(places).map(|(number, (at, yaw))| car(number, at, yaw, CAR_SPEED)).collect()
    }

    /// A car after a step. One that has left the field begins the step at the opposite edge.
    pub fn drive(&self, car: &Body, seconds: f32) -> Body {
        let (mut car, side) = (*car, self.side());
        for axis in [0, 2] {
            let at = &mut car.pose.position[axis];
            if at.abs() > side / 2.0 {
                *at -= side.copysign(*at);
            }
        }
        car.advanced(seconds)
    }

    fn places(&self, count: u32, mut rng: Rng) -> impl Iterator<Item = ([f32; 2], f32)> {
        let side = self.side();
        (0..count).map(move |_| ([(); 2].map(|()| (rng.f32() - 0.5) * side), rng.f32() * TAU))
    }
}

/// A solid fence along +X from the origin, in spans of 2 m, that respawns after 10 seconds.
///
/// Unit `3 * n` is a post, and the next two are the rails from it to the next post. A post links to
/// the rails on both its sides, and a rail needs its posts' support.
pub fn fence(spans: u32) -> Scene {
    let part = |name, size, mass| {
        let plain = Definition::plain_box(name, size).with_mass(mass);
        plain.solid().breaking_at(60.0, 2.0).respawning_after(10.0)
    };
    let (post, rail) = (part("post", [0.1, 1.2, 0.1], 8.0), part("rail", [1.9, 0.1, 0.05], 4.0));
    let unit = |index: u32| {
        let (span, x) = (index / 3, (index / 3) as f32 * 2.0);
        if let height @ 1.. = index % 3 {
            return Unit::new(1, Placement::at([x + 1.0, 0.45 * height as f32, 0.0]));
        }
        let beside = span.saturating_sub(1)..spans.min(span + 1);
        let rails = beside.flat_map(|span| [3 * span + 1, 3 * span + 2]);
        Unit::new(0, Placement::at([x, 0.0, 0.0])).linked_to(rails)
    };
    Scene {
        definitions: [post, rail.needing_support()].into(),
        units: (0..=3 * spans).map(unit).collect(),
    }
}

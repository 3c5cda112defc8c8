//! How one kind of prop is described, before it becomes meshes and a definition.

use breakaway::{Aabb, Definition, HitEffect, HitResponse};
use breakaway_fracture::Pattern;

use crate::model::Model;
use crate::palette::{self, Color};

/// What a prop is made of, which sets its sound and the colour of its broken faces.
#[derive(Clone, Copy)]
pub(crate) enum Stuff {
    Wood,
    Metal,
    Stone,
    Leaves,
    Plastic,
    Straw,
}

impl Stuff {
    fn feedback_and_inside(self) -> (&'static str, Color) {
        match self {
            Self::Wood => ("wood", palette::FRESH_WOOD),
            Self::Metal => ("metal", palette::STEEL),
            Self::Stone => ("stone", palette::PALE_STONE),
            Self::Leaves => ("leaves", palette::LIGHT_LEAF),
            Self::Plastic => ("plastic", palette::CREAM),
            Self::Straw => ("leaves", palette::STRAW),
        }
    }
}

pub(crate) struct Recipe {
    /// The rules; it names no mesh yet.
    pub(crate) definition: Definition,
    pub(crate) intact: Model,
    pub(crate) bent: Option<Model>,
    pub(crate) stump: Option<Model>,
    pub(crate) inside: Color,
    pub(crate) pieces: u32,
    pub(crate) pattern: Pattern,
}

impl Recipe {
    pub(crate) fn new(name: &str, stuff: Stuff, mass: f32, intact: Model) -> Self {
        let (feedback, inside) = stuff.feedback_and_inside();
        let mut definition = Definition::new(name, intact.bounds()).with_mass(mass);
        definition.feedback = Some(feedback.into());
        Self {
            definition,
            intact,
            bent: None,
            stump: None,
            inside,
            pieces: 8,
            pattern: Pattern::Chunks,
        }
    }

    pub(crate) fn rules(mut self, rules: impl FnOnce(Definition) -> Definition) -> Self {
        self.definition = rules(self.definition);
        self
    }

    /// Light enough that anything which moves breaks it, and so does any weapon.
    pub(crate) fn flimsy(self, mass: f32, speed: f32) -> Self {
        self.rules(|d| d.breaking_at(mass, speed).breaking_from_any_body())
            .shot_at(10.0)
            .blasted_at(10.0)
    }

    pub(crate) fn solid(self) -> Self {
        self.rules(Definition::solid)
    }

    pub(crate) fn breaking_at(self, mass: f32, speed: f32) -> Self {
        self.rules(|d| d.breaking_at(mass, speed))
    }

    pub(crate) fn respawning_after(self, seconds: f32) -> Self {
        self.rules(|d| d.respawning_after(seconds))
    }

    /// Each bullet this strong takes it one level up.
    pub(crate) fn shot_at(self, strength: f32) -> Self {
        let response = HitResponse::new(HitEffect::Steps(1)).for_kind("bullet");
        self.rules(|d| d.with_hit_response(response.with_min_strength(strength)))
    }

    /// An explosion this strong breaks it. Give it its bent stage first.
    pub(crate) fn blasted_at(self, strength: f32) -> Self {
        let broken = 1 + u8::from(self.bent.is_some());
        let response = HitResponse::new(HitEffect::Level(broken)).for_kind("explosion");
        self.rules(|d| d.with_hit_response(response.with_min_strength(strength)))
    }

    /// Only an upright pole this wide and tall is hit, not what it carries.
    pub(crate) fn hit_on_pole(mut self, width: f32, height: f32) -> Self {
        let pole = Aabb::from_center_size([0.0, height * 0.5, 0.0], [width, height, width]);
        self.definition.hit_boxes = vec![pole];
        self
    }

    pub(crate) fn bending_to(self, bent: Model) -> Self {
        let bent = Some(bent);
        Self { bent, ..self }
    }

    pub(crate) fn leaving(self, stump: Model) -> Self {
        let stump = Some(stump);
        Self { stump, ..self }
    }

    pub(crate) fn splintering(self) -> Self {
        let pattern = Pattern::Splinters;
        Self { pattern, ..self }
    }

    pub(crate) fn in_pieces(self, pieces: u32) -> Self {
        Self { pieces, ..self }
    }
}

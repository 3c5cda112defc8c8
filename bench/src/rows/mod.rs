//! The rows, in groups that share their set-up.

mod debris;
mod growth;
mod load;
mod network;
mod replication;
mod spikes;
mod sweep;
mod tick;

use std::fmt;

use breakaway_content::Level;
use clap::ValueEnum;

use crate::Result;
use crate::report::Row;
use crate::scene::Scene;

pub struct Options {
    pub level: Option<Level>,
    /// What every count of units is divided by.
    pub shrink: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Group {
    /// Each car's first hit, beside Rapier's shape casts.
    Sweep,
    /// A tick in which props break, beside a Rapier sensor for each prop.
    Tick,
    /// From a list of units to ready, and `memory`, beside Rapier's colliders.
    #[value(alias = "memory")]
    Load,
    /// `idle`, `busy` and `join`, beside bevy_replicon, which it builds and starts.
    #[value(aliases = ["idle", "busy", "join"])]
    Replication,
    /// `sweep` and `tick` along a fence 100 km long.
    Fence,
    /// `sweep` and `tick` with one huge unit among the small ones.
    Huge,
    /// `sweep` and `tick` in the level given with --level.
    Level,
    /// A tick as units, sets and clients grow in number.
    Growth,
    /// The worst tick of a mass respawn, a new generation and ten joins.
    Spikes,
    /// A frame with 10,000 live pieces.
    Debris,
    /// Cutting 2,000 triangles into 16 pieces.
    Fracture,
}

impl Group {
    pub fn all(has_level: bool) -> Vec<Self> {
        let all = Self::value_variants().iter().copied();
        all.filter(|&group| has_level || group != Self::Level).collect()
    }

    pub fn run(self, options: &Options) -> Result<Vec<Row>> {
        let million = 1_000_000 / options.shrink;
        let sweep_and_tick = |scene: Scene| {
            Ok(vec![
                sweep::row(&format!("sweep_{self}"), &scene)?,
                tick::row(&format!("tick_{self}"), &scene)?,
            ])
        };
        match self {
            Self::Sweep => Ok(vec![sweep::row("sweep", &Scene::field(million))?]),
            Self::Tick => Ok(vec![tick::row("tick", &Scene::field(million))?]),
            Self::Load => load::rows(&Scene::field(million)),
            Self::Replication => replication::rows(million / 10),
            Self::Fence => sweep_and_tick(Scene::fence(million / 20)),
            Self::Huge => sweep_and_tick(Scene::field_with_huge_unit(million)),
            Self::Level => {
                let level = options.level.as_ref().ok_or("it needs --level")?;
                sweep_and_tick(Scene::tiled(level, million)?)
            }
            Self::Growth => growth::rows(million),
            Self::Spikes => spikes::rows(million),
            Self::Debris => Ok(vec![debris::frame_row()?]),
            Self::Fracture => Ok(vec![debris::fracture_row()?]),
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

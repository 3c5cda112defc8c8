//! What a world holds. Its methods are in the files beside this one.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::store::Store;
use crate::bodies::{Body, BodyHit, ClientPath, Passings, ReplayLog};
use crate::collections::{Agenda, BoxTree, UnitSet};
use crate::definition::BreakThreshold;
use crate::error::Error;
use crate::geometry::Contact;
use crate::ids::{ClientId, Primitive, UnitPart};
use crate::impact::Impact;
use crate::limits::MAX_SETS;
use crate::props::RespawnRound;
use crate::replication::authority::{AuthoritySide, Claim, Request};
use crate::replication::client::ClientSide;
use crate::save::SavedSet;
use crate::settings::{Role, Settings};
use crate::time::{Clock, Millis};

/// One peer's sets, settings, events and replication.
///
/// It owns no socket, clock or thread. A frame reads top to bottom, though calls are safe in any order:
///
/// 1. In: [`handle_datagram`](Self::handle_datagram), [`sweep_contact_body`](Self::sweep_contact_body),
///    [`after_physics_step`](Self::after_physics_step), hits.
/// 2. [`update`](Self::update) with the time.
/// 3. Out: [`poll_event`](Self::poll_event), [`poll_instance_change`](Self::poll_instance_change),
///    [`poll_datagram`](Self::poll_datagram).
///
/// The [front page](crate) shows the whole loop.
pub struct World {
    pub(super) settings: Settings,
    pub(super) clock: Clock,
    pub(super) store: Store,
    pub(super) side: Side,
    /// How many sides this world has had, so that each draws other connection numbers.
    pub(super) sides_begun: u32,
    pub(super) respawn_alarms: Agenda,
    pub(super) any_body: AnyBodyCheck,
    pub(super) claims: Claims,
    pub(super) replay: ReplayLog,
    pub(super) passings: Passings,
    pub(super) primitives: FxHashMap<Primitive, Binding>,
    /// Saved state that waits for its set to be laid out, by name.
    pub(super) shelf: BTreeMap<String, SavedSet>,
    pub(super) scratch: Scratch,
}

pub(super) enum Side {
    Authority(Box<AuthoritySide>),
    Client(Box<ClientSide>),
    Preview,
}

impl Side {
    pub(super) fn new(role: Role, settings: &Settings, sides_begun: u32, now: Millis) -> Self {
        let seed = settings.connection_seed.unwrap_or_else(|| RandomState::new().hash_one(0));
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(&sides_begun.to_le_bytes(), seed) as u32;
        match role {
            Role::Authority => Self::Authority(Box::new(AuthoritySide::new(seed, now))),
            Role::Client => Self::Client(Box::new(ClientSide::new(seed))),
            Role::Preview => Self::Preview,
        }
    }

    pub(super) fn authority(&mut self) -> Result<&mut AuthoritySide, Error> {
        if let Self::Authority(authority) = self { Ok(authority) } else { Err(Error::NotAuthority) }
    }

    pub(super) fn client(&mut self) -> Result<&mut ClientSide, Error> {
        if let Self::Client(client) = self { Ok(client) } else { Err(Error::NotClient) }
    }
}

#[derive(Debug)]
pub(super) struct AnyBodyCheck {
    /// By slot, the world box around the flagged units that stand.
    pub standing: BoxTree,
    /// The slots whose boxes are out of date.
    pub stale: UnitSet,
    pub watched_sets: u32,
    /// No flagged definition asks for less mass, and none for less speed.
    pub least: Option<BreakThreshold>,
    pub ticking: UnitSet,
    pub next_check: Millis,
    /// The latest physics step, in seconds.
    pub step: f32,
}

impl Default for AnyBodyCheck {
    fn default() -> Self {
        Self {
            standing: BoxTree::default(),
            stale: UnitSet::new(MAX_SETS),
            watched_sets: 0,
            least: None,
            ticking: UnitSet::new(MAX_SETS),
            next_check: 0,
            step: 0.0,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Claims {
    pub claimants: FxHashMap<ClientId, Claimant>,
    /// Claims that wait for poses, each until its time.
    pub waiting: Vec<(Claim, Millis)>,
    pub requests: Vec<Request>,
}

impl Claims {
    pub(super) fn paths(&self) -> impl Iterator<Item = &ClientPath> {
        self.claimants.values().flat_map(|claimant| &claimant.paths)
    }

    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut ClientPath> {
        self.claimants.values_mut().flat_map(|claimant| &mut claimant.paths)
    }
}

#[derive(Debug, Default)]
pub(super) struct Claimant {
    pub paths: Vec<ClientPath>,
    /// Claims that the rate limit has yet to forgive, and as of when.
    pub recent_claims: (f32, Millis),
}

/// What a primitive stands for.
#[derive(Clone, Debug)]
pub(super) enum Binding {
    Batch { slot: u32, definition: u32 },
    Units { slot: u32, units: Range<u32> },
}

impl Binding {
    pub(super) fn slot(&self) -> u32 {
        let (Self::Batch { slot, .. } | Self::Units { slot, .. }) = self;
        *slot
    }
}

/// Lists that keep their memory from call to call, so that a steady tick allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// Each unit of a raise, the level asked of it, and whether the hook is asked for it.
    pub raised: Vec<(u32, u8, bool)>,
    pub gathered: Vec<u32>,
    pub batches: u64,
    pub contacts: Vec<(u32, Contact)>,
    pub hits: Vec<BodyHit>,
    pub struck: Vec<(UnitPart, Impact)>,
    pub bodies: Vec<Body>,
    pub round: RespawnRound,
    pub datagram: Vec<u8>,
}

impl World {
    /// What this peer is.
    pub fn role(&self) -> Role {
        match self.side {
            Side::Authority(_) => Role::Authority,
            Side::Client(_) => Role::Client,
            Side::Preview => Role::Preview,
        }
    }

    /// The figures that it runs with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A number that changes whenever a shown level changes or a set is laid out, moved or unloaded.
    /// While it stays the same, so does the answer to every query.
    pub fn revision(&self) -> u64 {
        self.store.revision
    }

    /// As [`revision`](Self::revision), but a change of level leaves it alone. While it stays the
    /// same, so does what [`for_each_unit_near`](Self::for_each_unit_near) finds.
    ///
    /// ```
    /// use breakaway::*;
    ///
    /// let mut world = World::new(Role::Authority);
    /// let set = world.add_prop_set("posts", [Definition::plain_box("post", [0.1, 1.0, 0.1])])?;
    /// world.set_units(set, &[Unit::new(0, Placement::IDENTITY)])?;
    /// let laid_out = world.layout_revision();
    /// world.break_on_authority(set, 0, Impact::default())?;
    /// assert_eq!(world.layout_revision(), laid_out);
    /// world.move_set(set, Pose::at([5.0, 0.0, 0.0]))?;
    /// assert_ne!(world.layout_revision(), laid_out);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn layout_revision(&self) -> u64 {
        self.store.layout_revision
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sets = self.store.slot_by_name.len();
        f.debug_struct("World")
            .field("role", &self.role())
            .field("sets", &sets)
            .finish_non_exhaustive()
    }
}

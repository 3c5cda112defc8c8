//! One slot of the world, and the set in it.

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::bodies::StandingBounds;
use crate::definition::Definition;
use crate::error::Error;
use crate::fingerprint::Fingerprint;
use crate::geometry::Contact;
use crate::host::Hooks;
use crate::ids::{Primitive, SetId};
use crate::impact::to_grid;
use crate::props::{Instances, Layout, RespawnTimers};
use crate::space::{Aabb, Pose};
use crate::units::{HitResponse, Units};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Occupancy {
    #[default]
    Vacant,
    Loaded,
    /// Unloaded on the authority, which keeps its levels and timers and still serves them.
    Dormant,
}

/// What a prop set has beyond its levels.
#[derive(Debug)]
pub(super) struct Props {
    pub layout: Layout,
    pub instances: Option<Instances>,
    /// Only on the authority, and only if some unit is flagged.
    pub standing: Option<StandingBounds>,
}

/// Where a set's frame stands in the world. Most stand unturned, which saves every query some work.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Frame {
    pub pose: Pose,
    is_turned: bool,
}

impl Frame {
    pub(super) fn new(pose: Pose) -> Self {
        Self { pose, is_turned: pose.rotation != Pose::IDENTITY.rotation }
    }

    #[inline]
    pub(super) fn vector_in(&self, vector: Vec3) -> Vec3 {
        if self.is_turned { self.pose.quat().conjugate() * vector } else { vector }
    }

    #[inline]
    pub(super) fn vector_out(&self, vector: Vec3) -> Vec3 {
        if self.is_turned { self.pose.quat() * vector } else { vector }
    }

    #[inline]
    pub(super) fn point_in(&self, point: Vec3) -> Vec3 {
        self.vector_in(point - self.pose.origin())
    }

    #[inline]
    pub(super) fn point_out(&self, point: Vec3) -> Vec3 {
        self.vector_out(point) + self.pose.origin()
    }

    #[inline]
    pub(super) fn pose_in(&self, pose: &Pose) -> Pose {
        let rotation =
            if self.is_turned { self.pose.quat().conjugate() * pose.quat() } else { pose.quat() };
        Pose::new(self.point_in(pose.origin()), rotation)
    }

    pub(super) fn pose_out(&self, pose: &Pose) -> Pose {
        Pose::new(self.point_out(pose.origin()), self.pose.quat() * pose.quat())
    }

    pub(super) fn box_in(&self, bounds: &Aabb) -> Aabb {
        bounds.placed(&self.pose_in(&Pose::IDENTITY).into())
    }

    pub(super) fn box_out(&self, bounds: &Aabb) -> Aabb {
        bounds.placed(&self.pose.into())
    }

    #[inline]
    pub(super) fn contact_out(&self, contact: Contact) -> Contact {
        Contact {
            point: self.point_out(contact.point),
            normal: self.vector_out(contact.normal),
            ..contact
        }
    }
}

#[derive(Default)]
pub(super) struct Set {
    pub occupancy: Occupancy,
    /// It rises with each load.
    pub version: u32,
    pub name: String,
    /// What the game sees: none until the set is laid out.
    pub units: Units,
    /// The authority's levels from an unload until the set is laid out again.
    pub kept: Option<Units>,
    /// None until the set is laid out.
    pub fingerprint: Option<Fingerprint>,
    pub timers: RespawnTimers,
    pub frame: Frame,
    /// None for bare units, and while dormant.
    pub props: Option<Props>,
    /// Those of bare units.
    pub hit_responses: Vec<HitResponse>,
    pub hooks: Option<Box<dyn Hooks>>,
    /// Those that the owner has bound.
    pub primitives: FxHashSet<Primitive>,
    pub has_instance_changes: bool,
}

impl Set {
    #[inline]
    pub(super) fn id(&self, slot: u32) -> SetId {
        SetId { slot, version: self.version }
    }

    /// The levels that are replicated and saved.
    pub(super) fn state(&self) -> &Units {
        self.kept.as_ref().unwrap_or(&self.units)
    }

    #[inline]
    pub(super) fn layout(&self) -> Option<&Layout> {
        self.props.as_ref().map(|props| &props.layout)
    }

    pub(super) fn require_props(&self) -> Result<&Props, Error> {
        self.props.as_ref().ok_or_else(|| Error::NotPropSet { set: self.name.clone() })
    }

    pub(super) fn require_bare(&self) -> Result<(), Error> {
        self.props.as_ref().map_or(Ok(()), |_| Err(Error::NotBareUnits { set: self.name.clone() }))
    }

    pub(super) fn require_unit(&self, unit: u32) -> Result<(), Error> {
        let unit_count = self.units.unit_count();
        if unit < unit_count { Ok(()) } else { Err(Error::UnitOutOfRange { unit, unit_count }) }
    }

    #[inline]
    pub(super) fn definition_of(&self, unit: u32) -> Option<&Definition> {
        self.layout().map(|layout| layout.definition_of(unit))
    }

    /// The level that the authority's calls read, or else the shown one.
    #[inline]
    pub(super) fn level(&self, unit: u32, is_confirmed: bool) -> u8 {
        if is_confirmed {
            self.units.confirmed_unit_level(unit)
        } else {
            self.units.unit_level(unit)
        }
    }

    #[inline]
    pub(super) fn max_level_of(&self, unit: u32) -> u8 {
        match self.units.max_level() {
            1 => 1,
            highest => self.definition_of(unit).map_or(highest, Definition::max_level),
        }
    }

    pub(super) fn hit_responses_of(&self, unit: u32) -> &[HitResponse] {
        self.definition_of(unit).map_or(&self.hit_responses, |definition| &definition.hit_responses)
    }

    pub(super) fn links_of(&self, unit: u32) -> &[u32] {
        self.layout().map_or(&[], |layout| layout.links.of(unit))
    }

    /// In the set's frame.
    pub(super) fn position_of(&self, unit: u32) -> Option<[f32; 3]> {
        self.layout().map(|layout| layout.geometry.placement(unit).position)
    }

    pub(super) fn anchor_of(&self, unit: u32) -> [i32; 3] {
        self.position_of(unit).map_or([0; 3], to_grid)
    }

    pub(super) fn world_bounds(&self) -> Aabb {
        self.layout().map_or(Aabb::EMPTY, |layout| self.frame.box_out(&layout.geometry.bounds()))
    }
}

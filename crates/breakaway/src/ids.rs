//! Handles: ours for sets, and the host's for its own things.

use std::fmt;

/// A loaded set in one [`World`](crate::World).
///
/// It goes stale when the set is unloaded, and never names another set. It means nothing on
/// another peer: peers know a set by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId {
    pub(crate) slot: u32,
    pub(crate) version: u32,
}

impl SetId {
    /// The id as one number, never 0, to keep in a host's user data.
    pub const fn to_bits(self) -> u64 {
        (self.version as u64) << 32 | self.slot as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits). Any other number makes a stale id.
    pub const fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, version: (bits >> 32) as u32 }
    }
}

/// The game's own number for a client, such as its transport's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "client {}", self.0)
    }
}

/// The other end of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    /// The authority, as a client sees it.
    Authority,
    /// A client, as the authority sees it.
    Client(ClientId),
}

/// The host engine's handle for a collider or a drawn batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Primitive(pub u64);

/// The host engine's handle for a rigid body or a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub u64);

/// The host's number for a mesh. The core only hands it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(pub u32);

/// One unit of one set. On a primitive, it says that the primitive is part of that unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitPart {
    /// The unit's set.
    pub set: SetId,
    /// The unit's index in the set.
    pub unit: u32,
}

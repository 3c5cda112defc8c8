//! When the plugin works.

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;

/// The plugin's systems, to order a game's own against.
///
/// The core is updated twice a frame. The first pass, just before the fixed steps, brings the
/// network's news to this frame's `FixedUpdate` and `Update`. The second, in `PostUpdate`, draws
/// and sends what those did. A game whose systems stay in `Update` and `FixedUpdate` needs no ordering.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BreakawaySystems {
    /// Follows the role, clients and assets, and takes in datagrams. In `RunFixedMainLoop`.
    Receive,
    /// Follows the transforms of sets, and of bodies that no physics engine moves. In `PostUpdate`.
    Follow,
    /// Moves the core's clock: predictions, claims, respawn and debris. In both passes.
    Update,
    /// Writes messages and triggers observers. In both passes.
    Events,
    /// Brings meshes, colliders and sounds into line with the units. In `PostUpdate`.
    Show,
    /// Writes [`OutgoingDatagram`](crate::OutgoingDatagram)s. In `PostUpdate`.
    Send,
    /// Gives solid units colliders near bodies. First in Avian's `PhysicsSchedule`.
    BeforePhysicsStep,
    /// Sweeps bodies' paths, and slows those that broke something. Last in Avian's `PhysicsSchedule`.
    AfterPhysicsStep,
}

/// The parts of [`BreakawaySystems::Show`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Showing {
    Colliders,
    Meshes,
    Sounds,
}

pub(crate) fn configure(app: &mut App) {
    use BreakawaySystems as Set;
    app.configure_sets(
        RunFixedMainLoop,
        (Set::Receive, Set::Update, Set::Events)
            .chain()
            .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
    )
    .configure_sets(
        PostUpdate,
        (Set::Follow, Set::Update, Set::Events, Set::Show, Set::Send)
            .chain()
            .before(TransformSystems::Propagate)
            // Or a mesh that is new in this frame would reach the renderer in the next.
            .before(AssetEventSystems),
    )
    .configure_sets(
        PostUpdate,
        (Showing::Colliders, Showing::Meshes, Showing::Sounds).chain().in_set(Set::Show),
    );
}

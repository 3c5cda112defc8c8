//! What this peer is.

use bevy::prelude::*;
use breakaway::Role;

use crate::world::BreakawayWorld;

/// Chooses the core's [`Role`]. Sets stay loaded when it changes.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum PeerRole {
    /// A client while `bevy_replicon` is connecting or connected to a server; otherwise the authority.
    #[default]
    Automatic,
    /// A dedicated server, a host or a single player.
    Authority,
    /// It predicts, and follows an authority.
    Client,
    /// An editor: units are shown intact, and nothing runs.
    Preview,
}

/// Ties the role to a game's own states.
pub trait PeerRoleAppExt {
    /// Sets [`PeerRole`] to `role` on entering `state`, and back to automatic on leaving it.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_breakaway::prelude::*;
    /// #[derive(States, Clone, Debug, PartialEq, Eq, Hash)]
    /// enum Mode {
    ///     Playing,
    ///     Editing,
    /// }
    ///
    /// App::new().set_peer_role_in(Mode::Editing, PeerRole::Preview);
    /// ```
    fn set_peer_role_in<S: States>(&mut self, state: S, role: PeerRole) -> &mut Self;
}

impl PeerRoleAppExt for App {
    fn set_peer_role_in<S: States>(&mut self, state: S, role: PeerRole) -> &mut Self {
        let set = |role| move |mut commands: Commands| commands.insert_resource(role);
        self.add_systems(OnEnter(state.clone()), set(role))
            .add_systems(OnExit(state), set(PeerRole::Automatic))
    }
}

/// Whether the networking library has joined a server, or is trying to.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct IsJoining(pub bool);

pub(crate) fn follow_role(
    choice: Res<PeerRole>,
    joining: Res<IsJoining>,
    mut world: ResMut<BreakawayWorld>,
) {
    world.set_role(match *choice {
        PeerRole::Automatic if joining.0 => Role::Client,
        PeerRole::Automatic | PeerRole::Authority => Role::Authority,
        PeerRole::Client => Role::Client,
        PeerRole::Preview => Role::Preview,
    });
}

//! What this peer is.

use bevy::prelude::*;
use bevy::state::state::{StateTransitionSystems, setup_state_transitions_in_world};
use breakaway::Role;

use crate::world::BreakawayWorld;

/// Chooses the core's [`Role`]. Sets stay loaded when it changes.
///
/// The core takes it up when the app starts, and then each frame in
/// [`BreakawaySystems::Receive`](crate::BreakawaySystems::Receive).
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
    /// `OnExit` systems still have the old role, and `OnEnter` systems the new one.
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
        let choose = |role, on_entering: bool| {
            let state = state.clone();
            move |now: Option<Res<State<S>>>, mut was_in: Local<bool>, mut commands: Commands| {
                let is_in = now.is_some_and(|now| *now.get() == state);
                if std::mem::replace(&mut *was_in, is_in) != is_in && is_in == on_entering {
                    commands.insert_resource(role);
                }
            }
        };
        setup_state_transitions_in_world(self.world_mut());
        let steps = (Choosing::Leave, Choosing::Enter, Choosing::Follow).chain();
        self.configure_sets(
            StateTransition,
            steps
                .after(StateTransitionSystems::ExitSchedules)
                .before(StateTransitionSystems::TransitionSchedules),
        )
        .add_systems(
            StateTransition,
            (
                choose(PeerRole::Automatic, false).in_set(Choosing::Leave),
                choose(role, true).in_set(Choosing::Enter),
                follow_role.run_if(resource_exists::<BreakawayWorld>).in_set(Choosing::Follow),
            ),
        )
    }
}

/// The core follows last, so that going between two states of one role is no change to it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Choosing {
    Leave,
    Enter,
    Follow,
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

//! Drawing, with Bevy's own materials, shadows, culling and instancing.
//!
//! Only units near a camera have entities, which come from a pool. A unit that nobody is near
//! costs a frame nothing.

mod batches;
mod debris;
mod looks;
mod materials;
mod meshes;
mod overlay;
mod settings;
mod streaming;

use bevy::prelude::*;

pub use batches::PropBatch;
pub use debris::DebrisPiece;
pub use meshes::to_bevy_mesh;
pub use overlay::{Overlay, OverlayGizmos};
pub use settings::DrawSettings;

use crate::schedule::{BreakawaySystems, Showing};
use crate::update::update_core;

pub(crate) fn is_possible(app: &App) -> bool {
    let world = app.world();
    world.contains_resource::<Assets<Mesh>>()
        && world.contains_resource::<Assets<StandardMaterial>>()
        && world.contains_resource::<Assets<Image>>()
}

/// The settings are there even if nothing is drawn, so that a server runs the same game code.
pub(crate) fn connect(app: &mut App, draws: bool) {
    app.init_resource::<DrawSettings>().init_resource::<Overlay>();
    if !draws {
        return;
    }
    app.init_resource::<settings::Viewers>()
        .init_resource::<looks::Looks>()
        .init_resource::<batches::Batches>()
        .add_systems(
            PostUpdate,
            (
                settings::find_viewers.in_set(BreakawaySystems::Update).before(update_core),
                (batches::make_batches, streaming::show_near_units, debris::show_debris)
                    .chain()
                    .in_set(Showing::Meshes),
            ),
        );
    if app.world().contains_resource::<GizmoConfigStore>() {
        app.init_gizmo_group::<OverlayGizmos>().add_systems(
            PostUpdate,
            overlay::draw
                .run_if(|overlay: Res<Overlay>| overlay.is_on)
                .after(debris::show_debris)
                .in_set(Showing::Meshes),
        );
    }
}

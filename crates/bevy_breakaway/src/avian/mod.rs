//! Bodies from Avian, and colliders in it.
//!
//! Before each step, solid units near a body get colliders, except those that a body is about to
//! break, so that it never stops dead first. After the step, the paths that bodies really took are
//! swept, and those that broke something solid are slowed. All of it runs in Avian's own schedule,
//! so it pauses, changes rate and replays with the physics.

mod colliders;
mod host;
mod look_ahead;
mod motions;
mod shapes;
mod step;

use avian3d::collider_tree::ColliderTrees;
use avian3d::prelude::*;
use bevy::prelude::*;

pub use colliders::{ColliderSettings, UnitCollider};
pub(crate) use host::PhysicsHost;
pub use step::StepNumber;

use crate::bodies::report_scripted;
use crate::schedule::{BreakawaySystems, Showing};

/// Does nothing if the app has no Avian.
pub(crate) fn connect(app: &mut App) {
    if !app.world().contains_resource::<ColliderTrees>() {
        return;
    }
    // Avian refuses to run an ambiguous schedule, and a game may have systems at either end of it.
    let before = BreakawaySystems::BeforePhysicsStep.before(PhysicsStepSystems::First);
    let after = BreakawaySystems::AfterPhysicsStep.after(PhysicsStepSystems::Last);
    app.init_resource::<motions::Motions>()
        .init_resource::<motions::StepHits>()
        .init_resource::<colliders::SolidUnits>()
        .add_observer(colliders::forget_body)
        .configure_sets(PhysicsSchedule, (before, after))
        .add_systems(
            PhysicsSchedule,
            (
                (look_ahead::clear_ways, look_ahead::follow_pushes, colliders::update)
                    .chain()
                    .in_set(BreakawaySystems::BeforePhysicsStep),
                (step::measure, step::sweep, step::slow_down)
                    .chain()
                    .in_set(BreakawaySystems::AfterPhysicsStep),
            )
                .ambiguous_with_all(),
        )
        .add_systems(
            PostUpdate,
            (
                host::report_driven.in_set(BreakawaySystems::Follow).after(report_scripted),
                colliders::update.in_set(Showing::Colliders),
            ),
        );
}

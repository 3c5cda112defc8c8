//! The order of the plugin's systems, and what it registers.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::gizmos::GizmoPlugin;
use bevy::prelude::*;
use bevy_breakaway::prelude::*;

use crate::support::*;

#[test]
fn no_system_is_ambiguous_with_another_of_the_plugins_or_with_avians_or_replicons() {
    use BreakawaySystems::*;

    let mut app = app_with(|app| {
        networked(app);
        drawing(app);
        app.init_asset::<bevy::mesh::skinning::SkinnedMeshInverseBindposes>()
            .add_plugins(GizmoPlugin);
    });
    app.frames(2);
    let passes = [
        (RunFixedMainLoop.intern(), &[Receive, Update, Events][..]),
        (PostUpdate.intern(), &[Follow, Update, Events, Show, Send]),
    ];
    let mut ambiguous = Vec::new();
    for (label, sets) in passes {
        let schedule = app.get_schedule(label).unwrap();
        let graph = schedule.graph();
        let set_of = |system| {
            sets.iter().find(|set| graph.systems_in_set(set.intern()).unwrap().contains(system))
        };
        let name =
            |key| schedule.systems().unwrap().find(|system| system.0 == key).unwrap().1.name();
        for (a, b, _) in &graph.conflicting_systems().0 {
            if let Some(set) = set_of(a).or(set_of(b)) {
                ambiguous.push(format!("{label:?}, {set:?}: {} and {}", name(*a), name(*b)));
            }
        }
    }
    assert!(ambiguous.is_empty(), "{ambiguous:#?}");
}

#[test]
fn the_components_can_be_reached_by_reflection() {
    let mut app = app_with(|_| {});
    let part = UnitPart { set: Entity::PLACEHOLDER, unit: 4 };
    let entity = app.spawn((part, ContactBody, Instigator(2)));
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let read = |name: &str| {
        let component = registry.get_with_short_type_path(name)?.data::<ReflectComponent>()?;
        component.reflect(app.world().entity(entity))
    };
    assert_eq!(read("UnitPart").unwrap().path::<u32>("unit").ok(), Some(&4));
    assert!(read("ContactBody").is_some() && read("Instigator").is_some());
}

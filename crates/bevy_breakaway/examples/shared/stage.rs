//! A lawn, a sun and a camera for the examples. Nothing here is Breakaway's.

use avian3d::prelude::*;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

pub fn plugin(app: &mut App) {
    // The examples load no files, so there is no asset folder to watch.
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    app.add_plugins((DefaultPlugins.set(assets), PhysicsPlugins::default()))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.75, 0.95)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, set_stage);
}

fn set_stage(mut commands: Commands, mut blocks: Blocks) {
    let eye = Transform::from_xyz(11.0, 7.0, 15.0).looking_at(Vec3::Y * 1.5, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, eye));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -2.0, -1.2), Vec3::Y)));
    let lawn = blocks.make(Vec3::new(400.0, 1.0, 400.0), Color::srgb(0.3, 0.5, 0.22));
    commands.spawn((
        lawn,
        RigidBody::Static,
        Friction::new(0.0).with_combine_rule(CoefficientCombine::Min),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
}

#[derive(SystemParam)]
pub struct Blocks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Blocks<'_> {
    /// The mesh and the collider of a coloured box.
    pub fn make(&mut self, size: Vec3, color: Color) -> impl Bundle + use<> {
        let mesh = Mesh3d(self.meshes.add(Cuboid::from_size(size)));
        (mesh, MeshMaterial3d(self.materials.add(color)), Collider::cuboid(size.x, size.y, size.z))
    }
}

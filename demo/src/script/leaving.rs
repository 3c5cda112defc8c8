//! Exits once there is a reason to, and every picture has come back from the GPU.

use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;

pub fn plugin(app: &mut App) {
    app.init_resource::<Leaving>().add_systems(Update, exit);
}

/// How the program will exit, once that is known.
#[derive(Resource, Default)]
pub struct Leaving(Option<AppExit>);

impl Leaving {
    pub fn is_decided(&self) -> bool {
        self.0.is_some()
    }

    pub fn succeed(&mut self) {
        self.0.get_or_insert(AppExit::Success);
    }

    pub fn fail(&mut self, message: &str) {
        if !self.0.as_ref().is_some_and(AppExit::is_error) {
            eprintln!("error: {message}");
            self.0 = Some(AppExit::error());
        }
    }
}

fn exit(
    leaving: Res<Leaving>,
    pictures: Query<(), With<Screenshot>>,
    mut was_decided: Local<bool>,
    mut exit: MessageWriter<AppExit>,
) {
    // One more frame, in which a screenshot that is still wanted is taken.
    if let Some(code) = leaving.0.clone().filter(|_| *was_decided && pictures.is_empty()) {
        exit.write(code);
    }
    *was_decided = leaving.is_decided();
}

//! Bevy's own plugins, set up for a window.

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;

use crate::cli::Options;

pub fn window_plugins(options: &Options) -> Result<PluginGroupBuilder, String> {
    if cfg!(target_os = "linux") && std::env::var_os("DISPLAY").is_none() {
        return Err(
            "DISPLAY is not set, so no window can open: try --dedicated, or xvfb-run".into()
        );
    }
    let window = Window { title: "Breakaway".into(), resolution: options.size.into(), ..default() };
    // Levels are read from their own path, so there is no asset folder to watch.
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..default() };
    Ok(DefaultPlugins
        .set(assets)
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin {
            // Otherwise a picture may lack whatever is drawn for the first time in it.
            synchronous_pipeline_compilation: options.screenshot.is_some()
                || options.record.is_some(),
            ..default()
        }))
}

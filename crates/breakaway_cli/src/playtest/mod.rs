//! `breakaway playtest`: an authority and bot clients smash a level over a bad network.
//!
//! `game` runs the peers in turn on one thread and one clock of its own, so a slow machine only
//! makes a run take longer. `verdict` then judges their logs and levels.

mod authority;
mod car;
mod client;
mod driver;
mod game;
mod journal;
mod loose;
mod messages;
mod network;
mod options;
mod peer;
mod report;
mod roads;
mod stage;
mod summary;
mod terrain;
mod verdict;
mod weapon;

use std::fs;
use std::path::{Path, PathBuf};

use breakaway_content::{DiskFiles, Level, LoadOptions};

use crate::outcome::{Failure, Outcome};
use crate::output;
use game::Game;
use options::Options;
use stage::Stage;
use summary::Summary;

#[derive(clap::Args)]
// So that a negative number gets its flag's own error, and is not taken for an unknown flag.
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A level file; without one, the built-in town
    level: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// Write each peer's log into this folder
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
    /// Write a page that replays the run on a map
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome, Failure> {
    args.options.check()?;
    let stage = match &args.level {
        Some(path) => {
            Stage::new(Level::load_from(&DiskFiles, path, &LoadOptions::SERVER)?, Vec::new())
        }
        None => Stage::town(),
    };
    stage.level.warnings.iter().for_each(|warning| output::report("warning", warning));
    prepare_outputs(args, &stage.level.files)?;

    let mut game = Game::new(&stage, &args.options)?;
    game.frames = args.report.is_some().then(Vec::new);
    game.play()?;
    let summary = Summary::of(&game);
    if let Some(warning) = summary.warning() {
        output::report("warning", warning);
    }
    if args.json {
        output::print(serde_json::to_string(&summary)?)?;
    } else {
        output::print(&summary)?;
    }
    if let Some(dir) = &args.log {
        write_logs(dir, &game)?;
    }
    if let Some(path) = &args.report {
        output::write_file(path, &stage.level.files, |file| report::write(file, &game, &summary))?;
    }
    Ok(summary.outcome())
}

/// Finds a bad path before the run and not after it.
fn prepare_outputs(args: &Args, inputs: &[PathBuf]) -> Result<(), Failure> {
    if let Some(dir) = &args.log {
        fs::create_dir_all(dir).map_err(|error| {
            Failure::in_file(dir, format_args!("cannot make the log folder: {error}"))
        })?;
    }
    Ok(args.report.iter().try_for_each(|path| output::check_file(path, inputs))?)
}

fn write_logs(dir: &Path, game: &Game) -> Result<(), Failure> {
    for peer in game.peers() {
        output::write_file(
            &dir.join(format!("{}.jsonl", peer.name)),
            &game.stage.level.files,
            |file| {
                peer.journal.lines.iter().try_for_each(|line| {
                    serde_json::to_writer(&mut *file, line)?;
                    writeln!(file)
                })
            },
        )?;
    }
    Ok(())
}

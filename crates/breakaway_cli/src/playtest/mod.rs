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
use peer::Peer;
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

    let mut game = Game::new(&stage, &args.options)?;
    prepare_outputs(args, &game)?;
    game.frames = args.report.is_some().then(Vec::new);
    let played = game.play();
    // The logs of a run that failed are the ones most wanted.
    let logged = args.log.iter().try_for_each(|dir| write_logs(dir, &game));
    played?;
    let summary = Summary::of(&game);
    let reported = args.report.iter().try_for_each(|path| {
        output::write_file(path, &stage.level.files, |file| report::write(file, &game, &summary))
    });
    if let Some(warning) = summary.warning() {
        output::report("warning", warning);
    }
    if args.json {
        output::print_beside(args.report.as_deref(), serde_json::to_string(&summary)?)?;
    } else {
        output::print_beside(args.report.as_deref(), &summary)?;
    }
    logged?;
    reported?;
    Ok(summary.outcome())
}

/// Finds a bad path before the run and not after it.
fn prepare_outputs(args: &Args, game: &Game) -> Result<(), Failure> {
    let inputs = &game.stage.level.files;
    if let Some(dir) = &args.log {
        fs::create_dir_all(dir).map_err(|error| {
            Failure::in_file(dir, format_args!("cannot make the log folder: {error}"))
        })?;
        game.peers().try_for_each(|peer| output::check_file(&log_path(dir, peer), inputs))?;
    }
    Ok(args.report.iter().try_for_each(|path| output::check_file(path, inputs))?)
}

fn log_path(dir: &Path, peer: &Peer) -> PathBuf {
    dir.join(format!("{}.jsonl", peer.name))
}

fn write_logs(dir: &Path, game: &Game) -> Result<(), Failure> {
    for peer in game.peers() {
        output::write_file(&log_path(dir, peer), &game.stage.level.files, |file| {
            peer.journal.lines.iter().try_for_each(|line| {
                serde_json::to_writer(&mut *file, line)?;
                writeln!(file)
            })
        })?;
    }
    Ok(())
}

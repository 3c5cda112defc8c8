//! Measures Breakaway beside what a studio would use instead. `docs/performance.md` has the method.

mod clock;
mod driving;
mod heap;
mod plot;
mod prop_colliders;
mod report;
mod rows;
mod scene;
mod script;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use rows::{Group, Options};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Breakaway beside Rapier and bevy_replicon, and checks that both sides agree.
#[derive(Parser)]
#[command(name = "breakaway_bench")]
struct Arguments {
    /// Print one JSON object in place of the table.
    #[arg(long)]
    json: bool,
    /// Run only these rows, with those that are measured in the same pass.
    #[arg(long, value_delimiter = ',', value_name = "ROWS")]
    only: Vec<Group>,
    /// A level to tile to a million units, for the `sweep_level` and `tick_level` rows.
    #[arg(long, value_name = "LEVEL.toml")]
    level: Option<PathBuf>,
    /// Draw the growth rows in this file.
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Use a hundredth of the units. It shows that every row runs and agrees, and no more.
    #[arg(long)]
    quick: bool,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: built without --release, so the times mean little");
    }
    let groups = match arguments.only.as_slice() {
        [] => Group::all(arguments.level.is_some()),
        only => only.to_vec(),
    };
    if arguments.plot.is_some() && !groups.contains(&Group::Growth) {
        return Err("--plot draws the growth rows: add `growth` to --only".into());
    }
    let options = Options {
        level: arguments.level.map(breakaway_content::Level::load).transpose()?,
        shrink: if arguments.quick { 100 } else { 1 },
    };
    let mut rows = Vec::new();
    for group in groups {
        eprintln!("measuring {group}");
        rows.extend(group.run(&options).map_err(|error| format!("{group}: {error}"))?);
    }
    if arguments.json {
        println!("{}", report::json(&rows));
    } else {
        print!("{}", report::table(&rows));
    }
    if let Some(path) = arguments.plot {
        std::fs::write(&path, plot::growth(&rows))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

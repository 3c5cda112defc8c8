//! How a command ends, and the exit code for it.

use std::fmt::Display;
use std::path::Path;
use std::process::ExitCode;

use crate::output;

pub const EXIT_CODES: &str =
    "Exit codes: 0 fine, warnings included; 1 a fault was found; 2 bad usage or unreadable input.";

/// What a command that did its job found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Fine,
    Fault,
}

/// Why a command could not do its job. `?` makes one of any error.
#[derive(Debug)]
pub struct Failure(String);

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Reports a failure. Clap exits with 2 for bad usage by itself.
pub fn exit_code(result: Result<Outcome, Failure>) -> ExitCode {
    match result {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Fault) => ExitCode::from(1),
        Err(Failure(message)) => {
            output::report("error", message);
            ExitCode::from(2)
        }
    }
}

//! Things that load, but are probably not what the designer meant.

use std::fmt;

/// One finding, which may stand for many like it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What sort of finding it is, for tools.
    pub kind: WarningKind,
    /// What is wrong and where, for people.
    pub message: String,
    /// How many cases it stands for.
    pub count: usize,
    /// The first few of those cases, if the message does not say it all.
    pub examples: Vec<String>,
}

/// The sorts of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A sheared node was given the nearest rotation and stretch.
    Sheared,
    /// Part of a file was left out, such as a missing texture.
    Skipped,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for example in &self.examples {
            write!(f, "\n    {example}")?;
        }
        match self.count.saturating_sub(self.examples.len()) {
            more if more > 0 && !self.examples.is_empty() => write!(f, "\n    and {more} more"),
            _ => Ok(()),
        }
    }
}

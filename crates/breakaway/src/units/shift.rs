//! A change of a shown level, and why it came.

use crate::impact::PackedImpact;

/// Why a unit's shown level changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// This peer predicted it.
    Predicted,
    /// The authority raised it, just now.
    Confirmed,
    /// A prediction timed out, or was cancelled or refused.
    RolledBack,
    /// It grew back.
    Respawned,
    /// A new generation began.
    NewGeneration,
    /// This peer learned of an older change: by joining, loading a set or a save, or late news.
    CaughtUp,
}

impl Cause {
    /// Its name in logs, such as `"rolled_back"`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Predicted => "predicted",
            Self::Confirmed => "confirmed",
            Self::RolledBack => "rolled_back",
            Self::Respawned => "respawned",
            Self::NewGeneration => "new_generation",
            Self::CaughtUp => "caught_up",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub unit: u32,
    pub old: u8,
    pub new: u8,
    pub cause: Cause,
    pub plays: bool,
    pub impact: Option<PackedImpact>,
}

impl Shift {
    pub(super) fn silent(unit: u32, old: u8, new: u8, cause: Cause) -> Self {
        Self { unit, old, new, cause, plays: false, impact: None }
    }
}

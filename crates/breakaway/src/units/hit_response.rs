//! What weapons do to a unit.

/// A rule that turns a [`Hit`](crate::Hit) into a level. Of those that match, the highest result wins.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitResponse {
    /// The kind of hit that it answers, such as `"bullet"`; with none, every kind.
    pub kind: Option<String>,
    /// The least strength that it answers, on the game's own scale.
    pub min_strength: f32,
    /// What it does.
    pub effect: HitEffect,
}

/// What a matching [`HitResponse`] does. Neither goes past the unit's maximum level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitEffect {
    /// Raises the unit to this level.
    Level(u8),
    /// Raises the unit by this many levels.
    Steps(u8),
}

impl HitResponse {
    /// A response to every hit, however weak.
    pub fn new(effect: HitEffect) -> Self {
        Self { kind: None, min_strength: 0.0, effect }
    }

    /// Only for hits of this kind.
    #[must_use]
    pub fn for_kind(self, kind: impl Into<String>) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// Only for hits at least this strong.
    #[must_use]
    pub fn with_min_strength(self, min_strength: f32) -> Self {
        Self { min_strength, ..self }
    }
}

/// The level that a hit gives a unit now at `level`, before its maximum applies.
pub(crate) fn level_after_hit(
    responses: &[HitResponse],
    kind: &str,
    strength: f32,
    level: u8,
) -> u8 {
    responses
        .iter()
        .filter(|r| strength >= r.min_strength && r.kind.as_deref().is_none_or(|k| k == kind))
        .map(|r| match r.effect {
            HitEffect::Level(to) => to,
            HitEffect::Steps(steps) => level.saturating_add(steps),
        })
        .fold(level, u8::max)
}

//! What happened in schedules, to show that they reach what they are meant to.

use std::collections::BTreeMap;

use breakaway::{ClaimStatus, Event, Peer, Problem, RaiseSource, Refusal};

/// How often each kind of event came, by a name such as `"caught_up"` or `"claim_stale"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    /// Each kind that came, in order of name, with its count.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.0.iter().map(|(&kind, &count)| (kind, count))
    }

    /// Adds another's counts.
    pub fn add(&mut self, other: &Self) {
        other.counts().for_each(|(kind, count)| *self.0.entry(kind).or_default() += count);
    }

    pub(super) fn count(&mut self, peer: Peer, event: &Event) {
        let kind = match event {
            Event::UnitLevelChanged(change) if peer != Peer::Authority => change.cause.as_str(),
            Event::UnitsRaised(raised) => match raised.source {
                RaiseSource::Hit => "raised_by_hit",
                RaiseSource::ContactBody(_) => "raised_by_contact_body",
                RaiseSource::AnyBody(_) => "raised_by_any_body",
                RaiseSource::Claim(_) => "raised_by_claim",
                _ => "raised_by_call",
            },
            Event::Claim(report) if peer == Peer::Authority => match report.status {
                ClaimStatus::AlreadyBroken => "claim_already_broken",
                ClaimStatus::Refused(Refusal::Stale) => "claim_stale",
                ClaimStatus::Refused(Refusal::Vetoed) => "claim_vetoed",
                ClaimStatus::Refused(_) => "claim_otherwise_refused",
                _ => return,
            },
            Event::Problem(Problem::LayoutMismatch { .. }) => "layout_mismatch",
            Event::Problem(Problem::GenerationAhead { .. }) => "generation_ahead",
            Event::Problem(Problem::SaveSkipped { .. }) => "save_skipped",
            _ => return,
        };
        *self.0.entry(kind).or_default() += 1;
    }
}

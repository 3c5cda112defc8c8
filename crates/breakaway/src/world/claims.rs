//! Deciding what clients claim. Nothing in a claim is trusted but which unit it is for.

use glam::Vec3;

use super::queries::roughly_swept;
use super::state::{Side, World};
use crate::bodies::{ClientBody, ClientPath, Outcome, legs};
use crate::error::{BAD_BODY, Error, within_limit};
use crate::events::{ClaimReport, ClaimStatus, Event, Problem, RaiseSource, Refusal};
use crate::ids::{BodyId, ClientId, Peer};
use crate::impact::Impact;
use crate::limits::MAX_CLIENT_BODIES;
use crate::replication::authority::{Claim, Request};
use crate::time::{Millis, millis, seconds};

/// A speed measured from poses lags and jitters, so it is given this factor and these metres a
/// second of benefit of the doubt, unless the body stands still.
const SPEED_DOUBT: (f32, f32) = (1.3, 0.3);
const STANDING_STILL: f32 = 0.05;

impl World {
    /// Tells the authority where a client's body is. Call it with each pose that the client sends,
    /// in order; passing over late ones is better than passing them on. Repeating the last one
    /// until the next comes does no harm.
    ///
    /// The client's claims are checked against these poses, and a client with none can claim nothing.
    /// It may have several bodies, told apart by their [ids](ClientBody::id). Each keeps units from
    /// respawning through it, and the first is the client's
    /// [viewpoint](Self::set_client_viewpoint).
    ///
    /// # Errors
    /// Not the authority, an unknown client, too many bodies, or NaN or a negative size or mass.
    pub fn report_client_body(&mut self, client: ClientId, body: ClientBody) -> Result<(), Error> {
        let authority = self.side.authority()?;
        let pose = body
            .pose
            .checked()
            .filter(|_| body.shape.is_valid() && body.mass >= 0.0)
            .ok_or(BAD_BODY)?;
        let known = self.claims.claimants.get(&client).map_or(&[][..], |claimant| &claimant.paths);
        let index = known.iter().position(|path| path.body.id == body.id).unwrap_or(known.len());
        within_limit(index + 1, MAX_CLIENT_BODIES, "bodies of one client")?;
        if index == 0 {
            authority.set_viewpoint(client, pose.origin())?;
        }
        let body = ClientBody { pose, ..body };
        let paths = &mut self.claims.claimants.entry(client).or_default().paths;
        match paths.get_mut(index) {
            Some(path) => path.report(body),
            None => paths.push(ClientPath::new(body)),
        }
        Ok(())
    }

    /// Forgets the client's body of this [id](ClientBody::id) and its path, as when its player
    /// leaves the car. One that is reported again begins a new path.
    pub fn remove_client_body(&mut self, client: ClientId, body: BodyId) {
        if let Some(claimant) = self.claims.claimants.get_mut(&client) {
            claimant.paths.retain(|path| path.body.id != body);
        }
    }

    pub(super) fn decide_claims(&mut self) {
        let (now, settings) = (self.clock.now(), self.settings.claims);
        for path in self.claims.paths_mut() {
            path.update(now, millis(settings.path_window), self.settings.max_body_speed);
        }
        let mut requests = std::mem::take(&mut self.claims.requests);
        for request in requests.drain(..) {
            match request {
                Request::Claim(mut claim) => {
                    if !self.is_within_rate(claim.client) {
                        claim.fault = Some(Refusal::RateLimited);
                    }
                    self.claims.waiting.push((claim, now + millis(settings.pose_wait)));
                }
                Request::LayoutMismatch { client, slot, difference } => {
                    let set = self.store.at(slot).name.clone();
                    self.store.events.report(Problem::LayoutMismatch {
                        set,
                        peer: Peer::Client(client),
                        difference,
                    });
                }
            }
        }
        self.claims.requests = requests;
        let mut waiting = std::mem::take(&mut self.claims.waiting);
        waiting.retain(|(claim, deadline)| match self.try_claim(claim) {
            ClaimStatus::Refused(Refusal::NoBody | Refusal::TooFar | Refusal::TooSlow)
                if now < *deadline =>
            {
                true
            }
            status => {
                self.conclude(claim, status);
                false
            }
        });
        self.claims.waiting = waiting;
    }

    fn is_within_rate(&mut self, client: ClientId) -> bool {
        let (now, rate) = (self.clock.now(), self.settings.claims.per_second);
        let (recent, as_of) = &mut self.claims.claimants.entry(client).or_default().recent_claims;
        *recent = (*recent - rate * seconds(now - std::mem::replace(as_of, now))).max(0.0);
        let is_within = *recent < rate;
        *recent += f32::from(u8::from(is_within));
        is_within
    }

    /// Breaks the unit if the claim holds.
    fn try_claim(&mut self, claim: &Claim) -> ClaimStatus {
        let refused = ClaimStatus::Refused;
        let is_there = |&slot: &u32| {
            self.store.at(slot).props.is_some()
                && claim.unit < self.store.at(slot).units.unit_count()
        };
        let (Some(slot), Side::Authority(authority)) = (claim.slot.filter(is_there), &self.side)
        else {
            return refused(claim.fault.unwrap_or(Refusal::NotLoaded));
        };
        let set = self.store.at(slot);
        if claim.fault != Some(Refusal::LayoutMismatch)
            && set.units.confirmed_unit_level(claim.unit) >= set.max_level_of(claim.unit)
        {
            return ClaimStatus::AlreadyBroken;
        }
        if let Some(fault) =
            claim.fault.or(authority.is_stale(claim, slot).then_some(Refusal::Stale))
        {
            return refused(fault);
        }
        // Where the body was while the unit was broken says nothing about it now.
        let since =
            self.clock.now().saturating_sub(authority.time_since_restored(slot, claim.unit));
        let impact = match self.impact_of_client(claim.client, slot, claim.unit, since) {
            Ok(impact) => impact,
            Err(reason) => return refused(reason),
        };
        if self
            .store
            .at_mut(slot)
            .hooks
            .as_mut()
            .is_some_and(|hooks| !hooks.allow_claim(claim.client, claim.unit, &impact))
        {
            return refused(Refusal::Vetoed);
        }
        self.raise(slot, claim.unit, &impact, RaiseSource::Claim(claim.client));
        ClaimStatus::Accepted
    }

    /// The impact of the first of a client's bodies that broke a unit, or why the one that came
    /// closest did not.
    fn impact_of_client(
        &self,
        client: ClientId,
        slot: u32,
        unit: u32,
        since: Millis,
    ) -> Result<Impact, Refusal> {
        let closeness = |reason: &Refusal| {
            [Refusal::NoBody, Refusal::TooLight, Refusal::TooFar]
                .iter()
                .take_while(|lesser| *lesser != reason)
                .count()
        };
        let mut closest = Refusal::NoBody;
        for path in
            self.claims.claimants.get(&client).into_iter().flat_map(|claimant| &claimant.paths)
        {
            match self.impact_on_path(path, slot, unit, since) {
                Ok(impact) => return Ok(impact),
                Err(reason) => closest = std::cmp::max_by_key(closest, reason, closeness),
            }
        }
        Err(closest)
    }

    /// The hardest that a body has lately hit a unit, if that is enough to break it.
    fn impact_on_path(
        &self,
        path: &ClientPath,
        slot: u32,
        unit: u32,
        since: Millis,
    ) -> Result<Impact, Refusal> {
        let set = self.store.at(slot);
        let layout = set.layout().ok_or(Refusal::NotLoaded)?;
        let (definition, level) =
            (layout.definition_of(unit), set.units.confirmed_unit_level(unit));
        let outcome = |speed| Outcome::of(definition, level, path.body.mass, speed);
        match outcome(f32::INFINITY) {
            Outcome::Immune => return Err(Refusal::Immune),
            Outcome::TooLight { .. } => return Err(Refusal::TooLight),
            _ => {}
        }
        let shape = path.body.shape.grown(self.settings.claims.tolerance);
        let (mut first_point, mut fastest) = (None, Vec3::ZERO);
        let place = set.frame.box_out(&layout.standing_bounds(unit));
        for (index, from, to) in path.moves_since(since) {
            if !roughly_swept(&shape, &from, to.origin() - from.origin()).intersects(&place) {
                continue;
            }
            let mut legs = legs(&shape, set.frame.pose_in(&from), set.frame.pose_in(&to));
            if let Some(contact) = legs.find_map(|leg| {
                layout.geometry.sweep_unit(unit, level, &shape, &leg.from, leg.motion)
            }) {
                first_point.get_or_insert(set.frame.point_out(contact.point));
                let velocity = path.velocity_at(index);
                if velocity.length_squared() > fastest.length_squared() {
                    fastest = velocity;
                }
            }
        }
        let point = first_point.ok_or(Refusal::TooFar)?;
        let speed = fastest.length();
        let doubted =
            if speed > STANDING_STILL { speed * SPEED_DOUBT.0 + SPEED_DOUBT.1 } else { speed };
        if outcome(doubted) != Outcome::Broke {
            return Err(Refusal::TooSlow);
        }
        let impact = Impact::default()
            .at(point)
            .with_velocity(fastest.clamp_length_max(self.settings.max_body_speed));
        Ok(Impact { instigator: path.body.instigator, ..impact })
    }

    fn conclude(&mut self, claim: &Claim, status: ClaimStatus) {
        tracing::debug!(client = claim.client.0, unit = claim.unit, ?status, "claim");
        if let (ClaimStatus::Refused(reason), Side::Authority(authority)) = (status, &mut self.side)
        {
            authority.refuse(claim, reason);
        }
        if let Some(set) = claim
            .slot
            .map(|slot| self.store.at(slot).id(slot))
            .filter(|&set| self.store.get(set).is_ok())
        {
            self.store.events.push(Event::Claim(ClaimReport {
                set,
                unit: claim.unit,
                client: Some(claim.client),
                status,
            }));
        }
    }
}

//! A body's path through the units, and what it breaks on the way.

use glam::Vec3;

use super::queries::roughly_swept;
use super::state::{Side, World};
use crate::bodies::{Body, BodyHit, Outcome, Step, Sweep, legs};
use crate::definition::Collision;
use crate::error::{BAD_BODY, Error, require};
use crate::events::RaiseSource;
use crate::geometry::Contact;
use crate::ids::UnitPart;
use crate::impact::Impact;
use crate::time::millis;

/// A path only slides along a solid unit if it meets it at less than this slope, and goes less
/// than this many metres into it. Depth alone would never stop a slow body at a high tick rate.
const GRAZE_SLOPE: f32 = 0.1;
const GRAZE_DEPTH: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Purpose {
    /// Only units that any body may break count, and what is not the authority breaks none.
    pub is_any_body: bool,
    /// Whether units break, or it is only a look ahead.
    pub is_real: bool,
}

impl World {
    /// Tests a contact body's path in one step, and breaks what it is heavy and fast enough for.
    ///
    /// Call it on the peer that drives the body, and on the authority if that simulates it too. The
    /// authority confirms the breaks. A client predicts them and, unless
    /// [`claim_contact_breaks`](crate::ClaimSettings::claim_contact_breaks) is off, claims them. A
    /// preview only tells. Afterwards, multiply the body's velocity by [`Sweep::speed_kept`].
    ///
    /// Sweep the path that the body really took, after the physics step: then a body that bounced off
    /// a wall breaks nothing behind it. A path that the body's velocity or
    /// [`max_body_speed`](crate::Settings::max_body_speed) cannot explain is a teleport, and meets nothing.
    ///
    /// # Errors
    /// NaN or a negative size, mass or time.
    pub fn sweep_contact_body(&mut self, body: &Body, step: Step) -> Result<Sweep<'_>, Error> {
        let is_real = !matches!(self.side, Side::Preview);
        self.sweep_alone(body, step, Purpose { is_any_body: false, is_real })
    }

    /// Tells what a body's path would do, and changes nothing.
    ///
    /// Before a physics step, give it the path that the body [is about to take](Body::advanced), and
    /// keep the colliders of the units that would give way from stopping it. For a body that is not a
    /// [contact body](Body::is_contact_body) it tells what the any-body check would do, which off the
    /// authority is nothing.
    ///
    /// # Errors
    /// NaN or a negative size, mass or time.
    pub fn foresee_sweep(&mut self, body: &Body, step: Step) -> Result<Sweep<'_>, Error> {
        self.sweep_alone(body, step, Purpose { is_any_body: !body.is_contact_body, is_real: false })
    }

    /// Says that the game is about to run its physics again from step number `tick`, as rollback
    /// netcode does.
    ///
    /// A unit that a body broke in a [numbered](Step::numbered) step from then on gives way to it
    /// once more, as [`Outcome::BrokeAgain`], with the same slowdown and no second play.
    pub fn begin_replay(&mut self, tick: u64) {
        self.replay.rewind_to(tick);
    }

    fn sweep_alone(
        &mut self,
        body: &Body,
        step: Step,
        purpose: Purpose,
    ) -> Result<Sweep<'_>, Error> {
        let body = body.checked().ok_or(BAD_BODY)?;
        require_step(step)?;
        self.scratch.hits.clear();
        let (speed_kept, is_blocked) = self.sweep(&body, step, purpose);
        Ok(Sweep { hits: &self.scratch.hits, speed_kept, is_blocked })
    }

    /// Adds the body's hits to the scratch. Returns the share of speed kept, and whether it was blocked.
    pub(super) fn sweep(&mut self, body: &Body, step: Step, purpose: Purpose) -> (f32, bool) {
        self.replay.note_step(step.number);
        if body.has_teleported(step.seconds, self.settings.max_body_speed) {
            return (1.0, false);
        }
        let mut contacts = std::mem::take(&mut self.scratch.contacts);
        self.find_contacts(body, purpose, &mut contacts);
        let (mut speed_kept, mut is_blocked) = (1.0, false);
        for (slot, contact) in contacts.drain(..) {
            let Some(hit) = self.meet(body, speed_kept, (slot, contact), step, purpose) else {
                continue;
            };
            self.scratch.hits.push(hit);
            speed_kept *= hit.speed_kept;
            if hit.is_solid && !hit.outcome.gave_way() && runs_into(body, &contact) {
                is_blocked = true;
                break;
            }
        }
        self.scratch.contacts = contacts;
        (speed_kept, is_blocked)
    }

    /// The level at which a body finds a unit, and whether that is only because of a replay.
    fn level_met(&self, body: &Body, slot: u32, unit: u32) -> (u8, bool) {
        let set = self.store.at(slot);
        let level = set.level(unit, matches!(self.side, Side::Authority(_)));
        let before = self.replay.level_in_replay(body.id, UnitPart { set: set.id(slot), unit });
        (before.unwrap_or(level), before.is_some())
    }

    /// Each unit on the path with its first contact, in the order met.
    fn find_contacts(&self, body: &Body, purpose: Purpose, contacts: &mut Vec<(u32, Contact)>) {
        for leg in legs(&body.shape, body.previous_pose, body.pose) {
            let earlier_legs = contacts.len();
            self.store.for_each_near(
                &roughly_swept(&body.shape, &leg.from, leg.motion),
                |slot, set, layout| {
                    if purpose.is_any_body
                        && set.props.as_ref().is_none_or(|props| props.standing.is_none())
                    {
                        return;
                    }
                    let level_of = |unit, definition: u32| {
                        let counts = !purpose.is_any_body
                            || layout.definitions[definition as usize].breaks_from_any_body;
                        counts.then(|| self.level_met(body, slot, unit).0)
                    };
                    let (from, motion) =
                        (set.frame.pose_in(&leg.from), set.frame.vector_in(leg.motion));
                    layout.geometry.sweep(&body.shape, &from, motion, level_of, |contact| {
                        let fraction = leg.start + contact.fraction * leg.share;
                        contacts
                            .push((slot, Contact { fraction, ..set.frame.contact_out(contact) }));
                    });
                },
            );
            if earlier_legs > 0 {
                contacts.sort_unstable_by(|a, b| {
                    (a.0, a.1.unit)
                        .cmp(&(b.0, b.1.unit))
                        .then(a.1.fraction.total_cmp(&b.1.fraction))
                });
                contacts.dedup_by_key(|(slot, contact)| (*slot, contact.unit));
            }
        }
        contacts.sort_unstable_by(|a, b| {
            a.1.fraction.total_cmp(&b.1.fraction).then((a.0, a.1.unit).cmp(&(b.0, b.1.unit)))
        });
    }

    /// None if the unit has gone meanwhile, with another on this path that links to it.
    fn meet(
        &mut self,
        body: &Body,
        share: f32,
        (slot, contact): (u32, Contact),
        step: Step,
        purpose: Purpose,
    ) -> Option<BodyHit> {
        let (unit, set) = (contact.unit, self.store.at(slot));
        let (level, is_replayed) = self.level_met(body, slot, unit);
        let definition = set
            .definition_of(unit)
            .filter(|definition| !definition.hit_boxes_at(level).is_empty())?;
        let (part, speed) = (UnitPart { set: set.id(slot), unit }, body.speed() * share);
        let is_passing = !is_replayed
            && contact.fraction == 0.0
            && level < definition.max_level()
            && self.passings.contains(body.id, part);
        let outcome = if is_replayed || is_passing {
            Outcome::BrokeAgain
        } else {
            Outcome::of(definition, level, body.mass, speed)
        };
        let hit = BodyHit {
            body: body.id,
            set: part.set,
            unit,
            fraction: contact.fraction,
            point: contact.point.into(),
            normal: contact.normal.into(),
            speed,
            is_solid: definition.collision == Collision::Solid,
            outcome,
            speed_kept: if is_passing { 1.0 } else { outcome.speed_kept(definition, body.mass) },
        };
        if purpose.is_real && outcome.gave_way() && matches!(self.side, Side::Client(_)) {
            // Past the latest that the prediction can roll back.
            let until = self.clock.now() + 2 * millis(self.settings.prediction_confirm_timeout);
            self.passings.note(body.id, part, until);
        }
        match outcome {
            Outcome::BrokeAgain if purpose.is_real => self.replay.redo(body.id, part, step.number),
            Outcome::Broke if purpose.is_real => {
                let impact = Impact::default()
                    .at(contact.point)
                    .with_velocity(Vec3::from(body.velocity) * share);
                self.break_by_body(
                    slot,
                    unit,
                    &Impact { instigator: body.instigator, ..impact },
                    body,
                    purpose,
                );
                if let Some(tick) = step.number {
                    self.replay.record(body.id, part, level, tick, self.clock.now());
                }
            }
            _ => {}
        }
        Some(hit)
    }

    fn break_by_body(
        &mut self,
        slot: u32,
        unit: u32,
        impact: &Impact,
        body: &Body,
        purpose: Purpose,
    ) {
        if matches!(self.side, Side::Authority(_)) {
            let source =
                if purpose.is_any_body { RaiseSource::AnyBody } else { RaiseSource::ContactBody };
            self.raise(slot, unit, impact, source(body.id));
        } else if self.settings.claims.claim_contact_breaks {
            self.predict_and_claim(slot, unit, impact);
        } else {
            self.predict(slot, unit, impact);
        }
    }
}

fn runs_into(body: &Body, contact: &Contact) -> bool {
    let motion = body.pose.origin() - body.previous_pose.origin();
    let inwards = -motion.dot(contact.normal);
    inwards > GRAZE_SLOPE * motion.length() || inwards * (1.0 - contact.fraction) > GRAZE_DEPTH
}

pub(super) fn require_step(step: Step) -> Result<(), Error> {
    require(
        step.seconds >= 0.0 && step.seconds.is_finite(),
        "step.seconds",
        "finite and not negative",
    )
}

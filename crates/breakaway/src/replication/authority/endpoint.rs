//! The authority's door to its clients.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::feed::{Feed, Feeds, Reset, Subscriber};
use super::flow::Fresh;
use super::journal::Raise;
use super::packer::Scratch;
use super::remote::{Reception, Remote};
use super::session::Session;
use super::source::{Claim, Request, Source};
use super::subscription::{Delivery, Subscription};
use crate::error::{Error, within_limit};
use crate::events::{EventQueue, Problem, Refusal};
use crate::fingerprint::Digest;
use crate::ids::{ClientId, Peer};
use crate::limits::{MAX_CLIENTS, MAX_DATAGRAM_BYTES};
use crate::replication::wire::upstream::{self, Message, Upstream};
use crate::replication::wire::{PROTOCOL_VERSION, Stamp, name_hash};
use crate::settings::{Budget, Settings};
use crate::stats::Stats;
use crate::time::{Millis, millis};

#[derive(Debug, Default)]
pub(crate) struct AuthoritySide {
    feeds: Feeds,
    /// The slots whose feeds have changes to hand out.
    changed: Vec<u32>,
    remotes: Vec<Option<Remote>>,
    places: FxHashMap<ClientId, u32>,
    /// The counts of clients that have been removed.
    departed: Stats,
    /// Where polling goes on.
    next_to_send: usize,
    last_revision: u64,
    last_session: u32,
    /// A datagram or a reset bears the present stamp, so the next change needs a later one.
    is_stamp_spent: bool,
    scratch: Scratch,
    messages: Vec<Message>,
}

impl AuthoritySide {
    pub(crate) fn new(seed: u32, now: Millis) -> Self {
        let mut feeds = Feeds::default();
        feeds.advance_to(now);
        Self { feeds, last_session: seed, is_stamp_spent: true, ..Self::default() }
    }

    pub(crate) fn add_client(
        &mut self,
        client: ClientId,
        now: Millis,
        budget: Budget,
    ) -> Result<(), Error> {
        if self.places.contains_key(&client) {
            return Err(Error::DuplicateClient(client));
        }
        within_limit(self.places.len() + 1, MAX_CLIENTS, "clients")?;
        let place = self.remotes.iter().position(Option::is_none).unwrap_or_else(|| {
            self.remotes.push(None);
            self.remotes.len() - 1
        });
        self.remotes[place].insert(Remote::new(client, place as u32, now)).earn_credit(0, budget);
        self.places.insert(client, place as u32);
        Ok(())
    }

    pub(crate) fn remove_client(&mut self, client: ClientId) -> Result<(), Error> {
        let place = self.places.remove(&client).ok_or(Error::UnknownClient(client))?;
        if let Some(remote) = self.remotes[place as usize].take() {
            self.departed.add(&remote.stats);
            remote.session.into_iter().for_each(|session| session.close(place, &mut self.feeds));
        }
        Ok(())
    }

    pub(crate) fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.remotes.iter().flatten().map(|remote| remote.id)
    }

    fn remote(&mut self, client: ClientId) -> Result<&mut Remote, Error> {
        let remote =
            self.places.get(&client).and_then(|&place| self.remotes[place as usize].as_mut());
        remote.ok_or(Error::UnknownClient(client))
    }

    pub(crate) fn set_budget(&mut self, client: ClientId, budget: Budget) -> Result<(), Error> {
        let remote = self.remote(client)?;
        remote.budget = Some(budget);
        remote.earn_credit(0, budget);
        Ok(())
    }

    pub(crate) fn set_viewpoint(&mut self, client: ClientId, viewpoint: Vec3) -> Result<(), Error> {
        self.remote(client).map(|remote| remote.viewpoint = Some(viewpoint))
    }

    pub(crate) fn shift_viewpoints(&mut self, offset: Vec3) {
        self.remotes
            .iter_mut()
            .flatten()
            .filter_map(|remote| remote.viewpoint.as_mut())
            .for_each(|at| *at += offset);
    }

    pub(crate) fn client_stats(&self, client: ClientId) -> Result<Stats, Error> {
        let remote =
            self.places.get(&client).and_then(|&place| self.remotes[place as usize].as_ref());
        remote.map(Remote::stats).ok_or(Error::UnknownClient(client))
    }

    pub(crate) fn total_stats(&self) -> Stats {
        let mut total = self.departed;
        self.remotes.iter().flatten().for_each(|remote| total.add(&remote.stats()));
        total
    }

    /// Offers a set, or offers it again with another layout.
    pub(crate) fn offer(&mut self, slot: u32, name: &str, digest: Digest) {
        if let Some(feed) = self.feeds.get_mut(slot) {
            feed.digest = digest;
            return self.reset(slot, Reset::Layout);
        }
        if self.feeds.by_slot.len() <= slot as usize {
            self.feeds.by_slot.resize_with(slot as usize + 1, || None);
        }
        let name_hash = name_hash(name);
        self.feeds.by_slot[slot as usize] = Some(Feed::new(name_hash, digest));
        self.feeds.slot_by_name.insert(name_hash, slot);
        self.reset(slot, Reset::Layout);
        for remote in self.remotes.iter_mut().flatten() {
            if let Some(session) = &mut remote.session
                && let Some(index) = session.by_name(name_hash)
            {
                session.attach(remote.place, index, &mut self.feeds);
            }
        }
    }

    pub(crate) fn withdraw(&mut self, slot: u32) {
        self.for_each_subscriber(slot, |session, index, feeds| {
            session.restart(index, None, false, feeds)
        });
        if let Some(feed) = self.feeds.by_slot.get_mut(slot as usize).and_then(Option::take) {
            self.feeds.slot_by_name.remove(&feed.name_hash);
        }
    }

    pub(crate) fn reset(&mut self, slot: u32, reset: Reset) {
        let stamp = self.stamp_a_change();
        self.is_stamp_spent = true;
        self.last_revision += 1;
        let Some(feed) = self.feeds.get_mut(slot) else {
            return;
        };
        feed.reset(reset, self.last_revision, stamp);
        self.for_each_subscriber(slot, |session, index, feeds| {
            session.restart(index, Some(slot), reset == Reset::Generation, feeds);
            if reset == Reset::Layout {
                session.owed.change(index, Subscription::forget_layout);
            }
        });
    }

    /// Tells the clients of a first generation, which resets nothing.
    pub(crate) fn announce_generation(&mut self, slot: u32) {
        self.last_revision += 1;
        let Some(feed) = self.feeds.get_mut(slot) else {
            return;
        };
        feed.revision = self.last_revision;
        self.for_each_subscriber(slot, |session, index, _| {
            session.owed.change(index, |s| s.intro = Delivery::Owed)
        });
    }

    pub(crate) fn has_subscribers(&self, slot: u32) -> bool {
        self.feeds.get(slot).is_some_and(|feed| !feed.subscribers.is_empty())
    }

    pub(crate) fn note_raise(&mut self, raise: Raise) {
        let stamp = self.stamp_a_change();
        if !self.feeds.journal.add(raise, stamp) {
            self.note_change(raise.slot, raise.unit);
        }
    }

    pub(crate) fn note_respawn(&mut self, slot: u32, unit: u32) {
        let stamp = self.stamp_a_change();
        self.feeds.journal.supersede(slot, unit);
        if let Some(feed) = self.feeds.get_mut(slot) {
            feed.note_respawn(unit, stamp);
        }
        self.note_change(slot, unit);
    }

    fn note_change(&mut self, slot: u32, unit: u32) {
        let Some(feed) = self.feeds.get_mut(slot).filter(|feed| !feed.subscribers.is_empty())
        else {
            return;
        };
        if feed.changes.is_empty() {
            self.changed.push(slot);
        }
        feed.changes.insert(unit);
    }

    fn stamp_a_change(&mut self) -> Stamp {
        self.feeds.stamp += u64::from(std::mem::take(&mut self.is_stamp_spent));
        self.feeds.stamp
    }

    /// Whether the claimed unit has been restored since the client last heard of it.
    pub(crate) fn is_stale(&self, claim: &Claim, slot: u32) -> bool {
        self.feeds.get(slot).is_none_or(|feed| {
            feed.epoch != claim.epoch
                || feed.last_respawn(claim.unit, self.feeds.stamp) > Some(claim.heard_at)
        })
    }

    /// How long ago a unit was last made intact, by a respawn or a reset.
    pub(crate) fn time_since_restored(&self, slot: u32, unit: u32) -> Millis {
        let now = self.feeds.stamp;
        self.feeds
            .get(slot)
            .map_or(0, |feed| now - feed.last_respawn(unit, now).unwrap_or(0).max(feed.reset_at))
    }

    pub(crate) fn refuse(&mut self, claim: &Claim, reason: Refusal) {
        let Ok(remote) = self.remote(claim.client) else {
            return;
        };
        remote.stats.claims_refused += 1;
        if let Some(session) = remote.session.as_mut().filter(|session| session.id == claim.session)
        {
            session.owed.add_refusal(claim.message, reason);
        }
    }

    pub(crate) fn handle_datagram(
        &mut self,
        client: ClientId,
        bytes: &[u8],
        events: &mut EventQueue,
    ) -> Result<(), Error> {
        let fits = bytes.len() <= MAX_DATAGRAM_BYTES as usize;
        let read = fits.then(|| upstream::read(bytes, &mut self.messages)).flatten();
        let remote = self.remote(client)?;
        remote.stats.count_received(bytes.len());
        match read {
            Some(Upstream::Datagram(_)) => {
                remote.enqueue(bytes);
                Ok(())
            }
            Some(Upstream::OtherVersion(theirs)) => {
                remote.owe_version_notice();
                if remote.other_version.replace(theirs).is_none() {
                    events.report(Problem::VersionMismatch { peer: Peer::Client(client), theirs });
                }
                Err(Error::VersionMismatch { ours: PROTOCOL_VERSION, theirs })
            }
            None => {
                remote.stats.datagrams_rejected += 1;
                Err(Error::MalformedDatagram)
            }
        }
    }

    /// The first half of an update: takes the time, and reads what the clients sent.
    pub(crate) fn receive(&mut self, now: Millis, requests: &mut Vec<Request>) {
        self.hand_out();
        if now > self.feeds.stamp {
            self.feeds.advance_to(now);
            self.is_stamp_spent = false;
        }
        let Self { feeds, messages, last_session, .. } = self;
        let mut reception = Reception { now, feeds, messages, requests, last_session };
        self.remotes.iter_mut().flatten().for_each(|remote| remote.read_inbox(&mut reception));
    }

    /// The second half: works out what each client is owed and may be sent.
    pub(crate) fn prepare(
        &mut self,
        now: Millis,
        elapsed: Millis,
        settings: &Settings,
        source: &impl Source,
    ) {
        self.hand_out();
        self.feeds
            .journal
            .drop_before(self.feeds.stamp.saturating_sub(millis(settings.fresh_window)));
        for remote in self.remotes.iter_mut().flatten() {
            let budget = remote.budget.unwrap_or(settings.budget);
            remote.earn_credit(elapsed, budget);
            let Some(session) = &mut remote.session else {
                continue;
            };
            remote.stats.datagrams_lost += session.update(now, &self.feeds);
            if let Some(center) = remote.viewpoint {
                let patience = u64::from(budget.bytes_per_second) / 2;
                session.search_near(
                    now,
                    (center, settings.near_radius),
                    patience,
                    &self.feeds,
                    source,
                );
            }
        }
    }

    pub(crate) fn poll_datagram(
        &mut self,
        now: Millis,
        settings: &Settings,
        source: &impl Source,
        bytes: &mut Vec<u8>,
    ) -> Option<ClientId> {
        self.hand_out();
        // A whole lap, so that a poll which was broken off early misses nobody.
        for _ in 0..self.remotes.len() {
            if self.next_to_send >= self.remotes.len() {
                self.next_to_send = 0;
            }
            if let Some(remote) = &mut self.remotes[self.next_to_send]
                && remote.write_next(
                    now,
                    remote.budget.unwrap_or(settings.budget),
                    &self.feeds,
                    source,
                    &mut self.scratch,
                )
            {
                self.scratch.writer.finish(bytes);
                self.is_stamp_spent = true;
                return Some(remote.id);
            }
            self.next_to_send += 1;
        }
        None
    }

    /// Tells each subscriber what has changed since the last call.
    fn hand_out(&mut self) {
        for number in self.feeds.journal.hand_out() {
            let Some(record) =
                self.feeds.journal.get(number).filter(|record| !record.is_superseded)
            else {
                continue;
            };
            let Raise { slot, unit, place, .. } = record.raise;
            for &Subscriber { client, subscription } in
                self.feeds.get(slot).map_or(&[][..], |feed| &feed.subscribers)
            {
                let Some(Remote { session: Some(session), viewpoint, .. }) =
                    &mut self.remotes[client as usize]
                else {
                    continue;
                };
                let distance = place
                    .zip(*viewpoint)
                    .map_or(0, |(place, viewpoint)| place.distance(viewpoint) as u32);
                session.owed.add_fresh(Fresh { record: number, subscription, unit, distance });
            }
        }
        while let Some(slot) = self.changed.pop() {
            self.for_each_subscriber(slot, |session, index, feeds| {
                feeds.get(slot).into_iter().for_each(|feed| {
                    session.owed.change(index, |s| s.dirty.add_all(&feed.changes))
                });
            });
            self.feeds.get_mut(slot).into_iter().for_each(|feed| feed.changes.clear());
        }
    }

    fn for_each_subscriber(&mut self, slot: u32, mut visit: impl FnMut(&mut Session, u32, &Feeds)) {
        for subscriber in self.feeds.get(slot).map_or(&[][..], |feed| &feed.subscribers) {
            if let Some(Remote { session: Some(session), .. }) =
                &mut self.remotes[subscriber.client as usize]
            {
                visit(session, subscriber.subscription, &self.feeds);
            }
        }
    }
}

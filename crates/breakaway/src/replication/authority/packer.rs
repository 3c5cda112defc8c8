//! Fills one datagram for one client: refusals, fresh raises, what is near, then the backlog.

use super::feed::{Feed, Feeds};
use super::flow::{Flow, Parcel, SetPart};
use super::journal::Record;
use super::session::{Owed, Session};
use super::source::Source;
use super::subscription::Delivery;
use crate::replication::wire::BitWriter;
use crate::replication::wire::downstream::{self, Header, Intro, SectionHeader, Tag};
use crate::replication::wire::raise::{self, Before, LinkWalk, Member, Target, Widths};
use crate::replication::wire::runs::{self, LEFT_OUT, Run, RunList};
use crate::time::Millis;

/// The ends of the refusals, a raise, a section and the sections, and the flag for more.
const CLOSING_BITS: usize = 1 + raise::END_BITS + 2 + 1 + 1;
/// Every so many datagrams the backlog goes first, so that endless fresh raises cannot starve it.
const BACKLOG_TURN: u64 = 4;
/// How often the client's time is echoed.
const ECHO_EVERY: Millis = 250;
/// A respawn longer ago than this is not worth an event of its own.
const RESPAWN_NEWS: u64 = 60_000;
/// About what a fresh raise takes.
const RAISE_BITS: usize = 96;

/// Lists that are kept from one datagram to the next.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub writer: BitWriter,
    runs: RunList,
    /// The units that a snapshot leaves out, or those of a raise that have links.
    units: Vec<u32>,
}

/// Nothing more fits.
struct Full;

/// Writes the next datagram of a session into the scratch's writer. A probe has no content.
pub(super) fn pack(
    session: &mut Session,
    (now, bytes, is_probe): (Millis, u32, bool),
    feeds: &Feeds,
    source: &impl Source,
    scratch: &mut Scratch,
) {
    let echo = session.time_to_echo.take_if(|_| now >= session.echo_from);
    if echo.is_some() {
        session.echo_from = now + ECHO_EVERY;
    }
    let header = Header {
        session: session.id,
        welcome: (!session.is_confirmed).then_some(session.token),
        sequence: session.flow.next_sequence,
        unresolved: session.flow.unresolved(),
        stamp: feeds.stamp,
        echo: echo.map(|(time, arrived)| (time, now - arrived)),
        messages_taken: std::mem::take(&mut session.owes_message_ack)
            .then_some(session.messages_taken),
    };
    header.write(&mut scratch.writer);

    let limit = if is_probe { 0 } else { bytes as usize * 8 - CLOSING_BITS };
    let mut packer = Packer {
        owed: &mut session.owed,
        flow: &mut session.flow,
        feeds,
        source,
        scratch,
        limit,
        open: None,
    };
    packer.refusals();
    if !is_probe {
        packer.sections(header.sequence % BACKLOG_TURN == BACKLOG_TURN - 1).ok();
    }
    packer.close_section();
    scratch.writer.flag(false);
    // What is owed may lapse unsent, and the client must then learn that there is no more.
    session.owes_datagram = !session.owed.is_empty();
    scratch.writer.flag(session.owes_datagram);
    session.flow.finish_datagram(now);
}

struct Packer<'a, S> {
    owed: &'a mut Owed,
    flow: &'a mut Flow,
    feeds: &'a Feeds,
    source: &'a S,
    scratch: &'a mut Scratch,
    limit: usize,
    /// The subscription whose section is being written.
    open: Option<u32>,
}

impl<'a, S: Source> Packer<'a, S> {
    fn sections(&mut self, is_backlog_turn: bool) -> Result<(), Full> {
        if is_backlog_turn && self.owed.fresh.len() * RAISE_BITS > self.limit {
            self.near()?;
            self.backlog()?;
        }
        self.fresh()?;
        self.near()?;
        self.backlog()
    }

    /// Writes something, and takes it back if it does not fit.
    fn attempt(&mut self, write: impl FnOnce(&mut BitWriter)) -> Result<(), Full> {
        let before = self.scratch.writer.len();
        write(&mut self.scratch.writer);
        if self.scratch.writer.len() > self.limit {
            self.scratch.writer.truncate(before);
            return Err(Full);
        }
        Ok(())
    }

    fn refusals(&mut self) {
        while let Some(&(message, reason)) = self.owed.refusals.front() {
            // They leave half the datagram to the state.
            let has_room = self.scratch.writer.len() < self.limit / 2;
            if !has_room
                || self
                    .attempt(|writer| downstream::write_refusal(writer, message, reason))
                    .is_err()
            {
                break;
            }
            self.owed.refusals.pop_front();
            self.flow.add_parcel(Parcel::Refusal(message, reason));
        }
        self.scratch.writer.flag(false);
    }

    fn feed_of(&self, index: u32) -> Option<(u32, &'a Feed)> {
        let slot = self.owed.subscriptions[index as usize].slot?;
        Some((slot, self.feeds.get(slot)?))
    }

    fn widths(&self, slot: u32) -> Widths {
        let units = self.source.units(slot);
        Widths::new(units.unit_count(), units.max_level())
    }

    fn add_part(&mut self, index: u32, part: SetPart) {
        let serial = self.owed.subscriptions[index as usize].serial;
        self.flow.add_parcel(Parcel::OfSet { subscription: index, serial, part });
    }

    fn open_section(&mut self, index: u32, slot: u32, feed: &Feed) -> Result<(), Full> {
        if self.open == Some(index) {
            return Ok(());
        }
        self.close_section();
        let subscription = &self.owed.subscriptions[index as usize];
        let intro = (subscription.intro != Delivery::Acked).then(|| Intro {
            revision: feed.revision,
            layout_revision: feed.layout_revision,
            save_revision: feed.save_revision,
            unit_count: feed.digest.unit_count,
            generation: self.source.units(slot).generation(),
            since: subscription.since,
            starts_intact: subscription.starts_intact,
        });
        let header = SectionHeader {
            load: subscription.load,
            epoch: feed.epoch,
            widths: self.widths(slot),
            intro,
        };
        self.attempt(|writer| header.write(writer))?;
        self.open = Some(index);
        if intro.is_some() {
            self.owed.subscriptions[index as usize].intro = Delivery::InFlight;
            self.add_part(index, SetPart::Intro { revision: feed.revision });
        }
        // Until it has the digest a client shows nothing, so a raise ahead of it would not play.
        self.digest(index, feed)
    }

    fn close_section(&mut self) {
        if self.open.take().is_some() {
            Tag::End.write(&mut self.scratch.writer);
        }
    }

    fn fresh(&mut self) -> Result<(), Full> {
        if !std::mem::replace(&mut self.owed.is_fresh_sorted, true) {
            // Sorting by distance splits sections, so it is done only when some must wait.
            let is_crowded = self.owed.fresh.len() * RAISE_BITS > self.limit;
            let fresh = self.owed.fresh.make_contiguous();
            fresh.sort_unstable_by_key(|f| {
                (if is_crowded { f.distance } else { 0 }, f.subscription, f.record)
            });
        }
        while let Some((index, record)) = self.next_fresh() {
            let Some((slot, feed)) = self.feed_of(index) else {
                break;
            };
            self.open_section(index, slot, feed)?;
            let (widths, age) = (self.widths(slot), self.feeds.stamp - record.stamp);
            let first = self.member(feed, record, Target::Index(record.raise.unit));
            self.attempt(|writer| {
                Tag::Raise.write(writer);
                raise::write_first(writer, widths, &first, age, &record.raise.impact);
            })?;
            self.take_fresh();
            let before = self.scratch.writer.len();
            let room = self.followers(index, feed, record);
            let has_followers = self.scratch.writer.len() > before;
            raise::write_end(&mut self.scratch.writer, has_followers);
            room?;
        }
        Ok(())
    }

    fn followers(&mut self, index: u32, feed: &Feed, first: &Record) -> Result<(), Full> {
        let (source, slot) = (self.source, first.raise.slot);
        let knows_links = self.owed.subscriptions[index as usize].layout_matches == Some(true);
        let (mut walk, mut last, mut is_first) = (LinkWalk::default(), first.raise.unit, true);
        self.scratch.units.clear();
        while let Some((_, record)) =
            self.next_fresh().filter(|(_, next)| next.raise.batch == first.raise.batch)
        {
            // Units without links add nothing to the walk, and every search would pass over them.
            if knows_links && !source.links(slot, last).is_empty() {
                self.scratch.units.push(last);
            }
            let (unit, linking) = (record.raise.unit, &self.scratch.units);
            let mut ahead = walk;
            let links =
                std::iter::from_fn(|| ahead.next(linking, |member| source.links(slot, member)));
            let mut in_reach = links.take(raise::MOST_SKIPPED as usize + 1);
            let target = match in_reach.position(|linked| linked == unit) {
                Some(skipped) => {
                    walk = ahead;
                    Target::Link(skipped as u32)
                }
                None => Target::Offset(unit as i32 - last as i32),
            };
            let (member, widths) = (self.member(feed, record, target), self.widths(slot));
            self.attempt(|writer| raise::write_follower(writer, widths, &member, is_first))?;
            self.take_fresh();
            (last, is_first) = (unit, false);
        }
        Ok(())
    }

    /// The subscription and record of the next raise that is still fresh.
    fn next_fresh(&mut self) -> Option<(u32, &'a Record)> {
        loop {
            let fresh = *self.owed.fresh.front()?;
            if self.owed.is_still_fresh(&fresh, self.feeds) {
                return Some((fresh.subscription, self.feeds.journal.get(fresh.record)?));
            }
            self.owed.fresh.pop_front();
        }
    }

    fn take_fresh(&mut self) {
        if let Some(fresh) = self.owed.fresh.pop_front() {
            self.flow.add_parcel(Parcel::Fresh(fresh));
        }
    }

    fn member(&self, feed: &Feed, record: &Record, target: Target) -> Member {
        let now = self.feeds.stamp;
        let respawn_age = || {
            feed.last_respawn(record.raise.unit, now)
                .map(|at| now - at)
                .filter(|&age| age < RESPAWN_NEWS)
        };
        let before =
            if record.raise.was_intact { Before::Intact } else { Before::Damaged(respawn_age()) };
        Member { target, level: record.raise.level, before }
    }

    fn near(&mut self) -> Result<(), Full> {
        while let Some(&(index, first)) = self.owed.near.last() {
            let Some((slot, feed)) = self.feed_of(index) else {
                break;
            };
            self.open_section(index, slot, feed)?;
            let (subscription, units) =
                (&self.owed.subscriptions[index as usize], self.source.units(slot));
            self.scratch.runs.restart(first);
            for &(_, unit) in self.owed.near.iter().rev().take_while(|near| near.0 == index) {
                if !subscription.goes_as_raise(slot, unit, self.feeds) {
                    self.scratch.runs.push(unit, units.confirmed_unit_level(unit));
                }
            }
            let unsent = self.changed_levels(index, first);
            let is_sent = |near: &mut (u32, u32)| {
                near.0 == index && unsent.is_none_or(|unsent| near.1 < unsent)
            };
            while self.owed.near.pop_if(is_sent).is_some() {}
            unsent.map_or(Ok(()), |_| Err(Full))?;
        }
        Ok(())
    }

    fn backlog(&mut self) -> Result<(), Full> {
        while let Some(index) = self.owed.queue.pop_front() {
            let served = self.serve(index);
            // If it is still owed something, this puts it at the back.
            self.owed.change(index, |subscription| subscription.is_queued = false);
            served?;
        }
        Ok(())
    }

    fn serve(&mut self, index: u32) -> Result<(), Full> {
        let subscription = &mut self.owed.subscriptions[index as usize];
        let is_snapshot_turn = subscription.is_snapshot_turn;
        subscription.is_snapshot_turn = !is_snapshot_turn;
        let is_owed = subscription.owes_anything();
        let Some((slot, feed)) = self.feed_of(index).filter(|_| is_owed) else {
            return Ok(());
        };
        self.open_section(index, slot, feed)?;
        if is_snapshot_turn {
            self.snapshot(index, slot)?;
        }
        self.dirty(index, slot)?;
        self.snapshot(index, slot)
    }

    fn digest(&mut self, index: u32, feed: &Feed) -> Result<(), Full> {
        if self.owed.subscriptions[index as usize].digest == Delivery::Owed {
            self.attempt(|writer| downstream::write_digest(writer, &feed.digest))?;
            self.owed.subscriptions[index as usize].digest = Delivery::InFlight;
            self.add_part(index, SetPart::Digest);
        }
        Ok(())
    }

    /// The bits left for the entries of a block of levels, if a block fits at all.
    fn room_for_runs(&self) -> Option<usize> {
        self.limit.checked_sub(
            self.scratch.writer.len() + downstream::LEVELS_START_BITS + runs::HEADER_BITS,
        )
    }

    fn dirty(&mut self, index: u32, slot: u32) -> Result<(), Full> {
        let units = self.source.units(slot);
        loop {
            let room = self.room_for_runs().unwrap_or(0);
            let subscription = &mut self.owed.subscriptions[index as usize];
            let dirty = &subscription.dirty;
            let Some(first) = dirty.next(subscription.dirty_cursor).or_else(|| dirty.next(0))
            else {
                return Ok(());
            };
            self.scratch.runs.restart(first);
            let mut next = Some(first);
            while let Some(unit) = next.filter(|_| !self.scratch.runs.overflows(room)) {
                let level = units.confirmed_unit_level(unit);
                if level > 0 && subscription.goes_as_raise(slot, unit, self.feeds) {
                    subscription.dirty.remove(unit);
                } else {
                    self.scratch.runs.push(unit, level);
                }
                next = subscription.dirty.next(unit + 1);
            }
            let unsent = self.changed_levels(index, first);
            self.owed.subscriptions[index as usize].dirty_cursor = unsent.unwrap_or(0);
            unsent.map_or(Ok(()), |_| Err(Full))?;
        }
    }

    /// Writes as many of the gathered runs as fit. Returns the first unit that did not.
    fn changed_levels(&mut self, index: u32, from: u32) -> Option<u32> {
        let plan = self.scratch.runs.plan(self.room_for_runs().unwrap_or(0));
        if plan.count > 0 {
            downstream::write_levels_start(&mut self.scratch.writer, from, None);
            self.scratch.runs.write(&plan, &mut self.scratch.writer);
        }
        for at in 0..plan.count {
            let run = self.scratch.runs.runs()[at];
            self.owed.subscriptions[index as usize].dirty.remove_range(run.start, run.end);
            self.add_part(index, SetPart::Levels { start: run.start, end: run.end });
        }
        self.scratch.runs.runs().get(plan.count).map(|run| run.start)
    }

    fn snapshot(&mut self, index: u32, slot: u32) -> Result<(), Full> {
        let units = self.source.units(slot);
        while let Some(range) = self.owed.subscriptions[index as usize].snapshot.last().cloned() {
            let room = self.room_for_runs().ok_or(Full)?;
            let Scratch { writer, runs, units: left_out } = &mut *self.scratch;
            // A level here would swallow the raise, which would then not play.
            let records =
                self.feeds.journal.since(self.owed.subscriptions[index as usize].first_record);
            left_out.clear();
            left_out.extend(
                records.filter(|r| r.raise.slot == slot && !r.is_superseded).map(|r| r.raise.unit),
            );
            left_out.sort_unstable();

            runs.restart(range.start);
            let mut next = units.next_damaged(range.start, range.end);
            while let Some(unit) = next.filter(|_| !runs.overflows(room)) {
                // A run at a time, since a few bytes of budget may stand for millions of units.
                let skipped = left_out.get(left_out.partition_point(|&other| other < unit));
                let stop = skipped.map_or(range.end, |&skipped| skipped.min(range.end));
                let level = units.confirmed_unit_level(unit);
                let run = if stop == unit {
                    Run { start: unit, end: unit + 1, level: LEFT_OUT }
                } else {
                    let end = units.next_not_at(level, unit + 1, stop).unwrap_or(stop);
                    Run { start: unit, end, level }
                };
                runs.push_run(run);
                next = units.next_damaged(run.end, range.end);
            }
            let plan = runs.plan(room);
            let end = runs.runs().get(plan.count).map_or(range.end, |unsent| unsent.start);
            if plan.count == 0 && end < range.end {
                return Err(Full);
            }
            downstream::write_levels_start(writer, range.start, Some(end));
            runs.write(&plan, writer);
            self.add_part(index, SetPart::Snapshot { start: range.start, end });
            let snapshot = &mut self.owed.subscriptions[index as usize].snapshot;
            snapshot.pop();
            if end < range.end {
                snapshot.push(end..range.end);
                return Err(Full);
            }
        }
        Ok(())
    }
}

//! Which of the authority's datagrams have arrived.

use crate::replication::wire::WINDOW;
use crate::replication::wire::downstream::Header;
use crate::replication::wire::upstream::Ack;
use crate::time::Millis;

#[derive(Clone, Copy, Debug)]
struct Latest {
    sequence: u64,
    unresolved: u64,
    has_more: bool,
    at: Millis,
}

#[derive(Debug)]
pub(super) struct Receipts {
    /// At each place, the highest sequence that has arrived for it.
    arrived: Box<[Option<u64>; WINDOW as usize]>,
    latest: Option<Latest>,
    /// The highest sequence that came and could not be acted on in full.
    passed_over: u64,
}

impl Default for Receipts {
    fn default() -> Self {
        Self { arrived: Box::new([None; WINDOW as usize]), latest: None, passed_over: 0 }
    }
}

impl Receipts {
    pub(super) fn has(&self, sequence: u64) -> bool {
        self.arrived[(sequence % WINDOW) as usize] == Some(sequence)
    }

    pub(super) fn add(&mut self, header: &Header, has_more: bool, now: Millis) {
        let place = &mut self.arrived[(header.sequence % WINDOW) as usize];
        *place = Some(header.sequence).max(*place);
        if self.latest.is_none_or(|latest| latest.sequence < header.sequence) {
            self.latest = Some(Latest {
                sequence: header.sequence,
                unresolved: header.unresolved,
                has_more,
                at: now,
            });
        }
    }

    pub(super) fn pass_over(&mut self, sequence: u64) {
        self.passed_over = self.passed_over.max(sequence);
    }

    pub(super) fn ack(&self, now: Millis) -> Option<Ack> {
        let latest = self.latest?;
        let mut ack = Ack {
            latest: latest.sequence,
            held: now - latest.at,
            span: latest.unresolved,
            ..Ack::default()
        };
        (0..ack.span)
            .filter(|bit| !self.has(latest.sequence - 1 - bit))
            .for_each(|bit| ack.mark_missing(bit));
        Some(ack)
    }

    /// Whether everything that the authority had to say, as of its latest datagram, is here.
    pub(super) fn is_complete(&self) -> bool {
        self.latest.is_some_and(|latest| {
            !latest.has_more
                && self.passed_over <= latest.sequence
                && (latest.sequence - latest.unresolved..latest.sequence).all(|s| self.has(s))
        })
    }
}

//! How long a datagram took to come, which tells fresh news from old.

use crate::replication::round_trip::RoundTrip;
use crate::replication::wire::downstream::Header;
use crate::time::Millis;

/// How fast two clocks may drift apart: 2 ms a second, ten times a poor crystal's.
const DRIFT: f64 = 0.002;

#[derive(Debug, Default)]
pub(super) struct AuthorityClock {
    pub round_trip: RoundTrip,
    /// A hello went out before the first update. The world's clock had not started, so that an
    /// echo of the time 0 tells nothing.
    pub has_sent_early: bool,
    /// Stamp less arrival time for the quickest datagram, and when that was last brought up to date.
    quickest: Option<(f64, Millis)>,
    shortest_round_trip: Option<Millis>,
}

impl AuthorityClock {
    /// Takes a datagram's times, and returns how long it was on its way.
    pub(super) fn transit(&mut self, header: &Header, now: Millis) -> Millis {
        let offset = header.stamp as f64 - now as f64;
        let aged = |(best, at): (f64, Millis)| best - (now - at) as f64 * DRIFT;
        let mut quickest = self.quickest.map_or(offset, aged).max(offset);
        let known = Millis::from(self.has_sent_early)..=now;
        if let Some((sent_at, held)) = header.echo.filter(|(sent_at, _)| known.contains(sent_at)) {
            let round_trip = (now - sent_at).saturating_sub(held);
            self.round_trip.add_sample(round_trip);
            let shortest = self
                .shortest_round_trip
                .map_or(round_trip, |shortest| round_trip.min(shortest + 5));
            self.shortest_round_trip = Some(shortest);
            // It cannot have taken longer than the whole round trip. If it seems to, then one of
            // the clocks has paused, and the quickest so far means nothing any more.
            if quickest - offset > round_trip as f64 {
                quickest = offset;
            }
        }
        self.quickest = Some((quickest, now));
        (quickest - offset) as Millis + self.shortest_round_trip.unwrap_or(0) / 2
    }
}

//! A smoothed round trip, with the gains that TCP uses.

use crate::time::Millis;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoundTrip {
    /// The mean and the mean deviation, in milliseconds.
    estimate: Option<(f32, f32)>,
}

impl RoundTrip {
    pub(crate) fn add_sample(&mut self, sample: Millis) {
        // A peer that hangs, as on a loading screen, gives one huge sample. Taken whole, it would put
        // off every resend for many seconds; a path that really is slower is found in a few samples.
        let sample = sample.min(2 * self.timeout()).min(10_000) as f32;
        self.estimate = Some(match self.estimate {
            None => (sample, sample / 4.0),
            Some((mean, deviation)) => (
                mean + (sample - mean) / 8.0,
                deviation + ((sample - mean).abs() - deviation) / 4.0,
            ),
        });
    }

    pub(crate) fn seconds(&self) -> Option<f32> {
        self.estimate.map(|(mean, _)| mean / 1000.0)
    }

    /// How long to wait for an ack. Before any sample it is long, so that a far client's join is
    /// not sent twice.
    pub(crate) fn timeout(&self) -> Millis {
        /// The other side answers in its next frame.
        const ACK_DELAY: f32 = 50.0;
        self.estimate
            .map_or(1200, |(mean, deviation)| (mean + 4.0 * deviation + ACK_DELAY) as Millis)
    }
}

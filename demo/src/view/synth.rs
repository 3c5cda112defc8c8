//! Makes the game's sounds from noise and sine waves, as WAV files in memory.

use std::f32::consts::TAU;

const RATE: u32 = 22_050;

/// A burst of filtered noise over a few ringing tones, struck several times as pieces fall.
pub struct Crash {
    /// Where the noise is cut off, in hertz.
    brightness: f32,
    /// Seconds for the noise to fall to a third.
    noise_decay: f32,
    /// In hertz.
    tones: &'static [f32],
    tone_decay: f32,
    strikes: u8,
}

impl Crash {
    pub const fn new(
        brightness: f32,
        noise_decay: f32,
        tones: &'static [f32],
        tone_decay: f32,
        strikes: u8,
    ) -> Self {
        Self { brightness, noise_decay, tones, tone_decay, strikes }
    }

    pub fn wav(&self) -> Vec<u8> {
        let mut rng = fastrand::Rng::with_seed(5);
        let ring = (self.noise_decay.max(self.tone_decay) * 6.0 * RATE as f32) as usize;
        let mut samples = Vec::new();
        let mut start = 0;
        for strike in 0..self.strikes {
            samples.resize(start + ring, 0.0);
            let (loudness, pitch) = (0.6f32.powi(strike.into()), 0.85 + rng.f32() * 0.4);
            let smoothing = 1.0 - (-TAU * self.brightness / RATE as f32).exp();
            let mut noise = 0.0;
            for (i, sample) in samples[start..].iter_mut().enumerate() {
                let time = i as f32 / RATE as f32;
                noise += (rng.f32() * 2.0 - 1.0 - noise) * smoothing;
                let tones: f32 =
                    self.tones.iter().map(|hertz| (TAU * hertz * pitch * time).sin()).sum();
                let hiss = noise / smoothing.sqrt() * (-time / self.noise_decay).exp();
                *sample += loudness * (hiss + tones * 0.25 * (-time / self.tone_decay).exp());
            }
            start += ((0.04 + rng.f32() * 0.08) * RATE as f32) as usize;
        }
        wav(&samples)
    }
}

/// One second of an idling engine, which loops without a click.
pub fn engine() -> Vec<u8> {
    let sample = |i| {
        let phase = TAU * 25.0 * i as f32 / RATE as f32;
        let weights = [0.3, 1.0, 0.25, 0.6, 0.15, 0.35, 0.1, 0.2];
        (1u8..).zip(weights).map(|(n, weight)| (phase * f32::from(n)).sin() * weight).sum()
    };
    wav(&(0..RATE).map(sample).collect::<Vec<f32>>())
}

/// Mono, 16 bits, with the peak just under full scale.
fn wav(samples: &[f32]) -> Vec<u8> {
    let gain = 28_000.0 / samples.iter().fold(f32::EPSILON, |peak, s| peak.max(s.abs()));
    let length = samples.len() as u32 * 2;
    let mut bytes = b"RIFF".to_vec();
    bytes.extend((36 + length).to_le_bytes());
    bytes.extend(b"WAVEfmt ");
    // The chunk's size; PCM with one channel; samples and bytes a second; two bytes, of 16 bits.
    bytes.extend(
        [16, 1 | 1 << 16, RATE, RATE * 2, 2 | 16 << 16].into_iter().flat_map(u32::to_le_bytes),
    );
    bytes.extend(b"data");
    bytes.extend(length.to_le_bytes());
    bytes.extend(samples.iter().flat_map(|s| ((s * gain) as i16).to_le_bytes()));
    bytes
}

//! The fuzz targets' harness, on seeded scripts.

use crate::tampering::{Target, run};

fn survives(target: Target) {
    let mut taken = 0;
    for seed in 0..400 {
        let mut script = [0; 900];
        fastrand::Rng::with_seed(seed).fill(&mut script);
        taken += std::panic::catch_unwind(|| run(target, &script))
            .unwrap_or_else(|_| panic!("{target:?} failed with seed {seed}"));
    }
    assert!(taken > 400, "only {taken} inputs got past the parser");
}

#[test]
fn the_authority_survives_altered_datagrams() {
    survives(Target::ToAuthority);
}

#[test]
fn a_client_survives_altered_datagrams() {
    survives(Target::ToClient);
}

#[test]
fn the_authority_survives_altered_saves() {
    survives(Target::Saves);
}

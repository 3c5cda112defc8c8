//! Measures Breakaway beside Rapier and bevy_replicon.

fn main() {}

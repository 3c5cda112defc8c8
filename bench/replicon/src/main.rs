//! The bevy_replicon side of Breakaway's benchmark, apart so that the everyday build has no Bevy.

fn main() {}

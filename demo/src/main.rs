//! A multiplayer driving game that shows what Breakaway does.

fn main() {}

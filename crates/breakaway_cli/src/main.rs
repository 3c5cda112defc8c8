//! The breakaway program: playtests, checks and explains levels of breakable props, and fractures meshes.

fn main() {}

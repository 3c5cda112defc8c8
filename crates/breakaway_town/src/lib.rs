//! The small low-poly town that Breakaway's playtest and demo run by default.

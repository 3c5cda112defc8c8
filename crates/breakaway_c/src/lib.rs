//! The C API of Breakaway, breakable props for multiplayer games.

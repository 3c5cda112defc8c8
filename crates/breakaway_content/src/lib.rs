//! Loads Breakaway levels and prop definitions from TOML, CSV, JSON and glTF.

//! Multiplayer breakable props for Bevy, with Avian physics and bevy_replicon networking.

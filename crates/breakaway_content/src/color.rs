//! Colours as designers write them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use crate::names::shown;

/// A colour as a colour picker gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Srgb(pub [u8; 3]);

/// A text that is not a colour.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{shown}` is not a colour; write it like \"#c0392b\"")]
pub struct InvalidColor {
    shown: String,
}

impl Srgb {
    /// The default for cut faces: pale, as fresh breaks in wood, stone and plastic all are.
    pub const INSIDE: Self = Self([0xc9, 0xbd, 0xa8]);
}

impl FromStr for Srgb {
    type Err = InvalidColor;

    /// Reads `#rrggbb`, with or without the `#`.
    fn from_str(text: &str) -> Result<Self, InvalidColor> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, r, g, b]) if digits.len() == 6 && !digits.starts_with('+') => {
                Ok(Self([r, g, b]))
            }
            _ => Err(InvalidColor { shown: shown(text) }),
        }
    }
}

impl fmt::Display for Srgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl<'de> Deserialize<'de> for Srgb {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

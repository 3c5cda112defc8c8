//! TOML, with its format version checked first and misspelt keys put right.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::Deserialize;
use toml::de::{DeTable, Deserializer, Error};

use super::decode::TextFile;
use super::{plain_words, typography_hint, with_hint};
use crate::error::{Cause, LoadError, NameKind};
use crate::loading::Loading;
use crate::names::{shown, unknown};
use crate::source::resolve;

const PATH_HINT: &str = "write paths with `/`, or between single quotes";

impl TextFile {
    pub fn parse_toml<'a, T: Deserialize<'a>>(&'a self) -> Result<T, LoadError> {
        let table = DeTable::parse(&self.text).map_err(|error| self.toml_syntax_error(&error))?;
        // A later format will have keys that we lack, and its version is the better message.
        if let Some(format) = table.get_ref().get("format") {
            let cause = match format.get_ref().as_integer().map(|number| number.as_str()) {
                Some("1") => None,
                Some(other) => Some(Cause::UnsupportedFormat(shown(other))),
                None => Some(Cause::Invalid(
                    "`format` must be a whole number: write `format = 1`".into(),
                )),
            };
            if let Some(cause) = cause {
                return Err(self.error(format.span().start, cause));
            }
        }
        T::deserialize(Deserializer::from(table)).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let cause = unknown_name(error.message()).unwrap_or_else(|| {
                Cause::Invalid(self.key_before(offset) + &plain_words(error.message()))
            });
            self.error(offset, cause)
        })
    }

    /// The path and bytes of the file that this one names at `offset`.
    pub fn read_named<'a>(
        &self,
        loading: &Loading<'a>,
        name: &str,
        offset: usize,
        max_bytes: u64,
    ) -> Result<(PathBuf, Cow<'a, [u8]>), LoadError> {
        // Between double quotes, `meshes\tree.glb` holds a tab.
        if name.contains(char::is_control) {
            let why = format!("the path `{}` holds an escape; {PATH_HINT}", shown(name));
            return Err(self.error(offset, Cause::Invalid(why)));
        }
        let path = resolve(&self.path, name);
        let bytes = loading.read(&path, max_bytes).map_err(|cause| self.error(offset, cause))?;
        Ok((path, bytes))
    }

    /// Whether the file has this key outside any table.
    pub fn has_toml_key(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        DeTable::parse(&self.text)
            .is_ok_and(|table| table.get_ref().keys().any(|key| is_wanted(key.get_ref())))
    }

    fn toml_syntax_error(&self, error: &Error) -> LoadError {
        let offset = error.span().map_or(0, |span| span.start);
        let around = self.around(offset);
        let hint = match around.contains('\\') {
            true => Some(PATH_HINT),
            false => typography_hint(around),
        };
        let message = format!("not valid TOML: {}", plain_words(error.message()));
        self.error(offset, Cause::Malformed(with_hint(message, hint)))
    }

    /// The key whose value starts at `offset`, as the start of a message.
    fn key_before(&self, offset: usize) -> String {
        let before = self.text[..self.text.floor_char_boundary(offset)].trim_end();
        let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
        let key =
            before.strip_suffix('=').and_then(|rest| rest.trim_end().rsplit(is_separator).next());
        key.filter(|key| !key.is_empty())
            .map_or(String::new(), |key| format!("in `{}`, ", shown(key)))
    }
}

/// Serde lists the right names in its message, and offers them in no other way.
fn unknown_name(message: &str) -> Option<Cause> {
    let (what, rest) = match message.strip_prefix("unknown field `") {
        Some(rest) => (NameKind::Key, rest),
        None => (NameKind::Value, message.strip_prefix("unknown variant `")?),
    };
    let (name, expected) = rest.rsplit_once("`, expected ")?;
    Some(unknown(what, name, expected.split('`').skip(1).step_by(2)))
}

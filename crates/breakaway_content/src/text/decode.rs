//! From bytes to text, whatever the encoding and line ends.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::error::{Cause, LoadError};
use crate::loading::Loading;
use crate::place::Place;
use crate::warning::WarningKind;

/// A decoded file, in which every line ends with `\n` or `\r\n`.
pub(crate) struct TextFile {
    pub path: PathBuf,
    pub text: String,
}

impl TextFile {
    pub fn decode(loading: &Loading, path: &Path, bytes: Cow<[u8]>) -> Result<Self, LoadError> {
        let refuse =
            |why: &str| LoadError::new(path, Place::WholeFile, Cause::Malformed(why.to_owned()));
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(refuse("it is a workbook or an archive, not text; save a table as CSV"));
        }
        if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
            return Err(refuse("it is in UTF-32; save it as UTF-8"));
        }
        let encoding = match (Encoding::for_bom(&bytes), &bytes[..]) {
            (Some((encoding, _)), _) => encoding,
            (None, [1..=255, 0, ..]) => UTF_16LE,
            (None, [0, 1..=255, ..]) => UTF_16BE,
            (None, _) => UTF_8,
        };
        let text = if encoding == UTF_8 {
            String::from_utf8(bytes.into_owned()).unwrap_or_else(|error| {
                let message = "files that are not UTF-8 or UTF-16 were read as Windows-1252";
                loading.warn(WarningKind::Encoding, message, || path.display().to_string());
                let bytes = error.as_bytes();
                let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
                WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
            })
        } else {
            let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
            text.ok_or_else(|| refuse("it starts as UTF-16 text, but is cut off or damaged"))?
                .into_owned()
        };
        let file = Self { path: path.to_owned(), text: tidied(text) };
        match file.text.find('\0') {
            Some(at) => Err(file.error(
                at,
                Cause::Malformed("a zero byte: this is not text, or is damaged".into()),
            )),
            None => Ok(file),
        }
    }

    /// The line and column of a byte. It takes a walk over the text, so it is for messages only.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        (before.matches('\n').count() as u32 + 1, before[line_start..].chars().count() as u32 + 1)
    }

    pub fn place(&self, offset: usize) -> Place {
        let (line, column) = self.line_and_column(offset);
        Place::Text { line, column }
    }

    pub fn error(&self, offset: usize, cause: Cause) -> LoadError {
        LoadError::new(&self.path, self.place(offset), cause)
    }

    pub fn whole_file_error(&self, cause: Cause) -> LoadError {
        LoadError::new(&self.path, Place::WholeFile, cause)
    }

    /// A few characters on either side of a byte, within its line.
    pub(super) fn around(&self, offset: usize) -> &str {
        let at = self.text.floor_char_boundary(offset);
        let before = &self.text[self.text.floor_char_boundary(at.saturating_sub(12))..at];
        let after = &self.text[at..self.text.ceil_char_boundary(at + 12)];
        let start = at - before.rsplit('\n').next().map_or(0, str::len);
        &self.text[start..at + after.split('\n').next().map_or(0, str::len)]
    }
}

/// Without byte-order marks or DOS's end mark, and with old Macs' line ends changed.
fn tidied(mut text: String) -> String {
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.match_indices('\r').any(|(at, _)| !text[at + 1..].starts_with('\n')) {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    text
}

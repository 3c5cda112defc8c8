//! GLB: a header, a chunk of JSON and a chunk of binary data.

use std::ops::Range;

use crate::error::Cause;

const MAGIC: &[u8] = b"glTF";
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// Where the parts of a file are.
pub struct Chunks {
    pub json: Range<usize>,
    pub binary: Option<Range<usize>>,
}

/// Finds the chunks of a GLB, or none if it is not one. The content tells, not the file's name.
pub fn split(bytes: &[u8]) -> Result<Option<Chunks>, Cause> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Cause::Malformed("it is only a Git LFS pointer; run `git lfs pull`".into()));
    }
    if !bytes.starts_with(MAGIC) {
        return Ok(None);
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let cut_off = |needed: usize| {
        Cause::Malformed(format!(
            "the GLB is cut off: it has {} bytes and needs {needed}",
            bytes.len()
        ))
    };
    let (version, length) = word(4).zip(word(8)).ok_or_else(|| cut_off(HEADER_BYTES))?;
    if version != 2 {
        return Err(Cause::UnsupportedFormat(format!("GLB {version}")));
    }
    if length > bytes.len() {
        return Err(cut_off(length));
    }
    let chunk = |at: usize, kind: &[u8]| {
        let start = at + CHUNK_HEADER_BYTES;
        let end = start.saturating_add(word(at).unwrap_or(0));
        if end > bytes.len() {
            return Err(cut_off(end));
        }
        Ok((&bytes[at + 4..start] == kind).then_some(start..end))
    };
    let json = chunk(HEADER_BYTES, JSON_CHUNK)?;
    let json = json.ok_or_else(|| Cause::Malformed("the GLB's first chunk is not JSON".into()))?;
    let binary = if json.end < length { chunk(json.end, BINARY_CHUNK)? } else { None };
    // Some exporters pad the JSON with zeros instead of spaces.
    let padding = bytes[json.clone()].iter().rev().take_while(|&&byte| byte == 0).count();
    Ok(Some(Chunks { json: json.start..json.end - padding, binary }))
}

/// A GLB of these chunks, or none if it would be longer than its header can say.
pub fn join(json: &[u8], binary: &[u8]) -> Option<Vec<u8>> {
    let chunks = [(JSON_CHUNK, json, b' '), (BINARY_CHUNK, binary, 0)];
    let sizes = chunks.map(|(_, data, _)| CHUNK_HEADER_BYTES + data.len().next_multiple_of(4));
    let length = u32::try_from(HEADER_BYTES + sizes[0] + sizes[1]).ok()?;
    let mut glb = [MAGIC, &2u32.to_le_bytes(), &length.to_le_bytes()].concat();
    for (kind, data, padding) in chunks {
        glb.extend((data.len().next_multiple_of(4) as u32).to_le_bytes());
        glb.extend(kind);
        glb.extend(data);
        glb.resize(glb.len().next_multiple_of(4), padding);
    }
    Some(glb)
}

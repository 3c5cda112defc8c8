//! The bytes of a save. The format is apart from the wire's, which may change between releases.
//!
//! The protocol page of the manual gives the layout.

use crate::error::Error;
use crate::fingerprint::{Digest, ListHash, SUMS};
use crate::limits::{MAX_LEVEL, MAX_SETS, MAX_UNITS};
use crate::time::Millis;

const MAGIC: &[u8; 8] = b"BRKAWAY\0";
const FORMAT: u16 = 1;

/// One set's state. It stays this compact until a set of its name is laid out, so that a small
/// file cannot claim much memory.
#[derive(Clone, Debug)]
pub(crate) struct SavedSet {
    pub name: String,
    pub digest: Digest,
    pub generation: Option<u32>,
    /// The damaged units, in order.
    pub units: Vec<SavedUnit>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedUnit {
    pub unit: u32,
    pub level: u8,
    pub respawns_in: Option<Millis>,
}

pub(crate) fn write(sets: &[&SavedSet]) -> Vec<u8> {
    let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
    let out = &mut bytes;
    varint(out, sets.len() as u64);
    for set in sets {
        varint(out, set.name.len() as u64);
        out.extend(set.name.as_bytes());
        let digest = &set.digest;
        varint(out, digest.unit_count.into());
        let hashes = [digest.definitions, digest.definition_indices, digest.links];
        out.extend(
            hashes.iter().flat_map(|hash| [hash.plain, hash.weighted]).flat_map(u32::to_le_bytes),
        );
        out.extend(digest.hit_boxes.into_iter().chain([digest.step]).flat_map(f32::to_le_bytes));
        out.extend(digest.placement.into_iter().flat_map(u16::to_le_bytes));
        optional(out, set.generation.map(u64::from));
        varint(out, set.units.len() as u64);
        let mut next = 0;
        for saved in &set.units {
            varint(out, u64::from(saved.unit - next) << 4 | u64::from(saved.level));
            optional(out, saved.respawns_in);
            next = saved.unit + 1;
        }
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 128 {
        out.push(value as u8 | 128);
        value >>= 7;
    }
    out.push(value as u8);
}

fn optional(out: &mut Vec<u8>, value: Option<u64>) {
    varint(out, value.map_or(0, |value| value + 1));
}

pub(crate) fn read(bytes: &[u8]) -> Result<Vec<SavedSet>, Error> {
    let damaged = |cause| Error::DamagedSave { cause };
    if !bytes.starts_with(MAGIC) {
        return Err(damaged("it does not begin as a Breakaway save does"));
    }
    let (body, checksum) = bytes.split_last_chunk().ok_or(damaged("it is cut off"))?;
    if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
        return Err(damaged("its checksum is wrong, so it is cut off or altered"));
    }
    let mut reader = Reader(body.get(MAGIC.len()..).unwrap_or_default());
    match reader.array().map(u16::from_le_bytes) {
        Some(FORMAT) => reader.sets().ok_or(damaged("its content is malformed")),
        Some(format) if format > FORMAT => Err(Error::SaveTooNew { format }),
        _ => Err(damaged("it has no format version")),
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn sets(&mut self) -> Option<Vec<SavedSet>> {
        let mut sets: Vec<SavedSet> = Vec::new();
        for _ in 0..self.up_to(MAX_SETS)? {
            // In order of name, which also rules out two of one name.
            let set =
                self.set().filter(|set| sets.last().is_none_or(|last| last.name < set.name))?;
            sets.push(set);
        }
        self.0.is_empty().then_some(sets)
    }

    fn set(&mut self) -> Option<SavedSet> {
        let name_len = self.up_to(u8::MAX.into())?;
        let name = str::from_utf8(self.0.split_off(..name_len as usize)?).ok()?.to_owned();
        let digest = self.digest()?;
        let generation = self.optional()?.map(u32::try_from).transpose().ok()?;
        let (mut units, mut next) = (Vec::new(), 0);
        for _ in 0..self.up_to(digest.unit_count)? {
            let gap_and_level = self.up_to(MAX_UNITS << 4)?;
            let unit =
                Some(next + (gap_and_level >> 4)).filter(|&unit| unit < digest.unit_count)?;
            let level = Some(gap_and_level as u8 & MAX_LEVEL).filter(|&level| level > 0)?;
            units.push(SavedUnit { unit, level, respawns_in: self.optional()? });
            next = unit + 1;
        }
        Some(SavedSet { name, digest, generation, units })
    }

    fn digest(&mut self) -> Option<Digest> {
        let mut digest = Digest {
            unit_count: self.up_to(MAX_UNITS)?,
            definitions: self.hash()?,
            definition_indices: self.hash()?,
            links: self.hash()?,
            hit_boxes: [self.number()?, self.number()?],
            step: self.number()?,
            placement: [0; SUMS],
        };
        for sum in &mut digest.placement {
            *sum = u16::from_le_bytes(self.array()?);
        }
        Some(digest)
    }

    fn hash(&mut self) -> Option<ListHash> {
        Some(ListHash {
            plain: u32::from_le_bytes(self.array()?),
            weighted: u32::from_le_bytes(self.array()?),
        })
    }

    fn number(&mut self) -> Option<f32> {
        self.array().map(f32::from_le_bytes).filter(|number| number.is_finite())
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn optional(&mut self) -> Option<Option<u64>> {
        self.varint().map(|value| value.checked_sub(1))
    }

    fn up_to(&mut self, most: u32) -> Option<u32> {
        self.varint().filter(|&value| value <= most.into()).map(|value| value as u32)
    }

    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return Some(value);
            }
        }
        None
    }
}

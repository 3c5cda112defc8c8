//! A fresh raise: one unit with its impact, and those that went with it.

use super::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::impact::PackedImpact;

/// How many bits a set's indices and levels take. Two-level sets send no levels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Widths {
    pub unit: u32,
    pub has_stages: bool,
}

impl Widths {
    pub(crate) fn new(unit_count: u32, max_level: u8) -> Self {
        Self { unit: unit_count.next_power_of_two().ilog2(), has_stages: max_level > 1 }
    }
}

/// What a client needs in order to tell whether it missed a respawn before this raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Before {
    /// The unit was intact.
    Intact,
    /// It was damaged, and had respawned this many milliseconds before the datagram, if lately.
    Damaged(Option<u64>),
}

/// How a unit of a raise is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// By its index: the first unit.
    Index(u32),
    /// As the next link in the [`LinkWalk`], after skipping this many.
    Link(u32),
    /// By how far its index is from the unit before.
    Offset(i32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub target: Target,
    pub level: u8,
    pub before: Before,
}

/// The links of a raise's units, one unit's after another's. Links break breadth first, so the next
/// unit to break is nearly always the next of these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LinkWalk {
    member: usize,
    link: usize,
}

impl LinkWalk {
    pub(crate) fn next<'l>(
        &mut self,
        members: &[u32],
        links_of: impl Fn(u32) -> &'l [u32],
    ) -> Option<u32> {
        loop {
            if let Some(&unit) = links_of(*members.get(self.member)?).get(self.link) {
                self.link += 1;
                return Some(unit);
            }
            (self.member, self.link) = (self.member + 1, 0);
        }
    }
}

/// The most links that one [`Target::Link`] skips.
pub(crate) const MOST_SKIPPED: u32 = 255;
/// The bits that end a list of followers.
pub(crate) const END_BITS: usize = 4;

const POINT_WIDTHS: [u32; 2] = [6, 8];
const INSTIGATOR_WIDTHS: [u32; 3] = [10, 20, 32];

/// Writes the first unit, with its impact measured from its own position.
pub(crate) fn write_first(
    writer: &mut BitWriter,
    widths: Widths,
    member: &Member,
    age: u64,
    impact: &PackedImpact,
) {
    write_member(writer, widths, member);
    match age {
        0..32 => writer.bits(age << 1, 6),
        32..1056 => writer.bits((age - 32) << 2 | 1, 12),
        _ => {
            writer.bits(3, 2);
            writer.varint(age);
        }
    }
    write_point(writer, impact.point);
    writer.bits(u64::from(impact.direction) | u64::from(impact.speed) << 14, 23);
    match impact.instigator.map(u64::from) {
        None => writer.bits(0, 2),
        Some(id) => {
            let class = INSTIGATOR_WIDTHS.iter().take_while(|&&width| id >> width != 0).count();
            writer.bits(id << 2 | (class as u64 + 1), 2 + INSTIGATOR_WIDTHS[class]);
        }
    }
}

fn write_point(writer: &mut BitWriter, point: Option<[i32; 3]>) {
    let Some([x, y, z]) = point.map(|point| point.map(zigzag)) else {
        return writer.bits(0, 2);
    };
    let needed = (x | y | z | 1).ilog2() + 1;
    let class = POINT_WIDTHS.iter().take_while(|&&width| needed > width).count();
    writer.bits(class as u64 + 1, 2);
    let width = POINT_WIDTHS.get(class).copied().unwrap_or_else(|| {
        writer.bits(u64::from(needed - 1), 5);
        needed
    });
    [x, y, z].into_iter().for_each(|axis| writer.bits(axis.into(), width));
}

/// Writes one of the units that went with the first.
pub(crate) fn write_follower(
    writer: &mut BitWriter,
    widths: Widths,
    member: &Member,
    is_first: bool,
) {
    if is_first {
        writer.flag(true);
    }
    write_member(writer, widths, member);
}

pub(crate) fn write_end(writer: &mut BitWriter, has_followers: bool) {
    if has_followers { writer.unary(3) } else { writer.flag(false) }
}

fn write_member(writer: &mut BitWriter, widths: Widths, member: &Member) {
    match member.target {
        Target::Index(unit) => writer.bits(unit.into(), widths.unit),
        Target::Link(0) => writer.unary(0),
        Target::Link(skipped) => {
            writer.unary(1);
            writer.gamma(skipped - 1);
        }
        Target::Offset(offset) => {
            writer.unary(2);
            writer.gamma(zigzag(offset));
        }
    }
    if widths.has_stages {
        writer.bits(member.level.into(), 4);
        writer.flag(member.before != Before::Intact);
        if let Before::Damaged(respawn_age) = member.before {
            writer.option(respawn_age, BitWriter::varint);
        }
    }
}

/// Adds a raise's units to `members`, and returns its age and its impact.
pub(super) fn read(
    reader: &mut BitReader<'_>,
    widths: Widths,
    members: &mut Vec<Member>,
) -> Option<(u64, PackedImpact)> {
    let first = Target::Index(reader.bits(widths.unit)? as u32);
    members.push(read_member(reader, widths, first)?);
    let age = if !reader.flag()? {
        reader.bits(5)?
    } else if !reader.flag()? {
        reader.bits(10)? + 32
    } else {
        reader.varint()?
    };
    let point = read_point(reader)?;
    let (direction, speed) = (reader.bits(14)? as u16, reader.bits(9)? as u16);
    let instigator = match reader.bits(2)? as usize {
        0 => None,
        class => Some(reader.bits(INSTIGATOR_WIDTHS[class - 1])? as u32),
    };
    if reader.flag()? {
        loop {
            let target = match reader.unary(3)? {
                0 => Target::Link(0),
                1 => Target::Link(reader.gamma().filter(|&skipped| skipped < MOST_SKIPPED)? + 1),
                2 => Target::Offset(unzigzag(reader.gamma()?)),
                _ => break,
            };
            members.push(read_member(reader, widths, target)?);
        }
    }
    Some((age, PackedImpact { point, direction, speed, instigator }))
}

fn read_point(reader: &mut BitReader<'_>) -> Option<Option<[i32; 3]>> {
    let width = match reader.bits(2)? as usize {
        0 => return Some(None),
        3 => reader.bits(5)? as u32 + 1,
        class => POINT_WIDTHS[class - 1],
    };
    let mut axis = || reader.bits(width).map(|code| unzigzag(code as u32));
    Some(Some([axis()?, axis()?, axis()?]))
}

fn read_member(reader: &mut BitReader<'_>, widths: Widths, target: Target) -> Option<Member> {
    if !widths.has_stages {
        return Some(Member { target, level: 1, before: Before::Intact });
    }
    let level = reader.bits(4).filter(|&level| level > 0)? as u8;
    let damaged = reader.option(|reader| reader.option(BitReader::varint))?;
    Some(Member { target, level, before: damaged.map_or(Before::Intact, Before::Damaged) })
}

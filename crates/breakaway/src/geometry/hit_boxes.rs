//! The hit boxes of a set's definitions at each level, in flat arrays.

use std::ops::Range;

use glam::Vec3A;

use super::node::Bounds;
use crate::definition::Definition;

/// A box that follows the axes of a prop's frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct HitBox {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl HitBox {
    #[inline]
    pub fn scaled(&self, scale: Vec3A) -> Self {
        Self { center: self.center * scale, half: self.half * scale.abs() }
    }
}

impl From<Bounds> for HitBox {
    fn from(bounds: Bounds) -> Self {
        Self { center: bounds.center(), half: bounds.size() * 0.5 }
    }
}

#[derive(Debug)]
struct Entry {
    hull: HitBox,
    first_level: u32,
    max_level: u8,
}

#[derive(Debug, Default)]
pub(super) struct HitBoxes {
    definitions: Vec<Entry>,
    levels: Vec<Range<u32>>,
    boxes: Vec<HitBox>,
}

impl HitBoxes {
    pub fn new(definitions: &[Definition]) -> Self {
        let mut table = Self::default();
        for definition in definitions {
            let first_level = table.levels.len() as u32;
            let mut hull = Bounds::EMPTY;
            for level in 0..=definition.max_level() {
                let start = table.boxes.len() as u32;
                for bounds in definition.hit_boxes_at(level).iter().map(Bounds::from) {
                    hull = hull.union(bounds);
                    table.boxes.push(bounds.into());
                }
                table.levels.push(start..table.boxes.len() as u32);
            }
            table.definitions.push(Entry {
                hull: hull.into(),
                first_level,
                max_level: definition.max_level(),
            });
        }
        table.definitions.shrink_to_fit();
        table.levels.shrink_to_fit();
        table.boxes.shrink_to_fit();
        table
    }

    /// The box around a definition's boxes at all levels. An intact prop always has one.
    #[inline]
    pub fn hull(&self, definition: u32) -> &HitBox {
        &self.definitions[definition as usize].hull
    }

    /// A level above the definition's highest counts as broken.
    #[inline]
    pub fn at(&self, definition: u32, level: u8) -> &[HitBox] {
        let entry = &self.definitions[definition as usize];
        let range = &self.levels[entry.first_level as usize + level.min(entry.max_level) as usize];
        &self.boxes[range.start as usize..range.end as usize]
    }
}

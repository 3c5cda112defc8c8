//! Definitions that cannot do what they were surely meant to.

use std::ops::RangeInclusive;

use breakaway::{Aabb, Definition, HitEffect};
use glam::Vec3;

use super::standing::{Standing, gap};
use crate::level::Level;
use crate::names::shown;
use crate::warning::{WarningKind, Warnings};

/// The longest side of a likely prop, in metres: from an egg to a pylon.
const LIKELY_SIZE: RangeInclusive<f32> = 0.05..=50.0;
/// Wider than this, in metres, between parts of one prop is more than an artist's slack.
const SLACK: f32 = 0.25;

pub fn check_props(level: &Level, found: &mut Warnings) {
    let mut is_linked_to = vec![false; level.definitions.len()];
    for set in &level.sets {
        for standing in Standing::all_in(level, set) {
            let others =
                standing.unit.linked_units.iter().filter(|&&target| target != standing.index);
            for target in others.filter_map(|&target| Standing::new(level, set, target)) {
                is_linked_to[target.unit.definition as usize] = true;
            }
            check_scale(&standing, found);
        }
    }
    for (definition, is_linked_to) in level.definitions.iter().zip(is_linked_to) {
        check_breaking(definition, is_linked_to, found);
        check_shape(definition, found);
    }
}

fn check_breaking(definition: &Definition, is_linked_to: bool, found: &mut Warnings) {
    let name = || format!("`{}`", shown(&definition.name));
    if definition.breaks_at.is_some() {
        return;
    }
    let can_break = definition.hit_responses.iter().any(|response| match response.effect {
        HitEffect::Level(level) => level >= definition.max_level(),
        HitEffect::Steps(steps) => steps > 0,
        _ => true,
    });
    if !can_break && !is_linked_to {
        let message = "props that nothing can break: no `breaks_at`, no hit response that reaches the broken level, and no link to them";
        found.add(WarningKind::Unbreakable, message, name);
    }
    if definition.breaks_from_any_body {
        found.add(
            WarningKind::NoEffect,
            "props with `breaks_from_any_body` but no `breaks_at`, so that no body breaks them",
            name,
        );
    }
}

fn check_shape(definition: &Definition, found: &mut Warnings) {
    let (bounds, name) = (&definition.bounds, shown(&definition.name));
    let size = Vec3::from(bounds.size());
    if !LIKELY_SIZE.contains(&size.max_element()) {
        let message = "props of an unlikely size; sizes are in metres, so check `scale` and the export's units";
        found.add(WarningKind::UnlikelySize, message, || format!("`{name}` is {}", metres(size)));
    }
    let from_origin = gap(bounds, &Aabb::new([0.0; 3], [0.0; 3]));
    // A hanging sign is rightly some metres above its foot.
    if from_origin > size.max_element().max(10.0) {
        let message = "props whose mesh is far from their origin; move it there before exporting, or set `offset`";
        found.add(WarningKind::Misplaced, message, || {
            format!("`{name}` is {from_origin:.1} m away")
        });
    }
    let staged =
        definition.stages.iter().chain([&definition.broken]).flat_map(|stage| &stage.hit_boxes);
    if definition.hit_boxes.iter().chain(staged).any(|hit_box| gap(hit_box, bounds) > SLACK) {
        let message = "props with a hit box away from their mesh; hit boxes are in metres, after `scale` and `offset`";
        found.add(WarningKind::Misplaced, message, || format!("`{name}`"));
    }
    let assembled = definition.pieces.iter().fold(*bounds, |all, piece| all.union(&piece.bounds));
    if (Vec3::from(assembled.size()) - size).max_element() > size.max_element() * 0.5 + SLACK {
        let message = "props whose pieces lie outside their mesh; export the pieces assembled";
        found.add(WarningKind::Misplaced, message, || format!("`{name}`"));
    }
}

/// A prop of an unlikely size is reported once, and not for each of its units.
fn check_scale(standing: &Standing, found: &mut Warnings) {
    let size = Vec3::from(standing.definition.bounds.size());
    let scaled = size * Vec3::from(standing.unit.placement.scale).abs();
    if LIKELY_SIZE.contains(&size.max_element()) && !LIKELY_SIZE.contains(&scaled.max_element()) {
        let example = || format!("{} is {}", standing.with_position(), metres(scaled));
        found.add(WarningKind::UnlikelySize, "units scaled to an unlikely size", example);
    }
}

fn metres(size: Vec3) -> String {
    let digits = if size.max_element() < 1.0 { 4 } else { 1 };
    format!("{:.digits$} x {:.digits$} x {:.digits$} m", size.x, size.y, size.z)
}

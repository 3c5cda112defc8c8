//! Pavements and road works.

use glam::{Vec2, vec2};

use super::roads::{STREETS_X, STREETS_Z};
use super::site::{District, Site};
use crate::props::Prop::*;

/// From a road's middle to the line that furniture stands on.
const KERBSIDE: f32 = 4.7;

pub(super) fn lay_out(site: &mut Site) {
    site.district = District::Streets;
    road_works(site, vec2(34.0, 52.0), Vec2::Y);
    road_works(site, vec2(-68.0, -26.0), Vec2::X);
    road_works(site, vec2(0.0, -78.0), Vec2::NEG_X);
    road_works(site, vec2(0.0, 138.0), Vec2::X);
    for across in 0..4 {
        for along in 0..3 {
            let north_south = [along, along + 1].map(|i| vec2(STREETS_X[across], STREETS_Z[i]));
            let east_west = [along, along + 1].map(|i| vec2(STREETS_X[i], STREETS_Z[across]));
            for [a, b] in [north_south, east_west] {
                pavement(site, a, b);
                pavement(site, b, a);
            }
        }
    }
}

/// Furnishes the right-hand side of the street between two crossings.
fn pavement(site: &mut Site, from: Vec2, to: Vec2) {
    let (ahead, length) = ((to - from).normalize(), from.distance(to));
    let right = ahead.perp();
    let place = |distance: f32| from + ahead * distance + right * KERBSIDE;
    site.put(StopSign, place(length - 7.5), -ahead);
    for share in [0.2, 0.5, 0.8] {
        site.put(StreetLamp, place(length * share), -right);
    }
    for share in [0.28, 0.35, 0.42, 0.58, 0.65, 0.72] {
        let choices = [Bench, Bench, Bin, Bin, Hydrant, PostBox, Planter, Planter, PhoneBox];
        let prop = site.pick(&choices);
        if site.rng.f32() < 0.65 {
            site.put(prop, place(length * share), -right);
        }
    }
}

/// Closes the right-hand lane with barriers and a taper of cones.
fn road_works(site: &mut Site, center: Vec2, ahead: Vec2) {
    let place = |along: f32, right: f32| center + ahead * along + ahead.perp() * right;
    for step in -6..=6i8 {
        let taper = f32::from((step.abs() - 2).max(0)) * 0.6;
        site.force(Cone, place(f32::from(step) * 1.8, 0.6 + taper), ahead, 1.0);
    }
    for along in [-3.5, 3.5] {
        site.force(RoadBarrier, place(along, 2.3), ahead, 1.0);
    }
    site.force(Barrel, place(0.0, 2.4), ahead, 1.0);
    site.put(WarningSign, place(-14.0, 4.4), -ahead);
}

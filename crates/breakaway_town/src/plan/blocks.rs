//! The nine blocks: a market in the middle, shops, a park, a depot, and homes.

use glam::{Vec2, vec2};

use super::roads::{QUARTERS, STREETS_X, STREETS_Z};
use super::site::{District, Site};
use crate::angle::cos_sin;
use crate::buildings;
use crate::model::column;
use crate::palette::*;
use crate::props::Prop::{self, *};

/// Half the size of a block, inside its pavements.
const HALF: Vec2 = vec2(27.5, 19.5);
const WALLS: [Color; 7] = [CREAM, PEACH, MINT, POWDER, PINK, WHITE, YELLOW];
const ROOFS: [Color; 3] = [TERRACOTTA, SLATE, TERRACOTTA];
const TRIMS: [Color; 3] = [RED, TEAL, BLUE];
const GARDEN_TREES: [Prop; 4] = [Oak, Oak, Cherry, Maple];

pub(super) fn lay_out(site: &mut Site) {
    type Use = fn(&mut Site, Vec2);
    let uses: [[Use; 3]; 3] = [[homes, shops, homes], [homes, market, park], [depot, homes, homes]];
    for (z, row) in STREETS_Z.windows(2).zip(uses) {
        for (x, lay_out_block) in STREETS_X.windows(2).zip(row) {
            lay_out_block(site, vec2(x[0] + x[1], z[0] + z[1]) * 0.5);
        }
    }
}

/// Four corner fences around a block, with a gap in the middle of each side.
fn enclose(site: &mut Site, center: Vec2, post: Option<Prop>, panel: Prop, gap: f32) {
    for quarter in QUARTERS {
        let points = [vec2(gap, HALF.y), HALF, vec2(HALF.x, gap)];
        site.fence(post, panel, points.map(|p| center + p * quarter).to_vec());
    }
}

fn homes(site: &mut Site, center: Vec2) {
    site.district = District::Gardens;
    site.paint(LAWN, center, HALF, 1);
    for side in [-1.0, 1.0] {
        let place = |x: f32, z: f32| center + vec2(x, z * side);
        let front = |x: f32| place(x, HALF.y);
        for x in [-18.0, 0.0, 18.0] {
            let (wall, roof, trim) = (site.pick(&WALLS), site.pick(&ROOFS), site.pick(&TRIMS));
            let house = buildings::house(wall, roof, trim, site.pick(&[1, 1, 2]));
            site.build(house, place(x, 8.0), Vec2::Y * side);
            site.paint(PALE_STONE, place(x, 16.0), vec2(0.8, 3.5), 2);
            site.plant(Bush, place(x - 2.6, 14.6), 0.0);
            site.put(Planter, place(x + 2.4, 14.0), Vec2::Y * side);
        }
        for x in [-18.0, 0.0] {
            site.fence(Some(PicketPost), PicketPanel, vec![front(x + 1.1), front(x + 16.9)]);
            site.fence(None, Hedge, vec![place(x + 9.0, 18.5), place(x + 9.0, 10.5)]);
        }
        let end = [vec2(19.1, -HALF.y), HALF * vec2(1.0, -1.0), HALF, vec2(19.1, HALF.y)];
        site.fence(Some(PicketPost), PicketPanel, end.map(|p| center + p * side).to_vec());
    }
    site.scatter(&GARDEN_TREES, center, HALF, 50, 2.2);
}

fn shops(site: &mut Site, center: Vec2) {
    site.district = District::Market;
    site.paint(PALE_STONE, center, HALF + 1.0, 1);
    site.build(buildings::clock_tower(), center + vec2(0.0, 9.0), Vec2::Y);
    for side in [-1.0, 1.0] {
        for x in [-21.0, -11.0, 11.0, 21.0] {
            let place = |dx: f32, z: f32| center + vec2(x + dx, z * side);
            let (wall, roof, trim) = (site.pick(&WALLS), site.pick(&ROOFS), site.pick(&TRIMS));
            site.build(buildings::shop(wall, roof, trim), place(0.0, 8.0), Vec2::Y * side);
            for dx in [-2.4, 2.4] {
                site.put(CafeTable, place(dx, 16.3), Vec2::Y);
                site.put(Planter, place(dx, 19.2), Vec2::Y);
            }
        }
    }
    site.scatter(&[Barrel, Crate, Cherry], center, vec2(5.0, 16.0), 14, 1.5);
}

fn market(site: &mut Site, center: Vec2) {
    site.district = District::Market;
    site.paint(PALE_STONE, center, HALF + 1.0, 1);
    site.decorate(column(PEACH, 16, 8.5, 0.02) + column(CREAM, 16, 7.5, 0.03), center);
    site.build(buildings::fountain(), center, Vec2::Y);
    for step in 0..8u8 {
        let out = cos_sin(f32::from(step) * 45.0);
        site.put(if step % 2 == 0 { Bench } else { Planter }, center + out * 6.5, -out);
    }
    for quarter in QUARTERS {
        let place = |x: f32, z: f32| center + vec2(x, z) * quarter;
        site.plant(Cherry, place(26.0, 18.0), 0.0);
        for z in [8.0, 17.5] {
            for (x, stall) in [(11.0, RedStall), (16.0, TealStall), (21.0, RedStall)] {
                site.put(stall, place(x, z), Vec2::Y * quarter.y);
                let goods = site.pick(&[Crate, Barrel, Pumpkin]);
                site.put(goods, place(x + 2.5, z + 0.6), Vec2::Y);
            }
        }
        site.put(TealStall, place(5.0, 17.5), Vec2::Y * quarter.y);
        for z in [2.5, 7.5, 12.5] {
            site.put(CafeTable, place(26.0, z), Vec2::X);
        }
        site.scatter(&[Crate, Barrel, Pumpkin], place(15.0, 13.0), vec2(9.0, 3.0), 7, 0.0);
    }
}

fn park(site: &mut Site, center: Vec2) {
    site.district = District::Gardens;
    site.paint(LAWN, center, HALF, 1);
    site.paint(CREAM, center, vec2(HALF.x, 1.5), 2);
    site.paint(CREAM, center, vec2(1.5, HALF.y), 2);
    site.decorate(column(CREAM, 12, 9.0, 0.03) + column(WATER, 12, 6.0, 0.04), center);
    site.reserve(center, 7.0);
    enclose(site, center, None, Hedge, 3.0);
    for quarter in QUARTERS {
        for x in [12.0, 17.0, 22.0] {
            site.put(Bench, center + vec2(x, 2.6) * quarter, Vec2::NEG_Y * quarter.y);
        }
        let middle = center + vec2(15.0, 11.5) * quarter;
        site.scatter(&[Cherry, Cherry, Oak], middle, vec2(11.0, 6.5), 14, 3.2);
        site.scatter(&[Bush], middle, vec2(11.0, 6.5), 8, 0.0);
    }
}

fn depot(site: &mut Site, center: Vec2) {
    site.district = District::Market;
    site.paint(STONE, center, HALF, 1);
    site.build(buildings::barn(TEAL), center + vec2(-14.0, 9.0), Vec2::X);
    enclose(site, center, None, StoneWall, 6.0);
    for (goods, corner) in
        [(Crate, vec2(8.0, -14.0)), (Barrel, vec2(10.0, 8.0)), (Crate, vec2(-20.0, -13.0))]
    {
        for i in 0..28u8 {
            let at = center + corner + vec2(f32::from(i % 7), f32::from(i / 7)) * 1.5;
            site.put(goods, at, Vec2::Y);
        }
    }
    site.scatter(&[Cone], center, vec2(24.0, 4.0), 16, 1.0);
}

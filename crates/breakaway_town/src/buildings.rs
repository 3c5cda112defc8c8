//! What does not break: houses, a clock tower, a barn, a windmill, a fountain. Each faces +Z.

use glam::Vec2;

use crate::model::{Model, ball, block, column, lathe, slab};
use crate::palette::*;

/// A building, and the size of the box on its origin that stops a car.
pub(crate) struct Building {
    pub(crate) model: Model,
    pub(crate) size: [f32; 3],
}

/// Walls under a pitched roof, with the gable to the front.
fn gabled(wall: Color, roof: Color, [width, height, depth]: [f32; 3]) -> Model {
    let (half, ridge) = (width * 0.5, height + width * 0.38);
    let gable = [[-half, 0.0], [half, 0.0], [half, height], [0.0, ridge], [-half, height]];
    let (eave, low) = (half + 0.5, height - 0.38);
    let slope = [[eave, low], [eave, low + 0.3], [0.0, ridge + 0.3], [0.0, ridge]];
    slab(wall, &gable, depth) + slab(roof, &slope, depth + 0.9).around(2)
}

fn window(y: f32, z: f32) -> Model {
    let bars = block(WHITE, [0.07, 1.2, 0.2]) + block(WHITE, [1.0, 0.07, 0.2]).raised(0.6);
    (block(WHITE, [1.25, 1.45, 0.1]) + (block(GLASS, [1.0, 1.2, 0.16]) + bars).raised(0.125))
        .at([0.0, y, z])
}

fn door(color: Color, z: f32) -> Model {
    let model = block(WHITE, [1.4, 2.35, 0.1])
        + block(color, [1.1, 2.2, 0.16])
        + block(STONE, [1.8, 0.15, 1.0]);
    model.at([0.0, 0.0, z])
}

pub(crate) fn house(wall: Color, roof: Color, front_door: Color, floors: u8) -> Building {
    let size @ [width, height, depth] = [8.0, 0.5 + 2.8 * f32::from(floors), 9.0];
    let mut model = gabled(wall, roof, size)
        + block(STONE, [width + 0.16, 0.45, depth + 0.16])
        + block(TERRACOTTA, [0.8, 3.2, 0.8]).at([2.0, height + 0.5, -1.5])
        + door(front_door, depth * 0.5 + 0.06)
        + column(WHITE, 8, 0.5, 0.1).pitched(90.0).at([0.0, height + 1.1, depth * 0.5]);
    for floor in 0..floors {
        let y = 1.05 + 2.8 * f32::from(floor);
        let front: &[f32] = if floor == 0 { &[-2.4, 2.4] } else { &[-2.4, 0.0, 2.4] };
        let sides = window(y, width * 0.5).across(&[-2.2, 2.2]).facing(Vec2::X);
        model = model + (window(y, depth * 0.5).across(front) + sides).around(2);
    }
    Building { model, size }
}

/// A tall house with a shop window under a striped awning.
pub(crate) fn shop(wall: Color, roof: Color, awning: Color) -> Building {
    let Building { model, size } = house(wall, roof, awning, 3);
    let stripe = |color, places: &[f32]| {
        slab(color, &[[0.0, 2.6], [1.4, 2.6], [1.4, 2.8], [0.0, 3.5]], 1.0)
            .facing(Vec2::NEG_X)
            .across(places)
    };
    let canvas = stripe(awning, &[-3.0, -1.0, 1.0, 3.0]) + stripe(WHITE, &[-2.0, 0.0, 2.0]);
    let model = model + canvas.at([0.0, 0.0, size[2] * 0.5]);
    Building { model, size }
}

pub(crate) fn clock_tower() -> Building {
    let hands = block(IRON, [0.14, 1.1, 0.1]) + block(IRON, [0.14, 0.8, 0.1]).rolled(-115.0);
    let clock = column(WHITE, 12, 1.5, 0.12).pitched(90.0) + hands.at([0.0, 0.0, 0.15]);
    let face = clock.at([0.0, 13.5, 2.8]) + window(4.5, 2.5) + window(8.0, 2.5);
    let model = block(STONE, [5.6, 1.0, 5.6])
        + block(CREAM, [5.0, 11.0, 5.0])
        + block(PEACH, [5.6, 5.0, 5.6]).raised(11.0)
        + lathe(TEAL, 4, &[[4.7, 16.0], [2.2, 18.0], [0.0, 23.0]])
        + ball(YELLOW, 0.4).raised(23.0)
        + door(DARK_WOOD, 2.8)
        + face.around(4);
    let size = [5.6, 16.0, 5.6];
    Building { model, size }
}

pub(crate) fn barn(wall: Color) -> Building {
    let size = [12.0, 5.0, 16.0];
    let brace = |degrees| block(WHITE, [0.22, 5.0, 0.08]).raised(-2.5).rolled(degrees);
    let doors = block(WHITE, [4.6, 4.0, 0.1])
        + block(DARK_WOOD, [4.1, 3.75, 0.16])
        + (brace(48.0) + brace(-48.0)).at([0.0, 1.9, 0.1])
        + window(5.6, 0.0);
    let model = gabled(wall, SLATE, size) + doors.at([0.0, 0.0, 8.0]).around(2);
    Building { model, size }
}

pub(crate) fn windmill() -> Building {
    let sail =
        block(DARK_WOOD, [0.25, 7.5, 0.2]) + block(WHITE, [1.6, 5.8, 0.08]).at([0.9, 1.6, 0.0]);
    let sails: Model =
        [25.0, 115.0, 205.0, 295.0].map(|d| sail.clone().rolled(d)).into_iter().sum();
    let model = lathe(CREAM, 8, &[[3.8, 0.0], [2.4, 11.0]])
        + lathe(TERRACOTTA, 8, &[[2.9, 11.0], [2.2, 12.8], [0.0, 14.2]])
        + column(DARK_WOOD, 6, 0.45, 2.0).pitched(90.0).at([0.0, 11.5, 2.0])
        + sails.at([0.0, 11.5, 3.7])
        + door(TEAL, 3.5);
    let size = [6.6, 11.0, 6.6];
    Building { model, size }
}

pub(crate) fn fountain() -> Building {
    let model = column(STONE, 8, 2.8, 0.7)
        + column(WATER, 8, 2.45, 0.72)
        + lathe(PALE_STONE, 8, &[[0.6, 0.7], [0.3, 1.7], [1.3, 2.1]])
        + lathe(WATER, 8, &[[1.15, 2.1], [0.2, 2.2], [0.3, 3.0], [0.0, 3.3]]);
    let size = [4.8, 1.5, 4.8];
    Building { model, size }
}

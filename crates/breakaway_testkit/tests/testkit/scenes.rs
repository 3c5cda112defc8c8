use breakaway::{Impact, Role, World};
use breakaway_testkit::scenes::{self, Field};

#[test]
fn a_field_is_evenly_filled_and_keeps_its_cars() {
    let field = Field::new(40_000, 3);
    assert_eq!(field.side(), 1000.0);
    let units = field.units();
    let in_a_corner = |[x, _, z]: [f32; 3]| (400.0..500.0).contains(&x) && z < -400.0;
    let count = units.iter().filter(|unit| in_a_corner(unit.placement.position)).count();
    assert!((340..460).contains(&count), "{count} panels in a hectare");

    for mut car in field.cars(8) {
        for _ in 0..5000 {
            car = field.drive(&car, 1.0 / 60.0);
            assert!(car.pose.position.iter().all(|at| at.abs() < 501.0));
        }
    }
}

#[test]
fn a_post_takes_the_rails_on_both_sides() {
    let mut world = World::new(Role::Authority);
    let fence = scenes::fence(4).add_to(&mut world, "fence").unwrap();
    for post in [3, 12] {
        world.break_on_authority(fence, post, Impact::default()).unwrap();
    }
    assert!(world.units(fence).unwrap().damaged_units().eq([1, 2, 3, 4, 5, 10, 11, 12]));
}

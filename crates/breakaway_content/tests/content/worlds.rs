use breakaway::{Error, Role, World};

use crate::support::*;

#[test]
fn a_level_that_a_world_refuses_leaves_none_of_its_sets() {
    let (mut level, mut world) = (load(&sample()).unwrap(), World::new(Role::Authority));
    level.sets[1].units[3].linked_units.push(999);
    assert!(matches!(level.add_to(&mut world), Err(Error::InvalidUnit { unit: 3, .. })));
    assert!(level.sets.iter().all(|set| world.find_set(&set.name).is_none()));

    level.sets[1].units[3].linked_units.clear();
    let sets = level.add_to(&mut world).unwrap();
    assert!(matches!(level.add_to(&mut world), Err(Error::DuplicateSet { .. })));
    assert_eq!(world.find_set("furniture"), Some(sets[0]));
}

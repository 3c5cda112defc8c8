//! What an authority can cost a client.

use breakaway::{ClientId, Impact, Role, World};

use crate::pair::Pair;

#[test]
fn sets_that_a_client_has_not_laid_out_cost_it_bounded_memory() {
    const UNITS: u32 = 1_500_000;
    let mut pair = Pair::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    let sets = names.map(|name| {
        let set = pair.authority.add_bare_units(name).unwrap();
        pair.authority.init_units(set, UNITS, 1).unwrap();
        pair.authority.break_on_authority(set, 77, Impact::default()).unwrap();
        pair.client.add_bare_units(name).unwrap()
    });
    pair.run(1.0);
    let client = std::mem::replace(&mut pair.client, World::new(Role::Client));
    let held = -allocation_counter::measure(|| drop(client)).bytes_current;
    assert!(held < 11_000_000, "{held} bytes");

    // What it had no room for comes once the sets are laid out.
    pair.authority.remove_client(ClientId(0)).unwrap();
    pair.authority.add_client(ClientId(0)).unwrap();
    assert_eq!(sets, names.map(|name| pair.client.add_bare_units(name).unwrap()));
    pair.run(1.0);
    sets.iter().for_each(|&set| pair.client.init_units(set, UNITS, 1).unwrap());
    assert_eq!(pair.client.units(sets[0]).unwrap().unit_level(77), 1);
    pair.run(1.0);
    assert!(pair.client.is_caught_up());
    assert!(sets.iter().all(|&set| pair.client.units(set).unwrap().damaged_units().eq([77])));
}

#[test]
fn one_update_passes_over_a_set_only_a_few_times_and_loses_nothing() {
    let mut pair = Pair::new();
    let [there, here] = pair.add_bare_units("tower", 100_000, 1);
    pair.run(1.0);
    for round in 0..40 {
        pair.authority.apply_generation(there, round).unwrap();
        pair.deliver_to_client();
    }
    pair.client.update(pair.now);
    assert!(pair.client.units(here).unwrap().generation() < Some(10));
    pair.run(1.0);
    assert_eq!(pair.client.units(here).unwrap().generation(), Some(39));
}

#[test]
fn messages_that_the_authority_never_takes_do_not_pile_up() {
    let mut pair = Pair::new();
    let [there, here] = pair.add_bare_units("tower", 2, 1);
    pair.run(1.0);
    // Each change of fit is a message, whichever side's layout has changed.
    let mut flip = |times: u32| {
        for count in (0..times).map(|time| 3 - time % 2) {
            pair.client.init_units(here, count, 1).unwrap();
            pair.client.update(pair.now);
            pair.client.drain_events().for_each(drop);
        }
    };
    let growth = allocation_counter::measure(|| flip(200_000)).bytes_current;
    assert!(growth < 100_000, "{growth} bytes");
    pair.authority.break_on_authority(there, 1, Impact::default()).unwrap();
    pair.run(1.0);
    assert_eq!(pair.client.units(here).unwrap().unit_level(1), 1);
}

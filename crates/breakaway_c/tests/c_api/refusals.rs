//! A bad call is an error that says why, and loses nothing.

use std::ptr::{null, null_mut};

use breakaway_c::*;

use crate::support::{NATIVE, Peer, cube, unit_at};

#[test]
fn a_null_result_is_refused_before_anything_is_done() {
    let Peer { world, set } = &Peer::with_cubes(BK_ROLE_AUTHORITY, 2);
    let (world, set) = (*world, *set);
    refused!(
        bk_world_add_bare_units(world, c"tower".as_ptr(), null_mut()),
        BK_NULL_POINTER,
        "`set`"
    );
    refused!(bk_world_add_bare_units(world, null(), &mut 0), BK_NULL_POINTER, "`name`");
    refused!(
        bk_world_add_bare_units(null_mut(), c"tower".as_ptr(), &mut 0),
        BK_NULL_POINTER,
        "`world`"
    );
    assert_eq!(fixed_list!(bk_world_sets(world)), [set]);

    ok!(bk_world_break_on_authority(world, set, 1, BkImpact::default(), null_mut()));
    let (mut event, size) = (BkEvent::default(), size_of::<BkEvent>());
    refused!(
        bk_world_poll_events(world, &mut event, size, 1, null_mut()),
        BK_NULL_POINTER,
        "`count`"
    );
    refused!(bk_world_poll_events(world, null_mut(), size, 1, &mut 0), BK_NULL_POINTER, "`events`");
    refused!(
        bk_world_poll_events(world, &mut event, size, 0, &mut 0),
        BK_BUFFER_TOO_SMALL,
        "at least one"
    );
    for kind in [BK_EVENT_UNIT_LEVEL_CHANGED, BK_EVENT_UNITS_RAISED] {
        assert_eq!((get!(bk_world_poll_events(world, &mut event, size, 1)), event.kind), (1, kind));
    }
    assert_eq!(get!(bk_world_poll_events(world, &mut event, size, 1)), 0);
}

#[test]
fn a_short_buffer_is_not_overrun_and_tells_what_it_needs() {
    let peer = Peer::with_cubes(BK_ROLE_AUTHORITY, 3);
    (0..3).for_each(|unit| peer.break_unit(unit));
    let (mut units, mut count) = ([77; 3], 0);
    refused!(
        bk_world_damaged_units(peer.world, peer.set, units.as_mut_ptr(), 2, &mut count),
        BK_BUFFER_TOO_SMALL,
        "for 3"
    );
    assert_eq!((units[2], count), (77, 3));
    refused!(
        bk_world_name_of(peer.world, peer.set, null_mut(), 0, &mut count),
        BK_BUFFER_TOO_SMALL,
        "`name`"
    );
    assert_eq!(count, "props\0".len());
}

#[test]
fn a_datagram_that_does_not_fit_waits() {
    let client = Peer::with_cubes(BK_ROLE_CLIENT, 3);
    ok!(bk_world_update(client.world, 0.0, null(), 0));
    let (mut byte, mut length) = (0, 0);
    for _ in 0..2 {
        refused!(
            bk_world_poll_datagram(client.world, &mut 0, &mut byte, 1, &mut length),
            BK_BUFFER_TOO_SMALL,
            "`datagram`"
        );
    }
    let hello = fixed_list!(bk_world_poll_datagram(client.world, &mut 0));
    let stats: BkStats = get_sized!(bk_world_stats(client.world));
    assert_eq!((hello.len(), stats.bytes_sent as usize, stats.datagrams_sent), (length, length, 1));

    let server = Peer::with_cubes(BK_ROLE_AUTHORITY, 3);
    refused!(
        bk_world_handle_datagram(server.world, 4, hello.as_ptr(), length),
        BK_UNKNOWN_CLIENT,
        "client 4"
    );
    ok!(bk_world_add_client(server.world, 4));
    ok!(bk_world_handle_datagram(server.world, 4, hello.as_ptr(), length));
    refused!(
        bk_world_handle_datagram(server.world, 4, null(), 0),
        BK_MALFORMED_DATAGRAM,
        "malformed"
    );
}

#[test]
fn a_stale_id_is_an_error_even_once_another_set_has_its_place() {
    let Peer { world, set } = &Peer::with_cubes(BK_ROLE_AUTHORITY, 2);
    let (world, set) = (*world, *set);
    refused!(bk_world_time_to_respawn(world, set, 2, &mut 0.0), BK_OUT_OF_RANGE, "unit 2");
    refused!(bk_world_remove_client_body(world, 3, 0), BK_UNKNOWN_CLIENT, "client 3");
    ok!(bk_world_remove_set(world, set));
    assert_ne!(set, get!(bk_world_add_bare_units(world, c"props".as_ptr())));
    for stale in [set, 0, u64::MAX] {
        refused!(bk_world_is_set_caught_up(world, stale, &mut 0), BK_STALE_SET, "not loaded");
        refused!(bk_world_is_watching_any_body(world, stale, &mut 0), BK_STALE_SET, "not loaded");
        refused!(
            bk_world_find_unit_for_primitive(world, stale, 1, 0, &mut 0),
            BK_STALE_SET,
            "not loaded"
        );
        refused!(
            bk_world_hit_boxes_of(world, stale, 0, null_mut(), 0, 0, &mut 0),
            BK_STALE_SET,
            "not loaded"
        );
        refused!(
            bk_world_apply_generation(world, stale, 1, null_mut()),
            BK_STALE_SET,
            "not loaded"
        );
    }
}

#[test]
fn bad_values_are_named() {
    refused!(bk_world_create(9, NATIVE, &mut null_mut()), BK_INVALID_INPUT, "`role`");
    for (axes, name) in [
        (BkAxes { y: BK_AXIS_MINUS_X, ..NATIVE }, "`axes`"),
        (BkAxes { z: i32::MIN, ..NATIVE }, "`axes`"),
        (BkAxes { units_per_metre: f32::NAN, ..NATIVE }, "`units_per_metre`"),
        (BkAxes { winding: 2, ..NATIVE }, "`winding`"),
    ] {
        refused!(bk_world_create(BK_ROLE_CLIENT, axes, &mut null_mut()), BK_INVALID_INPUT, name);
    }

    let peer = Peer::with_cubes(BK_ROLE_CLIENT, 2);
    let Peer { world, set } = peer;
    refused!(bk_world_add_bare_units(world, c"\xff".as_ptr(), &mut 0), BK_INVALID_INPUT, "UTF-8");
    refused!(bk_world_update(world, f64::NAN, null(), 0), BK_INVALID_INPUT, "`now`");
    refused!(
        bk_world_respawn_all_on_authority(world, set, null_mut()),
        BK_NOT_AUTHORITY,
        "authority"
    );
    let (mut unit, size) = (unit_at([f32::NAN; 3]), size_of::<BkUnit>());
    refused!(
        bk_world_set_units(world, set, &unit, size, 1),
        BK_INVALID_UNIT,
        "unit 0: its position"
    );
    refused!(bk_world_set_units(world, set, &unit, size, usize::MAX), BK_LIMIT_EXCEEDED, "units");
    unit.linked_unit_count = 1;
    refused!(bk_world_set_units(world, set, &unit, size, 1), BK_NULL_POINTER, "linked_units");
    let info: BkSetInfo = get_sized!(bk_world_describe_set(world, set));
    assert_eq!(info.unit_count, 2);
    let tower = get!(bk_world_add_bare_units(world, c"tower".as_ptr()));
    refused!(bk_world_init_units(world, tower, 4, 257), BK_INVALID_INPUT, "max_level");
}

#[test]
fn a_refused_part_leaves_its_definition_as_it_was() {
    let definitions = get!(bk_definitions_create(NATIVE));
    let (heavy, size) = (BkDefinition { mass: -1.0, ..cube() }, size_of::<BkDefinition>());
    refused!(
        bk_definitions_add(definitions, &heavy, size, null_mut()),
        BK_INVALID_DEFINITION,
        "`cube`: `mass`"
    );
    assert_eq!(get!(bk_definitions_add(definitions, &cube(), size)), 0);
    let (stage, size) = (BkStage::default(), size_of::<BkStage>());
    (0..14).for_each(|_| ok!(bk_definitions_add_stage(definitions, 0, &stage, size)));
    refused!(
        bk_definitions_add_stage(definitions, 0, &stage, size),
        BK_INVALID_DEFINITION,
        "`stages`"
    );
    refused!(
        bk_definitions_add_stage(definitions, 1, &stage, size),
        BK_OUT_OF_RANGE,
        "definition 1"
    );
    assert_eq!(list!(bk_definitions_stages(definitions, 0)).len(), 14);

    let mut peer = Peer::new(BK_ROLE_AUTHORITY, NATIVE);
    peer.lay_out(definitions, &[unit_at([0.0; 3])]);
    let info: BkSetInfo = get_sized!(bk_world_describe_set(peer.world, peer.set));
    assert_eq!(info.max_level, 15);
}

use breakaway::*;

use crate::harness::*;

const ROOT: Primitive = Primitive(1);
const BATCH: Primitive = Primitive(2);
const UNDER_BATCH: Primitive = Primitive(3);
const UNDER_ROOT: Primitive = Primitive(4);
const MARKED: Primitive = Primitive(5);
const UNDER_MARKED: Primitive = Primitive(6);
const OWN_PARENT: Primitive = Primitive(7);

/// A scene in which `MARKED` hangs from the batch, but is part of something else.
struct Scene(UnitPart);

impl Host for Scene {
    fn parent_of(&self, primitive: Primitive) -> Option<Primitive> {
        match primitive {
            BATCH | UNDER_ROOT => Some(ROOT),
            UNDER_BATCH | MARKED => Some(BATCH),
            UNDER_MARKED => Some(MARKED),
            OWN_PARENT => Some(OWN_PARENT),
            _ => None,
        }
    }

    fn unit_part(&self, primitive: Primitive) -> Option<UnitPart> {
        (primitive == MARKED).then_some(self.0)
    }
}

fn scene(role: Role) -> (Solo, SetId, Scene) {
    let response = HitResponse::new(HitEffect::Steps(1));
    let mut solo = Solo::new(role, &[panel().with_hit_response(response.clone())], &row(3));
    solo.world.bind_primitive(solo.set, ROOT, 0..0).unwrap();
    solo.world.set_instance_slots(solo.set, |_| BATCH).unwrap();
    let house = solo.world.add_bare_units("house").unwrap();
    solo.world.init_units(house, 9, 2).unwrap();
    solo.world.set_hit_responses(house, vec![response]).unwrap();
    (solo, house, Scene(UnitPart { set: house, unit: 8 }))
}

fn item(primitive: Primitive, item: u32) -> PrimitiveItem {
    PrimitiveItem { primitive, item }
}

#[test]
fn a_prop_set_is_found_through_the_hosts_parents() {
    let (mut solo, _, host) = scene(Role::Client);
    for primitive in [ROOT, BATCH, UNDER_BATCH, UNDER_ROOT] {
        assert_eq!(solo.world.find_for_primitive(primitive, &host), Some(solo.set));
    }
    assert_eq!(solo.world.find_for_primitive(OWN_PARENT, &host), None);
    solo.world.unload_set(solo.set).unwrap();
    solo.world.add_prop_set("another in its slot", [panel()]).unwrap();
    assert_eq!(solo.world.find_for_primitive(UNDER_BATCH, &host), None);
}

#[test]
fn an_item_is_a_unit_only_in_its_own_set() {
    let (mut solo, house, _) = scene(Role::Client);
    solo.world.bind_primitive(house, Primitive(20), 4..6).unwrap();
    let find = |set, item| solo.world.find_unit_for_primitive(set, item);
    assert_eq!(
        [find(solo.set, item(BATCH, 2)), find(house, item(Primitive(20), 1))],
        [Some(2), Some(5)]
    );
    for (set, item) in [
        (solo.set, item(BATCH, 3)),
        (house, item(BATCH, 2)),
        (house, item(Primitive(20), 2)),
        (solo.set, ROOT.into()),
    ] {
        assert_eq!(find(set, item), None);
    }
}

#[test]
fn a_mark_on_the_primitive_comes_before_its_parents() {
    let (solo, _, host) = scene(Role::Client);
    let find = |item| solo.world.find_units_for_primitive(item, &host);
    assert_eq!([find(item(MARKED, 1)), find(item(UNDER_MARKED, 1))], [Some(host.0); 2]);
    assert_eq!(find(item(UNDER_BATCH, 1)), Some(UnitPart { set: solo.set, unit: 1 }));
    assert_eq!([find(UNDER_ROOT.into()), find(OWN_PARENT.into())], [None; 2]);
}

#[test]
fn a_hit_on_a_primitive_raises_its_unit() {
    let (mut solo, house, host) = scene(Role::Authority);
    let hit = Hit::new("bullet", 1.0);
    assert_eq!(solo.world.apply_hit_result_on_authority(MARKED, &hit, &host), Ok(Some(host.0)));
    assert_eq!(solo.world.units(house).unwrap().confirmed_unit_level(8), 1);
    assert!(solo.world.predict_hit_result(item(BATCH, 2), &hit, &host).unwrap().is_some());
    assert_eq!((solo.shown(), solo.confirmed()), (vec![0, 0, 1], vec![0; 3]));
    assert_eq!(solo.world.apply_hit_result_on_authority(Primitive(99), &hit, &host), Ok(None));
}

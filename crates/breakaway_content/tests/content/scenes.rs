use breakaway_content::{Level, WarningKind};
use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::support::*;

fn scene(gltf: Gltf) -> Level {
    load_with("quay.gltf", gltf).unwrap()
}

fn props(level: &Level) -> Vec<&str> {
    let units = level.sets[2].units.iter();
    units.map(|unit| level.definitions[unit.definition as usize].name.as_str()).collect()
}

#[test]
fn a_node_is_a_unit_by_its_property_or_else_by_its_name() {
    let level = scene(Gltf::new(json!([
        { "name": "cone" },
        { "name": "post.014", "extras": "any JSON" },
        { "name": "cone", "extras": { "breakable": "panel", "author": 3 } },
        { "name": "Marker.001", "extras": { "breakable": 1 } },
        { "name": "cone.002", "extras": { "breakable": 0 } },
        { "name": "cone_pile" },
        { "name": "cone.old" },
        { "name": "Cone.003" },
        {},
    ])));
    assert_eq!(props(&level), ["cone", "post", "panel", "marker"]);
    assert_eq!(level.warnings[0].examples, ["quay.gltf: node 7 `Cone.003` is not `cone`"]);
}

#[test]
fn only_the_default_scene_counts_and_units_follow_the_files_list_of_nodes() {
    let mut gltf = Gltf::new(
        json!([{ "name": "cone" }, { "name": "post" }, { "name": "panel", "children": [0] }, { "name": "marker" }]),
    );
    gltf.0["scenes"] = json!([{ "nodes": [3] }, { "nodes": [2, 1.0] }, {}]);
    gltf.0["scene"] = json!(1.0);
    assert_eq!(props(&scene(gltf)), ["cone", "post", "panel"]);
}

#[test]
fn each_instance_is_a_unit_inside_its_node_and_links_reach_them_all() {
    let mut gltf = Gltf::new(json!([
        { "name": "post", "extras": { "links": "cone.001, panel" } },
        { "name": "cone.001", "translation": [10, 0, 0], "scale": [2, 2, 2] },
        { "name": "panel", "extras": { "links": [{ "name": "post", "type": "Object" }, 0] } },
    ]));
    let moves = gltf.floats(&[[1.0, 0.0, 0.0], [0.0, 0.0, 3.0]]);
    let scales = gltf.floats(&[[1.0; 3], [-1.0, 1.0, 1.0]]);
    gltf.instance(1, json!({ "TRANSLATION": moves, "SCALE": scales }));
    let level = scene(gltf);
    let units = &level.sets[2].units;
    assert_eq!(props(&level), ["post", "cone", "cone", "panel"]);
    assert_near(units[1].placement.transform_point([1.0, 0.0, 0.0]), [14.0, 0.0, 0.0]);
    assert_near(units[2].placement.transform_point([1.0, 0.0, 0.0]), [8.0, 0.0, 6.0]);
    assert_eq!(
        (&units[0].linked_units[..], &units[3].linked_units[..]),
        (&[1, 2, 3][..], &[0][..])
    );
}

#[test]
fn parents_mirrors_and_stretches_apply_as_their_matrices_do() {
    for seed in 0..48 {
        let mut random = fastrand::Rng::with_seed(seed);
        let turns = [(); 2].map(|()| [(); 3].map(|()| 6.0 * random.f32() - 3.0));
        let stretch = [(); 3].map(|()| 0.2 + 3.8 * random.f32());
        let mirrors = [(); 2].map(|()| [(); 3].map(|()| random.bool()));
        let [outer, inner] = turns.map(|turn| Quat::from_scaled_axis(turn.into()));
        let [outer_signs, inner_signs] =
            mirrors.map(|axes| Vec3::from(axes.map(|is| if is { -1.0 } else { 1.0 })));
        let parent = Mat4::from_scale_rotation_translation(
            outer_signs * 1.5,
            outer,
            Vec3::new(5.0, 6.0, 7.0),
        );
        let scale = Vec3::from(stretch) * inner_signs;
        let level = scene(Gltf::new(json!([
            { "matrix": parent.to_cols_array(), "children": [1] },
            { "name": "cone", "translation": [1, 2, 3], "rotation": inner.to_array(), "scale": scale.to_array() },
        ])));
        assert_eq!(&level.warnings, &[]);
        let whole =
            parent * Mat4::from_scale_rotation_translation(scale, inner, Vec3::new(1.0, 2.0, 3.0));
        for point in [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z] {
            assert_near(
                level.sets[2].units[0].placement.transform_point(point),
                whole.transform_point3(point),
            );
        }
    }
}

#[test]
fn a_sheared_node_is_approximated_with_a_warning() {
    let turn = Quat::from_rotation_y(45f32.to_radians());
    let level = scene(Gltf::new(
        json!([{ "scale": [1.2, 1, 1], "children": [1] }, { "name": "cone", "rotation": turn.to_array() }]),
    ));
    assert_eq!(kinds(&level.warnings), [WarningKind::Sheared]);
    let placement = level.sets[2].units[0].placement;
    assert!(Quat::from_array(placement.rotation).angle_between(turn) < 1e-3);
    assert_near(placement.scale, [1.1, 1.0, 1.1]);
}

#[test]
fn nodes_that_are_not_a_tree_or_not_a_place_are_refused() {
    let fails = |nodes: Value, words| assert_fails(load_with("quay.gltf", Gltf::new(nodes)), words);
    fails(json!([{ "children": [0] }]), &["node 0", "loop"]);
    fails(
        json!([{ "name": "cone" }, { "children": [2] }, { "children": [1] }]),
        &["node 1", "loop"],
    );
    fails(
        json!([{ "children": [1] }, { "children": [2] }, { "children": [1] }]),
        &["node 1", "loop"],
    );
    fails(json!([{ "children": [7] }]), &["node 0", "node 7, does not exist"]);
    fails(json!([{ "name": "cone", "scale": [1, 0, 1] }]), &["node 0 `cone`", "is 0"]);
    fails(json!([{ "name": "cone", "translation": [1e300, 0, 0] }]), &["node 0 `cone`", "beyond"]);
    fails(
        json!([{ "name": "cone" }, { "name": "cone" }, { "name": "post", "extras": { "links": "cone" } }]),
        &["node 2", "several"],
    );
}

#[test]
fn a_very_deep_tree_loads() {
    let mut nodes: Vec<Value> = (1..=30_000)
        .map(|child| json!({ "translation": [1, 0, 0], "children": [child] }))
        .collect();
    nodes.push(json!({ "name": "cone" }));
    assert_eq!(
        scene(Gltf::new(nodes.into())).sets[2].units[0].placement.position,
        [30_000.0, 0.0, 0.0]
    );
}

#[test]
fn what_looks_meant_to_be_a_unit_and_is_not_gets_a_warning() {
    let warnings = |node: Value| scene(Gltf::new(json!([node, { "name": "post" }]))).warnings;
    for name in ["pnael.001", "panl", "panel_001", "panel.1", "panel (1)", "panel.001.001"] {
        assert!(
            warnings(json!({ "name": name }))[0].examples[0].ends_with("not `panel`"),
            "{name}"
        );
    }
    for name in ["pole", "cane", "panel_shop", "", "12"] {
        assert_eq!(warnings(json!({ "name": name })), [], "{name}");
    }
    for (key, meant) in [("breakble", "breakable"), ("link", "links")] {
        let found = warnings(json!({ "name": "cone", "extras": { key: "post" } }));
        assert!(found[0].examples[0].ends_with(&format!("`{key}` is not `{meant}`")));
    }
    let shouted = json!([{ "name": "Cube", "extras": { "BREAKABLE": "post" } }]);
    assert_eq!(props(&scene(Gltf::new(shouted))), ["post"]);

    for (extras, count) in [(json!({}), 1), (json!({ "breakable": 0 }), 0)] {
        let mut gltf = Gltf::new(json!([{ "name": "Furniture.0", "extras": extras }]));
        let places = gltf.zeros(5);
        gltf.instance(0, json!({ "TRANSLATION": places }));
        assert_eq!(scene(gltf).warnings.len(), count);
    }
}

#[test]
fn each_instance_of_a_collection_links_within_itself() {
    let post = json!({ "name": "post", "extras": { "links": "panel" } });
    let level = scene(Gltf::new(json!([
        { "children": [1, 2] },
        { "children": [3, 6] },
        { "children": [4, 5] },
        post, post, { "name": "panel" }, { "name": "panel" },
    ])));
    let links: Vec<_> = level.sets[2].units.iter().map(|unit| &unit.linked_units[..]).collect();
    assert_eq!(links, [&[3][..], &[2], &[], &[]]);
}

//! Every error names the file, the place and the cause.

use std::path::Path;

use breakaway_content::{Cause, Level, NameKind, Place};

use crate::support::*;

#[track_caller]
fn assert_edit_fails(file: &str, from: &str, to: &str, words: &[&str]) {
    let text = sample_text(file);
    assert!(text.contains(from), "{file} has no {from}");
    let result = load_with(file, text.replacen(from, to, 1));
    assert_eq!(result.as_ref().err().map(|error| error.file()), Some(Path::new(file)));
    assert_fails(result, words);
}

#[test]
fn an_error_gives_its_parts_and_prints_them_as_one_line() {
    let error = load_with(
        "props.toml",
        sample_text("props.toml").replace("respawn_after = 5", "respwan_after = 5"),
    )
    .unwrap_err();
    assert!(matches!(error.place(), Place::Text { line: 9, column: 1, .. }), "{error}");
    assert!(
        matches!(error.cause(), Cause::Unknown { what: NameKind::Key, nearest: Some(key), .. } if key == "respawn_after")
    );
    assert_eq!(
        error.to_string(),
        "props.toml: line 9, column 1: unknown key `respwan_after`; did you mean `respawn_after`?"
    );
}

#[test]
fn a_misspelt_name_is_offered_the_nearest_right_one() {
    assert_edit_fails(
        "level.toml",
        "origin",
        "orign",
        &["line 13, column 1", "did you mean `origin`?"],
    );
    assert_edit_fails("level.toml", "[[sets]]", "[[set]]", &["line 6", "did you mean `sets`?"]);
    assert_edit_fails(
        "props.toml",
        "speed = 1",
        "sped = 1",
        &["line 7, column 26", "did you mean `speed`?"],
    );
    assert_edit_fails(
        "props.toml",
        "inside_color",
        "inside_colour",
        &["line 10", "did you mean `inside_color`?"],
    );
    assert_edit_fails(
        "props.toml",
        "\"solid\"",
        "\"Solid\"",
        &["line 28", "did you mean `solid`?"],
    );
    assert_edit_fails(
        "props.toml",
        "post = \"post\"",
        "post = \"psot\"",
        &["unknown prop `psot`; did you mean `post`?"],
    );
    assert_edit_fails(
        "furniture.csv",
        "marker",
        "makrer",
        &["row 6, column `kind`", "did you mean `marker`?"],
    );
    assert_edit_fails(
        "fences.json",
        "screen",
        "scren",
        &["line 3, column 3", "unknown fence", "did you mean `screen`?"],
    );
    assert_edit_fails(
        "quay.gltf",
        "\"panel\"",
        "\"pannel\"",
        &["node 3 `leaf`", "did you mean `panel`?"],
    );
    assert_edit_fails(
        "furniture.csv",
        "marker",
        "zebra",
        &["expected one of `cone`, `marker`, `panel`, `post`"],
    );
}

#[test]
fn a_colour_by_name_is_shown_the_way_to_write_it() {
    let level = load_with("props.toml", "[props.crate]\nsize = [1, 2, 3]\ncolor = 'red'");
    assert_fails(level, &["line 3", "`red` is not a colour", "#c0392b"]);
}

#[test]
fn a_missing_file_is_reported_where_it_is_named() {
    assert_edit_fails(
        "level.toml",
        "furniture.csv",
        "gone.csv",
        &["line 8, column 10", "cannot read `gone.csv`"],
    );
    assert_edit_fails("props.toml", "cone.gltf", "gone.gltf", &["line 4, column 8", "gone.gltf"]);
    assert_edit_fails("meshes/cone.gltf", "cone.bin", "gone.bin", &["buffers[0]", "gone.bin"]);
    assert_edit_fails(
        "props.toml",
        "meshes/cone",
        "meshes\\tree",
        &["line 4", "write paths with `/`"],
    );
    assert_edit_fails(
        "props.toml",
        "meshes/cone",
        "meshes\\cone",
        &["line 4", "write paths with `/`"],
    );
    assert_fails(Level::load(sample_path("gone.toml")), &["cannot read", "gone.toml"]);
    assert_fails(Level::load(sample_path("meshes")), &["meshes", "it is a folder"]);
    assert_fails(Level::load(sample_path("quay.gltf")), &["a level is a TOML file", "`scene`"]);
}

#[test]
fn numbers_that_cannot_be_used_are_refused_where_they_stand() {
    assert_edit_fails(
        "props.toml",
        "mass = 2",
        "mass = nan",
        &["line 6, column 8", "`mass`", "NaN"],
    );
    assert_edit_fails("props.toml", "mass = 2", "mass = -2", &["line 6", "negative"]);
    assert_edit_fails("props.toml", "mass = 2", "mass = 'heavy'", &["line 6", "expected a number"]);
    assert_edit_fails("props.toml", "[0.2, 0.6, 0.2]", "[0.2, inf, 0.2]", &["line 5", "inf"]);
    assert_edit_fails("props.toml", "[2, 1, 0.05]", "[2, 1, 0, 05]", &["line 25"]);
    assert_edit_fails("props.toml", "[2, 1, 0.05]", "[2, 1, 0, 5]", &["line 25", "three numbers"]);
    assert_edit_fails("props.toml", "scale = 0.5", "scale = 0", &["line 15", "cannot be 0"]);
    assert_edit_fails("props.toml", "spacing = 2\n", "spacing = 0\n", &["line 47", "spacing"]);
    assert_edit_fails("level.toml", "[100, 0, -50]", "[1e30, 0, nan]", &["line 13", "too large"]);
    assert_edit_fails("furniture.csv", "2400.5", "NaN", &["row 6, column `x`", "NaN"]);
    assert_edit_fails("fences.json", "14, 3", "NaN, 3", &["line 3, column 73", "NaN"]);
    assert_edit_fails(
        "fences.json",
        "14, 3, 0.5",
        "14, 3",
        &["line 3", "[1].points[1]", "three numbers"],
    );
    assert_edit_fails("roads.json", "20.5", "1e300", &["line 2", "too large"]);
}

#[test]
fn a_link_out_of_range_is_refused() {
    assert_edit_fails(
        "furniture.csv",
        "c,d,",
        "c,q,",
        &["row 4, column `links`", "`q` is out of range"],
    );
    assert_fails(
        load_with("furniture.csv", "kind,x,y,z,links\npost,0,0,0,1"),
        &["row 2", "out of range", "from 0 to 0"],
    );
    assert_edit_fails(
        "quay.gltf",
        "[\"leaf\"]",
        "[99]",
        &["node 2 `post.002`", "`99` is out of range"],
    );
    assert_edit_fails("quay.gltf", "[\"leaf\"]", "[\"gate\"]", &["node 2", "not a unit"]);
    assert_edit_fails("quay.gltf", "[\"leaf\"]", "[\"laef\"]", &["node 2", "did you mean `leaf`?"]);
}

#[test]
fn keys_that_contradict_each_other_are_refused() {
    assert_edit_fails(
        "props.toml",
        "mass = 2",
        "size = [1, 1, 1]",
        &["line 6", "either `mesh` or `size`"],
    );
    assert_edit_fails(
        "props.toml",
        "size = [2, 1, 0.05]",
        "",
        &["line 24", "`panel`", "give a `mesh`"],
    );
    assert_edit_fails("props.toml", "level = 2", "level = 2, steps = 1", &["line 20", "not both"]);
    assert_edit_fails(
        "level.toml",
        "origin = [100, 0, -50]",
        "scene = 'quay.gltf'",
        &["`fences` needs exactly one"],
    );
    assert_edit_fails(
        "level.toml",
        "\"quay\"",
        "\"fences\"",
        &["line 17", "two sets are named `fences`"],
    );
}

#[test]
fn a_later_format_is_refused_as_such_and_not_for_its_new_keys() {
    assert_edit_fails(
        "level.toml",
        "format = 1",
        "format = 2\nweather = 'rain'",
        &["line 1", "format 2"],
    );
    assert_edit_fails("props.toml", "format = 1", "format = 2", &["format 2"]);
    assert_edit_fails("quay.gltf", "\"2.0\"", "\"1.0\"", &["glTF 1.0"]);
}

#[test]
fn a_name_from_a_file_cannot_flood_or_steer_a_terminal() {
    let row = format!("kind,x,y,z\n\u{1b}[2J{},0,0,0", "a".repeat(100_000));
    let message = load_with("furniture.csv", row).unwrap_err().to_string();
    assert!(message.len() < 300 && !message.contains('\u{1b}'), "{message}");
    assert_edit_fails("meshes/cone.gltf", "cone.bin", "co%0Ane.bin", &["co\\nne.bin"]);
    let warnings =
        model(sample_text("meshes/cone.gltf").replace("stripes.png", "%1B.png")).unwrap().warnings;
    assert!(!warnings[0].to_string().contains('\u{1b}'));
}

#[test]
fn a_slip_for_props_in_a_definitions_file_is_offered_props() {
    for table in ["prop", "Props"] {
        let files = sample_with("props.toml", format!("[{table}.bench]\nsize = [1, 1, 1]"));
        let options = breakaway_content::LoadOptions::SERVER;
        let result = breakaway_content::Level::load_from(&files, "props.toml", &options);
        assert_fails(result, &["line 1", "did you mean `props`"]);
    }
}

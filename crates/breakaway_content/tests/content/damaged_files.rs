//! Whatever is done to a file, loading it gives a level or an error, in little memory.

use breakaway::{Role, World};
use breakaway_content::{Level, LoadOptions, MemoryFiles, missing_files};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::meshes::cone_glb;
use crate::support::*;

/// Set `BREAKAWAY_MUTATIONS` for a longer search.
fn rounds() -> u64 {
    std::env::var("BREAKAWAY_MUTATIONS").map_or(1500, |count| count.parse().unwrap())
}

/// Whether it loaded.
fn survives(files: &MemoryFiles, seed: u64) -> bool {
    let mut options = LoadOptions::default();
    options.pieces = seed.is_multiple_of(8);
    let mut is_loaded = false;
    let memory = allocation_counter::measure(|| {
        missing_files(files, "level.toml", &options);
        match Level::load_from(files, "level.toml", &options) {
            Ok(level) => {
                assert!(
                    level.definitions.iter().all(|definition| definition.validate().is_ok()),
                    "seed {seed}"
                );
                level.check();
                let added = level.add_to(&mut World::new(Role::Preview));
                assert!(added.is_ok(), "seed {seed}: {added:?}");
                is_loaded = true;
            }
            Err(error) => assert!(!error.to_string().contains('\n'), "seed {seed}: {error}"),
        }
    });
    assert!(memory.bytes_max < 256 << 20, "seed {seed} took {} bytes", memory.bytes_max);
    is_loaded
}

fn damage_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const SNIPPETS: [&str; 16] = [
        "\"", "\n", ",", ";", ".", "-", "0", "9", "e9", "nan", "[", "{", "\\", "é", "\r",
        "\u{feff}",
    ];
    let start = rng.usize(..=bytes.len());
    let end = (start + rng.usize(..6)).min(bytes.len());
    match rng.u8(..8) {
        0 => bytes.truncate(start),
        1 | 2 => bytes[start..end].iter_mut().for_each(|byte| *byte = rng.u8(..)),
        3 => _ = bytes.drain(start..end),
        _ => _ = bytes.splice(start..start, SNIPPETS[rng.usize(..SNIPPETS.len())].bytes()),
    }
}

/// Keeps the JSON valid, so that the damage reaches what lies behind the parser.
fn damage_value(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Array(all) if !all.is_empty() && rng.u8(..12) > 0 => {
            damage_value(rng.choice(all.iter_mut()).unwrap(), rng)
        }
        Value::Object(all) if !all.is_empty() && rng.u8(..8) > 0 => {
            damage_value(rng.choice(all.values_mut()).unwrap(), rng)
        }
        Value::Array(all) => all.truncate(rng.usize(..=all.len())),
        Value::Object(all) => all.retain(|_, _| rng.u8(..4) > 0),
        Value::String(text) => {
            *text = rng
                .choice(["", "VEC4", "SCALAR", "data:;base64,", "data:é", "%ff", "..", "cone"])
                .unwrap()
                .into()
        }
        _ => {
            *value = rng
                .choice([
                    json!(0),
                    json!(1),
                    json!(2),
                    json!(5),
                    json!(5120),
                    json!(5125),
                    json!(u32::MAX),
                    json!(-1e38),
                    json!(1e300),
                ])
                .unwrap()
        }
    }
}

#[test]
fn damaged_bytes_in_any_file_never_panic() {
    let mut originals = SAMPLE_FILES.map(|name| (name, sample_bytes(name))).to_vec();
    originals.push(("meshes/cone.gltf", cone_glb()));
    let sample = sample();
    let loaded = (0..rounds()).filter(|&seed| {
        let (mut rng, mut files) = (Rng::with_seed(seed), sample.clone());
        let (name, mut bytes) = rng.choice(&originals).unwrap().clone();
        (0..rng.u8(1..4)).for_each(|_| damage_bytes(&mut bytes, &mut rng));
        files.insert(name, bytes);
        survives(&files, seed)
    });
    assert!((rounds() / 10..rounds() * 9 / 10).contains(&(loaded.count() as u64)));
}

#[test]
fn wrong_values_in_a_gltf_never_panic() {
    let mut intricate = Gltf::with_triangle(json!([
        { "name": "cone", "mesh": 0, "children": [1], "rotation": [0, 0, 0, 1], "extras": { "links": [1] } },
        { "name": "post", "mesh": 1, "scale": [1, 2, 1], "translation": [0, 1, 0] },
    ]));
    let (turns, keys) =
        (intricate.floats(&[[0.0, 0.0, 0.0, 1.0]; 3]), intricate.view(&[1, 0, 2, 1]));
    intricate.instance(1, json!({ "TRANSLATION": 0, "ROTATION": turns }));
    let indices = intricate.push("accessors", json!({ "bufferView": keys, "byteOffset": 0, "componentType": 5121, "count": 4, "type": "SCALAR" }));
    intricate.mesh(
        json!({ "attributes": { "POSITION": 0, "COLOR_0": turns }, "indices": indices, "mode": 5 }),
    );
    intricate.0["bufferViews"][0]["byteStride"] = json!(12);
    intricate.0["accessors"][1]["sparse"] = json!({ "count": 1, "indices": { "bufferView": keys, "componentType": 5121 }, "values": { "bufferView": 1, "byteOffset": 0 } });
    let originals = [intricate.0, serde_json::from_str(&sample_text("meshes/cone.gltf")).unwrap()];
    let sample = sample();
    let loaded = (0..rounds()).filter(|&seed| {
        let (mut rng, mut files) = (Rng::with_seed(seed), sample.clone());
        let mut gltf = rng.choice(&originals).unwrap().clone();
        (0..rng.u8(1..3)).for_each(|_| damage_value(&mut gltf, &mut rng));
        files.insert(
            if rng.u8(..3) == 0 { "quay.gltf" } else { "meshes/cone.gltf" },
            gltf.to_string(),
        );
        survives(&files, seed)
    });
    assert!((rounds() / 10..rounds() * 9 / 10).contains(&(loaded.count() as u64)));
}

use breakaway_content::{Level, Model};

use crate::support::Folder;

#[test]
fn the_output_holds_assembled_textured_pieces_that_a_prop_can_use() {
    let folder = Folder::with_sample();
    let run =
        folder.run("fracture meshes/cone.gltf --pieces 7 --inside-color ff0000 -o pieces.glb");
    assert!(run.code == 0 && run.stdout.starts_with("pieces.glb: 7 pieces"), "{run:?}");

    let [whole, cut] =
        ["meshes/cone.gltf", "pieces.glb"].map(|name| Model::load(folder.path(name)).unwrap());
    assert_eq!((cut.bounds, &cut.images, cut.files.len()), (whole.bounds, &whole.images, 1));
    assert!(
        cut.materials.iter().any(|m| m.name == "inside" && m.base_color == [1.0, 0.0, 0.0, 1.0])
    );

    // The second prop is cut as it loads, and must get the same pieces.
    let props = "[props.a]\nmesh = 'meshes/cone.gltf'\npieces = 'pieces.glb'\n[props.b]\nmesh = 'meshes/cone.gltf'\npieces = 7";
    std::fs::write(folder.path("props.toml"), props).unwrap();
    let level = Level::load(folder.path("props.toml")).unwrap();
    let [a, b] = [0, 1].map(|prop| {
        level.definitions[prop].pieces.iter().map(|piece| piece.bounds).collect::<Vec<_>>()
    });
    assert_eq!((a.len(), &a), (7, &b));
}

#[test]
fn the_same_seed_gives_the_same_file_and_other_settings_another() {
    let folder = Folder::with_sample();
    let cut = |settings| {
        assert_eq!(
            folder.run(&format!("fracture meshes/cone.gltf --pieces 6 {settings} -o out.glb")).code,
            0
        );
        folder.read("out.glb")
    };
    assert!(cut("--seed 5") == cut("--seed 5"));
    assert!(cut("--seed 5") != cut("--seed 6"));
    assert!(cut("--seed 5") != cut("--seed 5 --pattern splinters"));
}

#[test]
fn a_refusal_leaves_the_old_output_whole() {
    let folder = Folder::with_sample();
    assert_eq!(folder.run("fracture meshes/cone.gltf -o out.glb").code, 0);
    let old = folder.read("out.glb");
    std::fs::write(folder.path("short.glb"), &old[..old.len() / 2]).unwrap();
    folder.run("fracture short.glb -o out.glb").assert_refused(&["short.glb", "cut off"]);
    folder.run("fracture quay.gltf -o out.glb").assert_refused(&["quay.gltf", "no triangles"]);
    folder.run("fracture meshes/cone.gltf --pieces 0 -o out.glb").assert_refused(&["--pieces"]);
    folder.run("fracture out.glb -o out.glb").assert_refused(&["input"]);
    folder.run("fracture out.glb -o out.gltf").assert_refused(&[".glb"]);
    assert!(folder.read("out.glb") == old);
}

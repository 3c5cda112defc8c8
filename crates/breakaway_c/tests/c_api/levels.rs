//! Levels from files.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use breakaway::{ClientId, Impact, Role, World};
use breakaway_c::*;
use breakaway_content::Level;

use crate::model::{Engine, vector};
use crate::support::{NATIVE, Peer, copied, string};

/// A level with glTF, textures, stages, links and routes.
const HARBOUR: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../breakaway_content/tests/fixtures/format1/level.toml");
const YARD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/example/yard/level.toml");

fn load(path: &str, axes: BkAxes) -> *mut BkLevel {
    let path = CString::new(path).unwrap();
    get!(bk_level_load(path.as_ptr(), axes, null(), 0))
}

#[test]
fn meshes_are_in_the_engines_axes_and_face_outwards_by_its_winding() {
    let rust = Level::load(YARD).unwrap();
    for engine in Engine::all() {
        let level = load(YARD, engine.axes);
        for (index, mesh) in (0..).zip(&rust.meshes) {
            let parts: Vec<BkMeshPart> = list!(bk_level_mesh_parts(level, index));
            assert_eq!(parts.len(), mesh.parts.len());
            let mut volume = 0.0;
            for (part, expected) in parts.iter().zip(&mesh.parts) {
                let [positions, normals] =
                    [part.positions, part.normals].map(|at| copied(at, part.vertex_count));
                assert_eq!(copied(part.uvs, part.vertex_count * 2), expected.uvs.as_flattened());
                for vertex in 0..expected.positions.len() {
                    engine.same_point(positions[vertex], expected.positions[vertex]);
                    engine.same_direction(normals[vertex], expected.normals[vertex]);
                }
                for triangle in copied(part.indices, part.index_count).chunks(3) {
                    let [a, b, c] = [0, 1, 2].map(|i| vector(positions[triangle[i] as usize]));
                    volume += a.dot(b.cross(c));
                }
            }
            // Anticlockwise triangles enclose a positive volume in right-handed axes only.
            let is_right_handed = engine.matrix.determinant() > 0.0;
            let is_anticlockwise = engine.axes.winding == BK_WINDING_ANTICLOCKWISE;
            assert_eq!(volume > 0.0, is_right_handed == is_anticlockwise, "{engine:?}");
        }
        ok!(bk_level_destroy(level));
    }
}

/// Builds the list anew from what C can read of it.
fn rebuilt(from: *mut BkDefinitions, axes: BkAxes) -> *mut BkDefinitions {
    let to = get!(bk_definitions_create(axes));
    for definition in list!(bk_definitions_list(from)) {
        let index: u32 = get!(bk_definitions_add(to, &definition, size_of::<BkDefinition>()));
        assert_eq!(index, get!(bk_definitions_find(from, definition.name)));
        for stage in list!(bk_definitions_stages(from, index)) {
            ok!(bk_definitions_add_stage(to, index, &stage, size_of::<BkStage>()));
        }
        for response in list!(bk_definitions_hit_responses(from, index)) {
            ok!(bk_definitions_add_hit_response(to, index, &response, size_of::<BkHitResponse>()));
        }
    }
    ok!(bk_definitions_destroy(from));
    to
}

#[test]
fn a_level_agrees_with_a_rust_peer_whether_added_whole_or_read_and_passed_back() {
    if !Path::new(HARBOUR).exists() {
        return println!("skipped: the content crate's files are not beside this crate");
    }
    let (rust, engine) = (Level::load(HARBOUR).unwrap(), Engine::all()[6]);
    let level = load(HARBOUR, engine.axes);
    let sets: Vec<BkLevelSet> = list!(bk_level_sets(level));
    assert_eq!(sets.len(), 3);
    for (index, is_whole) in (0..3).flat_map(|index| [(index, true), (index, false)]) {
        let (expected, found) = (&rust.sets[index as usize], sets[index as usize]);
        let mut authority = World::new(Role::Authority);
        let set = authority.add_prop_set(&expected.name, rust.definitions.clone()).unwrap();
        authority.set_units(set, &expected.units).unwrap();
        authority.break_on_authority(set, 0, Impact::default()).unwrap();
        authority.add_client(ClientId(1)).unwrap();

        let mut client = Peer::new(BK_ROLE_CLIENT, engine.axes);
        if is_whole {
            client.set = get!(bk_world_add_level_set(client.world, level, index));
            let info: BkSetInfo = get_sized!(bk_world_describe_set(client.world, client.set));
            engine.same_pose(info.pose, expected.origin);
        } else {
            let definitions = rebuilt(get!(bk_level_copy_definitions(level)), engine.axes);
            let units: Vec<BkUnit> = list!(bk_level_units(level, index));
            client.set = get!(bk_world_add_prop_set(client.world, found.name, definitions));
            ok!(bk_world_set_layout(
                client.world,
                client.set,
                definitions,
                units.as_ptr(),
                size_of::<BkUnit>(),
                units.len()
            ));
            ok!(bk_definitions_destroy(definitions));
            engine.same_pose(found.origin, expected.origin);
        }
        client.follow(&mut authority, 0..30);
        assert_eq!(client.damaged(), Vec::from_iter(authority.units(set).unwrap().damaged_units()));
    }

    let routes: Vec<BkRoute> = list!(bk_level_routes(level));
    engine.same_point(copied(routes[1].points, routes[1].point_count)[1], rust.routes[1].points[1]);
    let panel = rust.find_definition("panel").unwrap();
    assert!(string(get!(bk_level_sound(level, panel))).ends_with("crack.wav"));
    assert_eq!(fixed_list!(bk_level_files(level)).len(), rust.files.len());
    let warnings: Vec<BkWarning> = list!(bk_level_check(level));
    assert!(
        warnings.iter().map(|w| string(w.message)).eq(rust.check().iter().map(ToString::to_string))
    );

    let (materials, images): (Vec<BkMaterial>, Vec<BkImage>) =
        (list!(bk_level_materials(level)), list!(bk_level_images(level)));
    assert!(materials.iter().map(|m| m.base_color).eq(rust.materials.iter().map(|m| m.base_color)));
    let striped = rust.materials.iter().position(|m| m.base_color_texture.is_some()).unwrap();
    let textures: Vec<BkTexture> = list!(bk_level_textures(level, striped as u32));
    let image = images[textures[0].image as usize];
    assert_eq!(
        (textures[0].used_for, string(image.mime_type).as_str()),
        (BK_TEXTURE_BASE_COLOR, "image/png")
    );
    assert!(copied(image.bytes, image.byte_count as u32).starts_with(b"\x89PNG"));
    refused!(
        bk_level_mesh_parts(level, 9999, null_mut(), 0, 0, &mut 0),
        BK_OUT_OF_RANGE,
        "mesh 9999"
    );
    ok!(bk_level_destroy(level));
}

#[test]
fn files_can_come_from_the_engine_and_a_fault_names_its_file() {
    unsafe extern "C" fn read_file(
        _: *mut c_void,
        path: *const c_char,
        sink: *mut BkFileSink,
    ) -> BkBool {
        let (text, times) = match string(path).as_str() {
            "pack/good.toml" => ("format = 1\n[props.box]\nsize = [1, 1, 1]\npieces = 4".into(), 1),
            "pack/bad.toml" => ("format = 1\n[props.box]\nsize = 'big'".into(), 1),
            "pack/huge.toml" => (" ".repeat(1 << 20), 8),
            _ => return 0,
        };
        let text: String = text;
        for _ in 0..times {
            unsafe { bk_sink_bytes(sink, text.as_ptr(), text.len(), null_mut()) };
        }
        1
    }
    let (mut options, size) = (
        BkLoadOptions { read_file: Some(read_file), ..Default::default() },
        size_of::<BkLoadOptions>(),
    );
    for (skip_pieces, meshes) in [(0, 5), (1, 1)] {
        options.skip_pieces = skip_pieces;
        let level = get!(bk_level_load(c"pack/good.toml".as_ptr(), NATIVE, &options, size));
        let info: BkLevelInfo = get_sized!(bk_level_describe(level));
        assert_eq!((info.definition_count, info.mesh_count), (1, meshes));
        ok!(bk_level_destroy(level));
    }
    for path in [c"pack/bad.toml", c"pack/huge.toml", c"pack/absent.toml"] {
        let mut level = std::ptr::dangling_mut();
        refused!(
            bk_level_load(path.as_ptr(), NATIVE, &options, size, &mut level),
            BK_BAD_FILE,
            path.to_str().unwrap()
        );
        assert!(level.is_null());
    }
}

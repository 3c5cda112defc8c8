//! A glTF scene as a set: a unit for each node, or instance, that names a prop.

use breakaway::Unit;
use serde::Deserialize;
use serde_json::Value;

use super::placement::nearest_placement;
use super::scene_links::{Placed, link_units};
use crate::error::{Cause, LoadError};
use crate::gltf::Document;
use crate::loading::Loading;
use crate::names::{NameIndex, shown};
use crate::warning::WarningKind;

/// The custom properties that mean something to us.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Properties {
    #[serde(alias = "Breakable")]
    breakable: Value,
    #[serde(alias = "Links")]
    links: Value,
}

/// Units are in the order of the file's list of nodes, and a node's instances in their own.
pub(crate) fn read_scene(
    loading: &Loading,
    document: &Document,
    props: &NameIndex,
) -> Result<Vec<Unit>, LoadError> {
    let example = |node| format!("{}: {}", document.path.display(), document.node_place(node));

    // All are counted before any is made, so that too many are refused in little memory.
    let (mut found, mut placed, mut total) = (Vec::new(), Vec::new(), 0);
    for node in document.scene_nodes()? {
        let error = |cause| document.node_error(node.index, cause);
        let properties = properties(document.node_extras(node.index)).map_err(error)?;
        let name = document.node_name(node.index);
        let Some(definition) = definition(props, name, &properties.breakable).map_err(error)?
        else {
            if properties.breakable.is_null()
                && let Some(prop) = props.alike(without_copy_number(name))
            {
                let message = "nodes that are named almost like a prop are not units; rename them, or set `breakable`";
                loading.warn(WarningKind::Skipped, message, || {
                    format!("{} is not `{}`", example(node.index), shown(prop))
                });
            } else if properties.breakable.is_null() && !properties.links.is_null() {
                loading.warn(
                    WarningKind::NoEffect,
                    "nodes that are not units have `links`",
                    || example(node.index),
                );
            }
            continue;
        };
        let count = document.copy_count(node.index)?;
        loading.units.spend(count.into()).map_err(error)?;
        placed.push(Placed {
            node: node.index,
            units: total..total + count,
            links: properties.links,
        });
        found.push((node, definition));
        total += count;
    }

    let mut units = Vec::with_capacity(total as usize);
    for (node, definition) in found {
        let copies = document.copies(&node)?;
        for (copy, transform) in copies.iter().enumerate() {
            let which = || {
                if copies.len() > 1 { format!("instance {copy}: ") } else { String::new() }
            };
            let (placement, is_sheared) = nearest_placement(transform)
                .map_err(|why| document.node_error(node.index, Cause::Invalid(which() + &why)))?;
            if is_sheared {
                let message = "sheared units were given the nearest rotation and stretch; apply their parents' scale";
                loading.warn(WarningKind::Sheared, message, || {
                    format!("{}, unit {}", example(node.index), units.len())
                });
            }
            units.push(Unit::new(definition, placement));
        }
    }
    link_units(loading, document, &placed, &mut units)?;
    Ok(units)
}

/// Extras may be any JSON, and only an object holds properties.
fn properties(extras: Option<&str>) -> Result<Properties, Cause> {
    let Some(object) = extras.filter(|json| json.starts_with('{')) else {
        return Ok(Properties::default());
    };
    serde_json::from_str(object)
        .map_err(|error| Cause::Invalid(format!("its custom properties cannot be read: {error}")))
}

/// A name counts only if it is exact, since a scene is full of things that are not meant to break.
fn definition(props: &NameIndex, name: &str, breakable: &Value) -> Result<Option<u32>, Cause> {
    let stem = without_copy_number(name);
    let by_name = || props.exact(name).or_else(|| props.exact(stem));
    let is_on = match breakable {
        Value::Null => return Ok(by_name()),
        Value::String(prop) if !prop.trim().is_empty() => return props.find(prop).map(Some),
        Value::String(_) => false,
        Value::Bool(is_on) => *is_on,
        Value::Number(number) => number.as_f64() != Some(0.0),
        _ => {
            return Err(Cause::Invalid("`breakable` must be a prop's name, true or false".into()));
        }
    };
    is_on.then(|| by_name().map_or_else(|| props.find(stem), Ok)).transpose()
}

/// Without the `.001` that Blender gives a copy.
fn without_copy_number(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, number))
            if number.len() >= 3 && number.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            stem
        }
        _ => name,
    }
}

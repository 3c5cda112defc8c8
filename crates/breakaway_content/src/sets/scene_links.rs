//! The `links` custom property: which nodes fall with this one.

use std::collections::HashMap;
use std::ops::Range;

use breakaway::Unit;
use serde_json::Value;

use crate::error::{Cause, LoadError, NameKind};
use crate::gltf::Document;
use crate::loading::Loading;
use crate::names::{shown, unknown};

/// A node that became units.
pub struct Placed {
    pub node: u32,
    pub units: Range<u32>,
    pub links: Value,
}

/// Links every unit of a node to every unit of each node that it names. `placed` is in node order.
pub fn link_units(
    loading: &Loading,
    document: &Document,
    placed: &[Placed],
    units: &mut [Unit],
) -> Result<(), LoadError> {
    if placed.iter().all(|node| node.links.is_null()) {
        return Ok(());
    }
    let parents = document.checked_parents()?;
    let (mut by_name, mut under) = (HashMap::new(), HashMap::new());
    for node in placed {
        let name = document.node_name(node.node);
        by_name.entry(name).and_modify(|only| *only = None).or_insert(Some(node));
        for ancestor in ancestors(&parents, node.node) {
            under.entry((ancestor, name)).and_modify(|only| *only = None).or_insert(Some(node));
        }
    }
    let targets = Targets { document, placed, parents, by_name, under };
    for source in placed {
        let error = |cause| document.node_error(source.node, cause);
        let mut found = Vec::new();
        targets.gather(source.node, &source.links, &mut found).map_err(error)?;
        found.sort_unstable_by_key(|target| target.node);
        found.dedup_by_key(|target| target.node);
        let count: u64 = found.iter().map(|target| target.units.len() as u64).sum();
        loading.links.spend(count * source.units.len() as u64).map_err(error)?;
        for unit in source.units.clone() {
            units[unit as usize].linked_units =
                found.iter().flat_map(|target| target.units.clone()).collect();
        }
    }
    Ok(())
}

/// Its parent and the few above that, nearest first: the depth of a prop's own parts.
fn ancestors(parents: &[Option<u32>], node: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(parents[node as usize], |&node| parents[node as usize]).take(4)
}

struct Targets<'a, 'd> {
    document: &'a Document<'d>,
    placed: &'a [Placed],
    /// None for a name that several have.
    by_name: HashMap<&'a str, Option<&'a Placed>>,
    /// The same below each ancestor, since every instance of a collection repeats its names.
    under: HashMap<(u32, &'a str), Option<&'a Placed>>,
    parents: Vec<Option<u32>>,
}

impl<'a> Targets<'a, '_> {
    fn gather(&self, from: u32, links: &Value, found: &mut Vec<&'a Placed>) -> Result<(), Cause> {
        match links {
            Value::Null => {}
            Value::Array(all) => all.iter().try_for_each(|link| self.gather(from, link, found))?,
            Value::String(name) if !name.is_empty() && self.by_name.contains_key(name.as_str()) => {
                found.push(self.named(from, name)?)
            }
            Value::String(names) => {
                for name in names.split([',', ';']).map(str::trim).filter(|name| !name.is_empty()) {
                    found.push(self.named(from, name)?);
                }
            }
            Value::Number(index) => found.push(self.numbered(index)?),
            // What Blender writes for a property that points at an object.
            Value::Object(object) if let Some(Value::String(name)) = object.get("name") => {
                found.push(self.named(from, name)?)
            }
            _ => {
                return Err(Cause::Invalid(
                    "`links` must be nodes' names, with commas between them or in a list".into(),
                ));
            }
        }
        Ok(())
    }

    fn named(&self, from: u32, name: &str) -> Result<&'a Placed, Cause> {
        let mut family = std::iter::once(from).chain(ancestors(&self.parents, from));
        let relative = family.find_map(|ancestor| self.under.get(&(ancestor, name)));
        match relative.or(self.by_name.get(name)) {
            Some(Some(only)) => Ok(only),
            Some(None) => Err(Cause::Ambiguous(format!(
                "it links to `{}`, and several units have that name; rename one",
                shown(name)
            ))),
            None if self.document.find_node(name).is_ok() => Err(not_a_unit(shown(name))),
            None => Err(unknown(
                NameKind::LinkTarget,
                name,
                self.placed.iter().map(|node| self.document.node_name(node.node)),
            )),
        }
    }

    fn numbered(&self, index: &serde_json::Number) -> Result<&'a Placed, Cause> {
        let count = self.document.node_count();
        let Some(node) = index.as_u64().filter(|&node| node < count.into()) else {
            let reason = format!("the file's nodes are numbered 0 to {}", count - 1);
            return Err(Cause::BadLink { target: index.to_string(), reason });
        };
        let found = self.placed.binary_search_by_key(&node, |placed| placed.node.into());
        found.map(|at| &self.placed[at]).map_err(|_| not_a_unit(index.to_string()))
    }
}

fn not_a_unit(target: String) -> Cause {
    Cause::BadLink { target, reason: "that node is not a unit of this scene".into() }
}

//! A table's `links` column: other rows, by their `id` or else by their unit's index.

use std::collections::HashMap;

use breakaway::Unit;

use super::header::{Column, Header};
use super::rows::for_each_row;
use crate::error::{Cause, LoadError};
use crate::loading::Loading;
use crate::names::{NameIndex, nearest, shown};
use crate::text::TextFile;

pub fn link_units(
    loading: &Loading,
    file: &TextFile,
    header: &Header,
    props: &NameIndex,
    units: &mut [Unit],
) -> Result<(), LoadError> {
    if header.position(Column::Links).is_none() {
        return Ok(());
    }
    let ids = header.position(Column::Id).map(|_| ids(file, header, props)).transpose()?;
    let count = units.len() as u32;
    let target = |link: &str| {
        let found = match &ids {
            Some(ids) => ids.get(link).copied(),
            None => link.parse().ok().filter(|&unit| unit < count),
        };
        found.ok_or_else(|| {
            let reason = match &ids {
                Some(ids) => match nearest(link, ids.keys().map(String::as_str)) {
                    Some(id) => format!("no row has that `id`; did you mean `{}`?", shown(id)),
                    None => "no row has that `id`".into(),
                },
                None => format!(
                    "with no `id` column, a link is a unit's index, from 0 to {}",
                    count - 1
                ),
            };
            Cause::BadLink { target: shown(link), reason }
        })
    };

    let mut units = units.iter_mut();
    for_each_row(file, header, props, |row| {
        let error = |cause| row.error(Some(Column::Links), cause);
        let cell = row.cell(Column::Links);
        if ids.is_none() && grouped_index(cell).is_some_and(|unit| unit < count) {
            return Err(error(Cause::Ambiguous(format!(
                "`{}` could be one index with grouped thousands, or two; write one without grouping, or two with `|` between them",
                shown(cell)
            ))));
        }
        let links = cell.split([' ', ',', ';', '|']).filter(|link| !link.is_empty());
        let mut linked = links.map(target).collect::<Result<Vec<u32>, _>>().map_err(error)?;
        linked.sort_unstable();
        linked.dedup();
        loading.links.spend(linked.len() as u64).map_err(error)?;
        if let Some(unit) = units.next() {
            unit.linked_units = linked;
        }
        Ok(())
    })
}

/// The index that `1,234` or `1 234` is, if its separator groups thousands.
fn grouped_index(cell: &str) -> Option<u32> {
    let (thousands, rest) = cell.split_once([',', ' '])?;
    let is_grouped =
        (1..=3).contains(&thousands.len()) && !thousands.starts_with('0') && rest.len() == 3;
    is_grouped.then(|| Some(thousands.parse::<u32>().ok()? * 1000 + rest.parse::<u32>().ok()?))?
}

fn ids(
    file: &TextFile,
    header: &Header,
    props: &NameIndex,
) -> Result<HashMap<String, u32>, LoadError> {
    let (mut ids, mut unit) = (HashMap::new(), 0);
    for_each_row(file, header, props, |row| {
        let id = row.cell(Column::Id);
        if !id.is_empty() && ids.insert(id.to_owned(), unit).is_some() {
            let why = format!(
                "an earlier row has the id `{}` too, so a link could mean either",
                shown(id)
            );
            return Err(row.error(Some(Column::Id), Cause::Ambiguous(why)));
        }
        unit += 1;
        Ok(())
    })?;
    Ok(ids)
}

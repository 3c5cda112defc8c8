//! Looks for what designers get wrong, in time that grows about as the number of units does.

mod links;
mod props;
mod stacked;
mod standing;

use crate::level::Level;
use crate::names::shown;
use crate::warning::{Warning, WarningKind, Warnings};

impl Level {
    /// The loader's [`warnings`](Self::warnings), and then what looks wrong with the level itself:
    /// units on top of each other, links that flatten too much or reach too far, props that
    /// nothing can break, and meshes of an unlikely size. Like cases make one warning.
    pub fn check(&self) -> Vec<Warning> {
        let mut found = Warnings::default();
        for set in self.sets.iter().filter(|set| set.units.is_empty()) {
            found.add(WarningKind::EmptySet, "sets with no units", || {
                format!("`{}`", shown(&set.name))
            });
        }
        props::check_props(self, &mut found);
        stacked::check_stacked(self, &mut found);
        for set in &self.sets {
            links::check_links(self, set, &mut found);
        }
        self.warnings
            .iter()
            .cloned()
            .chain(found.into_vec())
            .collect()
    }
}

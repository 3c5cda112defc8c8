//! Decides what each surface of a mesh is: a solid, a cavity in one, or a sheet.

use crate::holes::{hide_covering_patches, patches};
use crate::mesh::Mesh;
use crate::outcome::{FractureError, FractureWarning};
use crate::pool::{Pool, Surface, Triangle};
use crate::shell::Shell;
use crate::topology::{agree_on_winding, surfaces};
use crate::weld::weld;

/// A surface whose patches would be more than this share of its own area is a sheet. A dome's
/// are a half; a flat leaf's are as large as the leaf.
const MAX_PATCH_SHARE: f64 = 0.7;
/// Thinner than this share of its diagonal, a closed surface is a sheet drawn on both sides.
const MIN_THICKNESS: f64 = 1e-6;
/// Cavities are looked for in only this many of the largest solids.
const MAX_CONTAINERS: usize = 64;

/// A surface whose kind is not settled yet.
struct Candidate {
    shell: Shell,
    holes: usize,
    is_turned: bool,
    cavities: Vec<Triangle>,
}

/// The mesh as outward-facing solids and sheets.
pub(crate) fn shells(
    mesh: &Mesh,
    pool: &mut Pool,
    warnings: &mut Vec<FractureWarning>,
) -> Result<Vec<Shell>, FractureError> {
    let mut triangles = weld(mesh, pool)?;
    let mut turned = agree_on_winding(pool, &mut triangles);
    let mut visible = surfaces(pool, triangles);
    visible.retain(|surface| pool.area(surface) > 0.0);
    if visible.is_empty() {
        return Err(FractureError::NoSurface);
    }
    let dropped = mesh.triangle_count() - visible.iter().map(Vec::len).sum::<usize>();

    let mut candidates: Vec<_> =
        visible.into_iter().map(|surface| Candidate::new(pool, surface)).collect();
    candidates.sort_by(|a, b| b.enclosed().total_cmp(&a.enclosed()));
    let mut settled: Vec<Candidate> = Vec::new();
    for mut candidate in candidates {
        if !candidate.shell.is_solid {
            settled.push(candidate);
            continue;
        }
        let faces_in = candidate.shell.volume < 0.0;
        let is_around = |outer: &&mut Candidate| {
            candidate.holes == 0
                && outer.is_turned != faces_in
                && outer.shell.encloses(pool, &candidate.shell)
        };
        if let Some(outer) = settled.iter_mut().take(MAX_CONTAINERS).rfind(is_around) {
            if outer.is_turned {
                turned += candidate.turn(pool);
            }
            outer.cavities.extend(candidate.shell.triangles);
            continue;
        }
        if faces_in
            && (candidate.holes == 0 || settled.first().is_none_or(|largest| largest.is_turned))
        {
            turned += candidate.turn(pool);
        } else if faces_in {
            // Open and facing inward in a mesh that faces outward: the lining of a recess.
            candidate = Candidate::sheet(pool, candidate.shell.triangles);
        }
        settled.push(candidate);
    }

    let holes = settled.iter().map(|candidate| candidate.holes).sum();
    let sheets = settled.iter().filter(|candidate| !candidate.shell.is_solid).count();
    let found = [
        (dropped, FractureWarning::DroppedTriangles { count: dropped }),
        (turned, FractureWarning::TurnedTriangles { count: turned }),
        (holes, FractureWarning::PatchedHoles { count: holes }),
        (sheets, FractureWarning::Sheets { count: sheets }),
    ];
    warnings.extend(found.into_iter().filter(|(count, _)| *count > 0).map(|(_, warning)| warning));

    let mut shells: Vec<Shell> =
        settled.into_iter().map(|candidate| candidate.into_shell(pool)).collect();
    hide_covering_patches(pool, &mut shells);
    Ok(shells)
}

impl Candidate {
    fn new(pool: &mut Pool, mut surface: Vec<Triangle>) -> Self {
        let (patches, holes) = patches(pool, &surface);
        if pool.area(&patches) > pool.area(&surface) * MAX_PATCH_SHARE {
            return Self::sheet(pool, surface);
        }
        surface.extend(patches);
        let shell = Shell::new(pool, surface, true);
        if shell.volume.abs() < shell.area * shell.bounds.diagonal() * MIN_THICKNESS {
            return Self::sheet(pool, shell.triangles);
        }
        Self { shell, holes, is_turned: false, cavities: Vec::new() }
    }

    fn sheet(pool: &Pool, mut triangles: Vec<Triangle>) -> Self {
        triangles.retain(|triangle| triangle.surface != Surface::Inside);
        Self {
            shell: Shell::new(pool, triangles, false),
            holes: 0,
            is_turned: false,
            cavities: Vec::new(),
        }
    }

    fn enclosed(&self) -> f64 {
        if self.shell.is_solid { self.shell.volume.abs() } else { 0.0 }
    }

    /// Turns it inside out, and says how many of the mesh's triangles that took.
    fn turn(&mut self, pool: &mut Pool) -> usize {
        self.is_turned = true;
        self.shell.triangles.iter_mut().for_each(|triangle| pool.turn(triangle));
        self.shell.triangles.iter().filter(|triangle| triangle.surface != Surface::Inside).count()
    }

    fn into_shell(mut self, pool: &Pool) -> Shell {
        if self.cavities.is_empty() && !self.is_turned {
            return self.shell;
        }
        self.shell.triangles.extend(self.cavities);
        Shell::new(pool, self.shell.triangles, true)
    }
}

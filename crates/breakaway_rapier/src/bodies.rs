//! The bodies that matter to the props: finding them in Rapier, and answering the core's questions.

use breakaway::{Aabb, Body};
use rapier3d::prelude::{ColliderSet, RigidBody, RigidBodyHandle};
use rustc_hash::FxHashMap;

use crate::scene::Scene;
use crate::settings::BodyRole;
use crate::tracked::{Marks, Tracked};

/// After this many questions about one step, as when a street respawns, sorting the bodies pays.
const QUESTIONS_BEFORE_SORTING: u32 = 8;
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(crate) struct Bodies {
    pub all: Vec<Tracked>,
    /// Those whose colliders are yet to be let go.
    pub gone: Vec<Tracked>,
    /// By the index in Rapier's handle, the place in `all`.
    places: Vec<u32>,
    marks: FxHashMap<RigidBodyHandle, Marks>,
    surveys: u64,
    questions: u32,
    /// Each body's least x and its place, in order, and the widest body's width.
    by_x: Vec<(f32, u32)>,
    widest: f32,
}

impl Bodies {
    pub(crate) fn marks_of(&self, handle: RigidBodyHandle) -> Marks {
        self.marks.get(&handle).copied().unwrap_or_default()
    }

    pub(crate) fn mark(&mut self, handle: RigidBodyHandle, marks: Marks) {
        self.marks.insert(handle, marks);
        if let Some(place) = self.place_of(handle) {
            let tracked = &mut self.all[place];
            tracked.has_appeared |= tracked.marks.role != marks.role;
            tracked.marks = marks;
        }
    }

    #[inline]
    pub(crate) fn place_of(&self, handle: RigidBodyHandle) -> Option<usize> {
        let place = *self.places.get(handle.into_raw_parts().0 as usize)? as usize;
        (self.all.get(place)?.handle == handle).then_some(place)
    }

    /// Notes where every body begins the step, and moves those that are no more to `gone`.
    ///
    /// It walks all of Rapier's bodies, because its list of active ones lacks those that the game
    /// has added or woken since the last step.
    pub(crate) fn survey(&mut self, scene: &Scene) {
        self.surveys += 1;
        let (seconds, mut found) = (scene.seconds(), 0);
        for (handle, body) in scene.bodies.iter() {
            if let Some(place) = self.find(handle, body, scene.colliders) {
                self.all[place].begin_step(body, seconds);
                self.all[place].seen_in = self.surveys;
                found += 1;
            }
        }
        if found < self.all.len() {
            let surveys = self.surveys;
            self.gone.extend(self.all.extract_if(.., |tracked| tracked.seen_in != surveys));
            for (place, tracked) in (0..).zip(&self.all) {
                self.places[tracked.handle.into_raw_parts().0 as usize] = place;
            }
        }
        if self.marks.len() > 2 * scene.bodies.len() {
            self.marks.retain(|&handle, _| scene.bodies.contains(handle));
        }
        self.note_moved();
    }

    /// The place of a body that matters, with its fit up to date.
    #[inline]
    pub(crate) fn find(
        &mut self,
        handle: RigidBodyHandle,
        body: &RigidBody,
        colliders: &ColliderSet,
    ) -> Option<usize> {
        if body.is_fixed() || body.is_soft_frame() || !body.is_enabled() {
            return None;
        }
        let place = self.place_of(handle).or_else(|| self.add(handle))?;
        let tracked = &mut self.all[place];
        if tracked.has_appeared || !body.is_sleeping() {
            tracked.has_appeared |= tracked.fitting.refresh(body, colliders);
        }
        (tracked.marks.role != BodyRole::Ignored).then_some(place)
    }

    fn add(&mut self, handle: RigidBodyHandle) -> Option<usize> {
        let marks = Some(self.marks_of(handle)).filter(|marks| marks.role != BodyRole::Ignored)?;
        let (index, place) = (handle.into_raw_parts().0 as usize, self.all.len());
        if index >= self.places.len() {
            self.places.resize(index + 1, NOWHERE);
        }
        self.places[index] = place as u32;
        self.all.push(Tracked::new(handle, marks));
        Some(place)
    }

    pub(crate) fn note_moved(&mut self) {
        self.questions = 0;
    }

    pub(crate) fn bodies_in(&mut self, region: &Aabb, bodies: &mut Vec<Body>) {
        self.questions = self.questions.saturating_add(1);
        if self.questions == QUESTIONS_BEFORE_SORTING {
            self.sort();
        }
        let add = |tracked: &Tracked| {
            if tracked.rough_bounds().intersects(region) {
                bodies.extend(tracked.fitting.parts.iter().map(|part| tracked.path_of(part)));
            }
        };
        if self.questions < QUESTIONS_BEFORE_SORTING {
            return self.all.iter().for_each(add);
        }
        let first = self.by_x.partition_point(|&(x, _)| x < region.min[0] - self.widest);
        self.by_x[first..]
            .iter()
            .take_while(|&&(x, _)| x <= region.max[0])
            .map(|&(_, place)| &self.all[place as usize])
            .for_each(add);
    }

    fn sort(&mut self) {
        self.by_x.clear();
        self.widest = 0.0;
        for (place, tracked) in (0..).zip(&self.all) {
            let bounds = tracked.rough_bounds();
            if !bounds.is_empty() {
                self.by_x.push((bounds.min[0], place));
                self.widest = self.widest.max(bounds.size()[0]);
            }
        }
        self.by_x.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    }
}

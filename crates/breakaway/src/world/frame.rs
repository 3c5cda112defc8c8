//! Making a world, and moving it through time.

use super::set::Occupancy;
use super::state::{Side, World};
use super::store::Store;
use crate::error::Error;
use crate::events::Event;
use crate::host::Host;
use crate::settings::{Role, Settings};
use crate::time::{Clock, millis};
use crate::units::{Cause, Units};

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new(role: Role) -> Self {
        Self::with_valid_settings(role, Settings::default())
    }

    /// An empty world.
    ///
    /// # Errors
    /// Names a setting that is NaN or out of range.
    pub fn with_settings(role: Role, settings: Settings) -> Result<Self, Error> {
        settings.validate().map(|()| Self::with_valid_settings(role, settings))
    }

    fn with_valid_settings(role: Role, settings: Settings) -> Self {
        let mut store = Store::default();
        store.debris.set_settings(settings.debris);
        Self {
            side: Side::new(role, &settings, 0, 0),
            sides_begun: 1,
            settings,
            clock: Clock::default(),
            store,
            respawn_alarms: Default::default(),
            any_body: Default::default(),
            claims: Default::default(),
            replay: Default::default(),
            passings: Default::default(),
            primitives: Default::default(),
            shelf: Default::default(),
            scratch: Default::default(),
        }
    }

    /// Changes the settings. Timers that are running keep their times.
    ///
    /// # Errors
    /// Names a setting that is NaN or out of range.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.validate()?;
        self.store.debris.set_settings(settings.debris);
        self.settings = settings;
        Ok(())
    }

    /// Makes this peer something else, as when a single-player game joins a server.
    ///
    /// Loaded sets stay, and predictions, clients and the state of unloaded sets go. A new client
    /// shows its old levels until it hears the authority's; a new authority takes the levels that it
    /// has as the truth and starts their respawn; a preview shows everything intact.
    pub fn set_role(&mut self, role: Role) {
        if role == self.role() {
            return;
        }
        self.side = Side::new(role, &self.settings, self.sides_begun, self.clock.now());
        self.sides_begun = self.sides_begun.wrapping_add(1);
        self.claims = Default::default();
        self.passings = Default::default();
        self.shelf.clear();
        for slot in 0..self.store.sets.len() as u32 {
            match self.store.at(slot).occupancy {
                Occupancy::Vacant => continue,
                Occupancy::Dormant => {
                    self.vacate(slot);
                    continue;
                }
                Occupancy::Loaded => {}
            }
            let set = self.store.at_mut(slot);
            if set.kept.take().is_some() {
                set.fingerprint = None;
            }
            self.store.change(slot, Units::drop_predictions);
            if role == Role::Preview {
                self.store.change(slot, |units, shifts| units.reset(Cause::CaughtUp, shifts));
            }
            let set = self.store.at_mut(slot);
            set.timers.clear();
            if role != Role::Authority {
                set.units.set_generation(None);
            }
            self.subscribe(slot);
            self.offer(slot);
            self.start_missing_timers(slot);
            self.rewatch(slot);
        }
    }

    /// Moves the world to the time `now`, in seconds on any clock that runs forwards.
    ///
    /// This takes in the datagrams that were handed over, ends predictions that have timed out and,
    /// on the authority, decides claims and respawns what is due. A game with bodies calls
    /// [`update_with`](Self::update_with) instead.
    pub fn update(&mut self, now: f64) {
        self.update_with(now, &mut ());
    }

    /// As [`update`](Self::update), with a host to ask for bodies: those that keep a unit from
    /// respawning, and those that wake the any-body check. Debris asks it for the ground.
    pub fn update_with(&mut self, now: f64, host: &mut (impl Host + ?Sized)) {
        let elapsed = self.clock.advance(now);
        let now = self.clock.now();
        self.store
            .debris
            .advance(self.clock.exact_seconds(), &mut |point| host.ground_below(point));
        self.store.index.update();
        match &mut self.side {
            Side::Authority(authority) => {
                authority.receive(now, &mut self.claims.requests);
                self.decide_claims();
                self.respawn_due_units(elapsed, host);
                self.check_any_body_if_due(host);
                if let Side::Authority(authority) = &mut self.side {
                    authority.prepare(now, elapsed, &self.settings, &self.store);
                }
            }
            Side::Client(client) => client.update(now, &self.settings, &mut self.store),
            Side::Preview => {}
        }
        self.expire_predictions();
        self.passings.forget_before(now);
        self.replay.forget_before(now.saturating_sub(millis(self.settings.replay_window)));
        self.store.events.end_update(self.settings.max_unpolled_events as usize);
    }

    /// Takes the oldest event. Call it until it gives `None`, every frame.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.store.events.pop()
    }

    /// Takes every event, oldest first.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> {
        std::iter::from_fn(|| self.poll_event())
    }
}

//! Props, cars and a small network that a test can reach into.

use std::collections::VecDeque;

use breakaway::*;

pub const FRAME: f64 = 1.0 / 60.0;
pub const STEP: f32 = 1.0 / 60.0;

/// Solid, 12 kg, broken by 60 kg at 2 m/s.
pub fn panel() -> Definition {
    Definition::plain_box("panel", [2.0, 1.0, 0.1]).with_mass(12.0).solid().breaking_at(60.0, 2.0)
}

/// Units along X, 4 m apart, facing Z.
pub fn row(count: u32) -> Vec<Unit> {
    (0..count).map(|index| Unit::new(0, Placement::at([4.0 * index as f32, 0.0, 0.0]))).collect()
}

/// Units on a square grid, 5 m apart.
pub fn grid(count: u32) -> Vec<Unit> {
    let side = count.isqrt();
    let place =
        |index: u32| Placement::at([(index % side) as f32 * 5.0, 0.0, (index / side) as f32 * 5.0]);
    (0..count).map(|index| Unit::new(0, place(index))).collect()
}

/// 1,200 kg, at `position`, heading along Z.
pub fn car(position: [f32; 3], speed: f32) -> Body {
    Body::new(BodyId(1), Shape::cuboid([1.8, 1.2, 4.4]), 1200.0, Pose::at(position))
        .with_velocity([0.0, 0.0, speed])
}

pub fn smash() -> Impact {
    Impact::default()
}

/// One world with one set, and its own clock.
pub struct Solo {
    pub world: World,
    pub set: SetId,
    pub now: f64,
}

impl Solo {
    pub fn new(role: Role, definitions: &[Definition], units: &[Unit]) -> Self {
        let mut solo = Self::without_units(role, definitions);
        solo.world.set_units(solo.set, units).unwrap();
        solo
    }

    pub fn without_units(role: Role, definitions: &[Definition]) -> Self {
        let mut world = World::new(role);
        let set = world.add_prop_set("props", definitions).unwrap();
        world.update(0.0);
        Self { world, set, now: 0.0 }
    }

    pub fn bare(role: Role, unit_count: u32, max_level: u8) -> Self {
        let mut world = World::new(role);
        let set = world.add_bare_units("props").unwrap();
        world.init_units(set, unit_count, max_level).unwrap();
        world.update(0.0);
        Self { world, set, now: 0.0 }
    }

    pub fn tune(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.world.settings().clone();
        change(&mut settings);
        self.world.set_settings(settings).unwrap();
    }

    pub fn units(&self) -> &Units {
        self.world.units(self.set).unwrap()
    }

    pub fn props(&self) -> PropSet<'_> {
        self.world.prop_set(self.set).unwrap()
    }

    pub fn shown(&self) -> Vec<u8> {
        (0..self.units().unit_count()).map(|unit| self.units().unit_level(unit)).collect()
    }

    pub fn confirmed(&self) -> Vec<u8> {
        (0..self.units().unit_count()).map(|unit| self.units().confirmed_unit_level(unit)).collect()
    }

    pub fn smash(&mut self, unit: u32) -> bool {
        self.world.break_on_authority(self.set, unit, smash()).unwrap()
    }

    pub fn raise(&mut self, unit: u32, level: u8) -> bool {
        self.world.raise_unit_level_on_authority(self.set, unit, Impact::to_level(level)).unwrap()
    }

    pub fn predict(&mut self, unit: u32) -> bool {
        self.world.try_break_local(self.set, unit, smash()).unwrap()
    }

    pub fn generation(&mut self, generation: u32) -> bool {
        self.world.apply_generation(self.set, generation).unwrap()
    }

    pub fn wait(&mut self, seconds: f64) {
        self.wait_with(seconds, &mut ());
    }

    pub fn wait_with(&mut self, seconds: f64, host: &mut impl Host) {
        for _ in 0..(seconds / FRAME).round() as u32 {
            self.now += FRAME;
            self.world.update_with(self.now, host);
        }
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.world.drain_events().collect()
    }

    pub fn level_events(&mut self) -> Vec<UnitLevelChanged> {
        self.events()
            .into_iter()
            .filter_map(|e| if let Event::UnitLevelChanged(c) = e { Some(c) } else { None })
            .collect()
    }

    /// Unit, old level, new level, cause and whether it plays.
    pub fn changes(&mut self) -> Vec<(u32, u8, u8, Cause, bool)> {
        self.level_events()
            .iter()
            .map(|c| (c.unit, c.old_level, c.new_level, c.cause, c.plays))
            .collect()
    }

    pub fn played(&mut self) -> Vec<u32> {
        self.level_events().iter().filter(|change| change.plays).map(|change| change.unit).collect()
    }

    pub fn raises(&mut self) -> Vec<UnitsRaised> {
        self.events()
            .into_iter()
            .filter_map(|e| if let Event::UnitsRaised(r) = e { Some(r) } else { None })
            .collect()
    }

    pub fn problems(&mut self) -> Vec<Problem> {
        self.events()
            .into_iter()
            .filter_map(|e| if let Event::Problem(p) = e { Some(p) } else { None })
            .collect()
    }

    pub fn datagrams(&mut self) -> Vec<(Peer, Vec<u8>)> {
        std::iter::from_fn(|| self.world.poll_datagram().map(|(to, bytes)| (to, bytes.to_vec())))
            .collect()
    }
}

/// An authority and its clients, whose ids are their indices.
pub struct Net {
    pub server: Solo,
    pub clients: Vec<Solo>,
    pub latency: f64,
    pub loss: f32,
    /// Every datagram that the authority has sent, lost or not, with its client.
    pub sent: Vec<(usize, Vec<u8>)>,
    /// Arrival time, client, whether it goes to the authority, and bytes.
    in_flight: VecDeque<(f64, usize, bool, Vec<u8>)>,
    random: fastrand::Rng,
}

impl Net {
    /// Clients that have caught up with an intact set.
    pub fn new(definitions: &[Definition], units: &[Unit], clients: usize) -> Self {
        Self::of(|role| Solo::new(role, definitions, units), clients)
    }

    pub fn of(make: impl Fn(Role) -> Solo, clients: usize) -> Self {
        let mut net = Self {
            server: make(Role::Authority),
            clients: Vec::new(),
            latency: 0.0,
            loss: 0.0,
            sent: Vec::new(),
            in_flight: VecDeque::new(),
            random: fastrand::Rng::with_seed(7),
        };
        (0..clients).for_each(|_| _ = net.join(make(Role::Client)));
        net.run(0.2);
        net.sent.clear();
        net
    }

    pub fn join(&mut self, client: Solo) -> usize {
        self.server.world.add_client(ClientId(self.clients.len() as u64)).unwrap();
        self.clients.push(client);
        self.clients.len() - 1
    }

    pub fn frame(&mut self) {
        let now = self.server.now;
        for (to, bytes) in self.server.datagrams() {
            let Peer::Client(ClientId(client)) = to else {
                panic!("the authority wrote to itself")
            };
            self.sent.push((client as usize, bytes.clone()));
            self.in_flight.push_back((now + self.latency, client as usize, false, bytes));
        }
        for (index, client) in self.clients.iter_mut().enumerate() {
            self.in_flight.extend(
                client
                    .datagrams()
                    .into_iter()
                    .map(|(_, bytes)| (now + self.latency, index, true, bytes)),
            );
        }
        while let Some((_, client, is_up, bytes)) =
            self.in_flight.pop_front_if(|next| next.0 <= now + FRAME)
        {
            if self.random.f32() < self.loss {
            } else if is_up {
                self.server
                    .world
                    .handle_datagram(Peer::Client(ClientId(client as u64)), &bytes)
                    .unwrap();
            } else {
                self.deliver(client, &bytes);
            }
        }
        self.server.wait(FRAME);
        self.clients.iter_mut().for_each(|client| client.wait(FRAME));
    }

    pub fn run(&mut self, seconds: f64) {
        (0..(seconds / FRAME).round() as u32).for_each(|_| self.frame());
    }

    /// Runs with nothing getting through.
    pub fn run_cut(&mut self, seconds: f64) {
        let loss = std::mem::replace(&mut self.loss, 1.0);
        self.run(seconds);
        self.loss = loss;
    }

    /// Takes what the authority has to send now, before the network sees it.
    pub fn intercept(&mut self) -> Vec<u8> {
        let mut datagrams = self.server.datagrams();
        assert_eq!(datagrams.len(), 1);
        datagrams.remove(0).1
    }

    pub fn deliver(&mut self, client: usize, bytes: &[u8]) {
        self.clients[client].world.handle_datagram(Peer::Authority, bytes).unwrap();
    }

    /// Delivers to the first client, and lets it act.
    pub fn deliver_now(&mut self, bytes: &[u8]) {
        self.deliver(0, bytes);
        let client = &mut self.clients[0];
        client.world.update(client.now);
    }

    pub fn bytes_sent(&mut self) -> usize {
        self.sent.drain(..).map(|(_, bytes)| bytes.len()).sum()
    }

    #[track_caller]
    pub fn assert_converged(&self) {
        let truth = self.server.confirmed();
        for client in &self.clients {
            assert!(
                client.confirmed() == truth && client.shown() == truth,
                "a client differs from the authority"
            );
            assert!(client.world.is_caught_up());
        }
    }
}

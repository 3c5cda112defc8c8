//! An authority and one client, for tests that hand over each datagram themselves.

use breakaway::{ClientId, Peer, Role, SetId, World};

pub struct Pair {
    pub authority: World,
    pub client: World,
    pub now: f64,
}

impl Pair {
    pub const CLIENT: ClientId = ClientId(0);

    pub fn new() -> Self {
        let mut authority = World::new(Role::Authority);
        authority.add_client(Self::CLIENT).unwrap();
        Self { authority, client: World::new(Role::Client), now: 0.0 }
    }

    /// The set on the authority and on the client.
    pub fn add_bare_units(&mut self, name: &str, count: u32, max_level: u8) -> [SetId; 2] {
        [&mut self.authority, &mut self.client].map(|world| {
            let set = world.add_bare_units(name).unwrap();
            world.init_units(set, count, max_level).unwrap();
            set
        })
    }

    pub fn deliver_to_client(&mut self) {
        while let Some((_, bytes)) = self.authority.poll_datagram() {
            self.client.handle_datagram(Peer::Authority, bytes).unwrap();
        }
    }

    pub fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds / 0.02).round() as u32 {
            self.now += 0.02;
            self.authority.update(self.now);
            self.deliver_to_client();
            self.client.update(self.now);
            while let Some((_, bytes)) = self.client.poll_datagram() {
                self.authority.handle_datagram(Peer::Client(Self::CLIENT), bytes).unwrap();
            }
        }
    }
}

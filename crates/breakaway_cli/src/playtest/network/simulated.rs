//! The bad links alone, with no handshake and no sockets.

use breakaway_testkit::Link;

use super::interface::{Channel, Network};
use crate::outcome::Failure;

type Up = Link<(Channel, Vec<u8>)>;

struct Line {
    has_joined: bool,
    up: Up,
    down: Link,
}

pub struct Simulated {
    lines: Vec<Line>,
    now: f64,
}

impl Simulated {
    pub fn new(links: impl Iterator<Item = (Up, Link)>) -> Self {
        Self {
            lines: links.map(|(up, down)| Line { has_joined: false, up, down }).collect(),
            now: 0.0,
        }
    }
}

impl Network for Simulated {
    fn join(&mut self, client: usize) -> Result<(), Failure> {
        self.lines[client].has_joined = true;
        Ok(())
    }

    fn advance(&mut self, now: f64) -> Result<(), Failure> {
        self.now = now;
        Ok(())
    }

    fn is_connected(&self, client: usize) -> bool {
        self.lines[client].has_joined
    }

    fn is_admitted(&self, client: usize) -> bool {
        self.is_connected(client)
    }

    fn send_up(&mut self, client: usize, channel: Channel, bytes: &[u8]) {
        self.lines[client].up.send(self.now, (channel, bytes.to_vec()));
    }

    fn send_down(&mut self, client: usize, bytes: &[u8]) {
        self.lines[client].down.send(self.now, bytes.to_vec());
    }

    fn receive_up(&mut self, client: usize) -> Option<(Channel, Vec<u8>)> {
        self.lines[client].up.receive(self.now)
    }

    fn receive_down(&mut self, client: usize) -> Option<Vec<u8>> {
        self.lines[client].down.receive(self.now)
    }
}

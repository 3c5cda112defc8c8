//! What the peers ask of a network.

use crate::outcome::Failure;

/// The library's datagrams have a channel to themselves: a tag byte would take the largest past
/// the 1,200 bytes at which renet slices a message.
#[derive(Clone, Copy)]
pub enum Channel {
    Props,
    Game,
}

/// Up is towards the authority. Clients are numbered from 0.
pub trait Network {
    fn join(&mut self, client: usize) -> Result<(), Failure>;
    /// Carries what was sent, and delivers what is due by the playtest's time `now`.
    fn advance(&mut self, now: f64) -> Result<(), Failure>;
    /// As the client sees it.
    fn is_connected(&self, client: usize) -> bool;
    /// As the authority sees it.
    fn is_admitted(&self, client: usize) -> bool;
    fn send_up(&mut self, client: usize, channel: Channel, bytes: &[u8]);
    fn send_down(&mut self, client: usize, bytes: &[u8]);
    fn receive_up(&mut self, client: usize) -> Option<(Channel, Vec<u8>)>;
    fn receive_down(&mut self, client: usize) -> Option<Vec<u8>>;
}

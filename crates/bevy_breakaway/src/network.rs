//! Datagrams as plain messages, for any transport.
//!
//! The authority spawns a [`RemoteClient`] for each connection. Every peer sends each
//! [`OutgoingDatagram`] unreliably, and writes an [`IncomingDatagram`] for each that arrives.

use bevy::prelude::*;
use breakaway::limits::MIN_DATAGRAM_BYTES;
use breakaway::{Budget, Peer, Role};

use crate::convert::{client_id, entity};
use crate::world::BreakawayWorld;

/// On the authority, marks an entity as a connected and trusted client. Removing it disconnects.
///
/// With the `replicon` feature, authorized clients get it by themselves.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RemoteClient {
    /// The largest datagram that its connection carries, if that is less than the settings' budget.
    pub datagram_bytes: Option<u32>,
    /// What it may be sent each second, in place of the settings' budget.
    pub bytes_per_second: Option<u32>,
}

/// The other end of a datagram.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(Clone, Debug, PartialEq, Hash)]
pub enum PeerEntity {
    /// The authority, as a client sees it.
    Authority,
    /// A [`RemoteClient`], as the authority sees it.
    Client(Entity),
}

/// Bytes that arrived. They may be late, doubled or out of order.
#[derive(Message, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Clone, Debug, PartialEq)]
pub struct IncomingDatagram {
    /// Who sent them.
    pub from: PeerEntity,
    /// One whole datagram.
    pub bytes: Vec<u8>,
}

/// Bytes to send unreliably.
#[derive(Message, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OutgoingDatagram {
    /// Whom they are for.
    pub to: PeerEntity,
    /// One whole datagram.
    pub bytes: Vec<u8>,
}

/// A change of role forgets the clients, so this goes by what the core has and not by what is new.
pub(crate) fn admit_clients(
    clients: Query<(Entity, Ref<RemoteClient>)>,
    mut world: ResMut<BreakawayWorld>,
) {
    if world.role() != Role::Authority {
        return;
    }
    let is_any_missing = world.clients().count() < clients.count();
    for (entity, client) in
        clients.iter().filter(|(_, client)| is_any_missing || client.is_changed())
    {
        let id = client_id(entity);
        match world.add_client(id) {
            Ok(()) => {}
            Err(breakaway::Error::DuplicateClient(_)) if client.is_changed() => {}
            Err(breakaway::Error::DuplicateClient(_)) => continue,
            Err(error) => {
                warn_once!("client {entity} gets no breaks: {error}");
                continue;
            }
        }
        let usual = world.settings().budget;
        let largest = client.datagram_bytes.unwrap_or(u32::MAX).max(MIN_DATAGRAM_BYTES);
        let rate = client.bytes_per_second.unwrap_or(usual.bytes_per_second);
        if let Err(error) =
            world.set_client_budget(id, Budget::new(rate, usual.datagram_bytes.min(largest)))
        {
            warn!("client {entity} keeps its budget: {error}");
        }
    }
}

pub(crate) fn forget_client(removed: On<Remove, RemoteClient>, mut world: ResMut<BreakawayWorld>) {
    // Off the authority it was never added.
    _ = world.remove_client(client_id(removed.entity));
}

pub(crate) fn receive(
    mut datagrams: MessageReader<IncomingDatagram>,
    mut world: ResMut<BreakawayWorld>,
) {
    for datagram in datagrams.read() {
        let from = match datagram.from {
            PeerEntity::Authority => Peer::Authority,
            PeerEntity::Client(entity) => Peer::Client(client_id(entity)),
        };
        // Anyone can send rubbish, so it must not fill the log. The core's statistics count it.
        if let Err(error) = world.handle_datagram(from, &datagram.bytes) {
            debug!("dropped a datagram from {:?}: {error}", datagram.from);
        }
    }
}

pub(crate) fn send(
    mut datagrams: MessageWriter<OutgoingDatagram>,
    mut world: ResMut<BreakawayWorld>,
) {
    while let Some((to, bytes)) = world.poll_datagram() {
        let to = match to {
            Peer::Authority => PeerEntity::Authority,
            Peer::Client(client) => PeerEntity::Client(entity(client.0)),
        };
        datagrams.write(OutgoingDatagram { to, bytes: bytes.to_vec() });
    }
}

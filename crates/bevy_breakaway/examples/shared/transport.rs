//! `bevy_replicon` over UDP on this machine. Nothing here is Breakaway's.

use std::net::UdpSocket;
use std::time::SystemTime;

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::netcode::*;
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::*;

pub fn plugin(app: &mut App) {
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins)).add_systems(Startup, connect);
}

/// The first window hosts, and the others join it. The port is the first argument, or 5000.
fn connect(mut commands: Commands, channels: Res<RepliconChannels>) -> Result {
    let config = ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    };
    let port = std::env::args().nth(1).map_or(Ok(5000), |port| port.parse())?;
    let (now, server_addr) = (SystemTime::UNIX_EPOCH.elapsed()?, ([127, 0, 0, 1], port).into());
    if let Ok(socket) = UdpSocket::bind(server_addr) {
        let server = ServerConfig {
            current_time: now,
            max_clients: 8,
            protocol_id: 0,
            public_addresses: vec![server_addr],
            authentication: ServerAuthentication::Unsecure,
        };
        commands.insert_resource(NetcodeServerTransport::new(server, socket)?);
        commands.insert_resource(RenetServer::new(config));
    } else {
        let client = ClientAuthentication::Unsecure {
            client_id: now.as_micros() as u64,
            protocol_id: 0,
            server_addr,
            user_data: None,
        };
        commands.insert_resource(NetcodeClientTransport::new(
            now,
            client,
            UdpSocket::bind("127.0.0.1:0")?,
        )?);
        commands.insert_resource(RenetClient::new(config));
    }
    Ok(())
}

use breakaway::{ClientBody, ClientId, Peer, Placement, Pose, Role, Shape, Unit};
use rapier3d::prelude::{ColliderBuilder, Vector};

use crate::game::*;

/// Lanes of ten panels, 4 m apart, with a wall at the end of each.
fn lanes(role: Role) -> Game {
    let unit = |index: u32| {
        let place = Placement::at([(index / 11) as f32 * 8.0, 0.0, (index % 11) as f32 * 4.0]);
        Unit::new(u32::from(index % 11 == 10), place)
    };
    let mut game = Game::of(role, &[panel(), wall()], &(0..99).map(unit).collect::<Vec<_>>());
    // High above it and large, so that every unit has its collider on every peer.
    game.add_body(ColliderBuilder::ball(100.0), [30.0, 103.0, 20.0], 0.0);
    let over = game.physics.rigid_bodies().next().unwrap().0;
    game.physics
        .insert_collider(ColliderBuilder::ball(0.1).translation(Vector::Y * 20.0), Some(over));
    game
}

#[test]
fn levels_and_colliders_agree_everywhere_after_eight_clients_at_a_fifth_lost() {
    let mut server = lanes(Role::Authority);
    let mut clients: Vec<_> = (0..8)
        .map(|lane| {
            server.world.add_client(ClientId(lane)).unwrap();
            let mut game = lanes(Role::Client);
            let kart = game.add_kart(-20.0, 15.0);
            game.physics.bodies[kart]
                .set_translation(Vector::new(lane as f32 * 8.0, 0.5, -20.0), true);
            (ClientId(lane), game, kart)
        })
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut arrives = || random.f32() >= 0.2;
    for _ in 0..480 {
        for (id, client, kart) in &mut clients {
            client.step();
            let pose = Pose::at(client.physics.bodies[*kart].translation().to_array());
            if arrives() {
                server
                    .world
                    .report_client_body(
                        *id,
                        ClientBody::new(Shape::cuboid([1.8, 1.0, 4.0]), 1200.0, pose),
                    )
                    .unwrap();
            }
            while let Some((_, bytes)) = client.world.poll_datagram() {
                if arrives() {
                    server.world.handle_datagram(Peer::Client(*id), bytes).unwrap();
                }
            }
        }
        server.step();
        while let Some((to, bytes)) = server.world.poll_datagram() {
            if let Peer::Client(id) = to
                && arrives()
            {
                clients[id.0 as usize].1.world.handle_datagram(Peer::Authority, bytes).unwrap();
            }
        }
    }
    let standing: Vec<u32> = (0..99).filter(|unit| unit % 11 == 10 || *unit >= 88).collect();
    for peer in clients.iter().map(|(_, client, _)| client).chain([&server]) {
        assert!((0..99).all(|unit| peer.is_broken(unit) != standing.contains(&unit)));
        assert_eq!(peer.units_with_colliders(), standing);
    }
}

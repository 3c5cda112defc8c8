use breakaway::*;

use crate::harness::*;

/// A car and a crate go round and round through fences that grow back, and every output is polled.
#[test]
fn a_steady_tick_allocates_nothing_on_the_authority_or_a_client() {
    let mut definition = panel().respawning_after(1.0).breaking_from_any_body().needing_support();
    definition.feedback = Some("wood".into());
    let units: Vec<_> = (0..)
        .zip(grid(10_000))
        .map(|(index, unit)| unit.linked_to((index % 2 == 0).then_some(index + 1)))
        .collect();
    let mut net = Net::new(&[definition], &units, 1);
    let (server, client) = (&mut net.server, &mut net.clients[0]);
    client.world.set_instance_slots(client.set, |_| Primitive(1)).unwrap();
    let (mut bodies, mut tick) = (Vec::with_capacity(1), 0);
    let mut laps = |count: u64| {
        for _ in 0..count * 240 {
            tick += 1;
            let (step, z) = (Step::new(STEP).numbered(tick), (tick % 240) as f32 / 3.0 - 10.0);
            let body = car([10.0, 0.7, z], 20.0).advanced(STEP);
            bodies.clear();
            bodies.push(car([40.0, 0.7, z], 20.0).advanced(STEP));
            client.world.sweep_contact_body(&body, step).unwrap();
            server
                .world
                .report_client_body(ClientId(0), ClientBody::new(body.shape, body.mass, body.pose))
                .unwrap();
            server.world.after_physics_step(step, &mut bodies).unwrap();
            server.wait_with(FRAME, &mut bodies);
            client.wait(FRAME);
            while let Some((_, bytes)) = server.world.poll_datagram() {
                client.world.handle_datagram(Peer::Authority, bytes).unwrap();
            }
            while let Some((_, bytes)) = client.world.poll_datagram() {
                server.world.handle_datagram(Peer::Client(ClientId(0)), bytes).unwrap();
            }
            for world in [&mut server.world, &mut client.world] {
                while world.poll_event().is_some() || world.poll_instance_change().is_some() {}
            }
        }
    };
    // Every list and map reaches its size.
    laps(15);
    assert_eq!(allocation_counter::measure(|| laps(5)).count_total, 0);
    let stats = net.clients[0].world.stats();
    assert!(stats.claims > 100 && stats.claims_refused == 0, "{stats:?}");
}

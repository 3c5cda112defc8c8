//! Bytes of the core's payload, in a set of 100,000 two-level units. They are exact, so they are tested.

use breakaway::*;

use crate::harness::*;

const COUNT: u32 = 100_000;

/// Both ways, handshake included.
fn join_bytes(net: &mut Net, units: &[Unit]) -> u64 {
    let index = net.join(Solo::new(Role::Client, &[panel()], units));
    net.run(1.0);
    net.assert_converged();
    let stats = net.server.world.client_stats(ClientId(index as u64)).unwrap();
    println!("{} down, {} up", stats.bytes_sent, stats.bytes_received);
    stats.bytes_sent + stats.bytes_received
}

fn with_broken(units: &[Unit], broken: impl IntoIterator<Item = u32>) -> Net {
    let mut net = Net::new(&[panel()], units, 0);
    broken.into_iter().for_each(|unit| _ = net.server.smash(unit));
    net
}

fn at_random(count: usize, seed: u64) -> Vec<u32> {
    fastrand::Rng::with_seed(seed).choose_multiple(0..COUNT, count)
}

#[test]
fn nothing_is_sent_when_nothing_changes() {
    let mut net = Net::new(&[panel()], &grid(COUNT), 2);
    net.server.smash(5);
    net.run(0.5);
    let traffic =
        |net: &Net| (net.server.world.stats().bytes_sent, net.server.world.stats().bytes_received);
    let before = traffic(&net);
    net.run(30.0);
    assert_eq!(traffic(&net), before);
}

/// The size of the datagram that carries these breaks, with nothing else to say.
fn datagram_bytes(net: &mut Net, breaks: &[u32]) -> usize {
    // An empty round first, so that the client's time has been echoed.
    net.run(0.5);
    let spare = (0..).find(|&unit| net.server.units().is_unit_intact(unit)).unwrap();
    net.server.smash(spare);
    net.run(0.05);
    for &unit in breaks {
        let [x, _, z] = net.server.props().unit_placement(unit).unwrap().position;
        let impact = smash().at([x - 3.0, 5.5, z + 0.3]).with_velocity([31.0, -2.0, 17.0]).by(1023);
        net.server.world.break_on_authority(net.server.set, unit, impact).unwrap();
    }
    net.sent.clear();
    net.frame();
    assert_eq!(net.sent.len(), 1);
    net.bytes_sent()
}

#[test]
fn a_fresh_break_with_its_impact_takes_at_most_12_bytes() {
    /// With one set's section, as the protocol page counts it.
    const HEADER: usize = 13;
    let mut net = Net::new(&[panel()], &grid(COUNT), 1);
    let one = datagram_bytes(&mut net, &[99_999]);
    let many = datagram_bytes(&mut net, &at_random(81, 2));
    println!("{one} for one, {many} for 81");
    assert!(one <= HEADER + 12 && many - one <= 80 * 12);
}

#[test]
fn a_unit_that_breaks_by_a_link_takes_at_most_a_byte() {
    let mut units = grid(COUNT);
    let scattered = at_random(602, 3);
    let (star, chain) = scattered.split_at(301);
    units[star[0] as usize].linked_units = star[1..].to_vec();
    chain.windows(2).for_each(|pair| units[pair[0] as usize].linked_units = vec![pair[1]]);
    units[99_001].linked_units = vec![47_111];
    let mut net = Net::new(&[panel()], &units, 1);
    let alone = datagram_bytes(&mut net, &[99_000]);
    for (first, followers) in [(99_001, 1), (star[0], 300), (chain[0], 300)] {
        let bytes = datagram_bytes(&mut net, &[first]);
        println!("{} for {followers} linked", bytes - alone);
        assert!(bytes - alone <= followers);
    }
    net.assert_converged();
}

#[test]
fn a_join_costs_little_more_than_the_entropy_of_the_state() {
    let units = grid(COUNT);
    for (broken, most) in [(1000, 1260), (10_000, 6350), (50_000, 13_200), (90_000, 8200)] {
        let bytes = join_bytes(&mut with_broken(&units, at_random(broken, 1)), &units);
        assert!(bytes <= most, "{bytes} bytes with {broken} broken");
    }
    let runs = (0..10).flat_map(|run| run * 9973 + 123..run * 9973 + 1123);
    assert!(join_bytes(&mut with_broken(&units, runs), &units) <= 400);
}

#[test]
fn a_join_costs_the_same_whatever_the_history() {
    let (units, broken) = (grid(COUNT), at_random(1000, 1));
    let mut net = with_broken(&units, 0..COUNT);
    net.server.world.respawn_all_on_authority(net.server.set).unwrap();
    broken.iter().for_each(|&unit| _ = net.server.smash(unit));
    assert_eq!(join_bytes(&mut net, &units), join_bytes(&mut with_broken(&units, broken), &units));
}

use breakaway_testkit::{Link, LinkConditions};

/// Sends 0 to 9,999, a millisecond apart, and gives each arrival with its delay in milliseconds.
fn carry(conditions: LinkConditions, seed: u64) -> Vec<(u32, u32)> {
    let mut link = Link::new(conditions, seed);
    let mut arrived = Vec::new();
    for tick in 0..11_000 {
        let now = f64::from(tick) / 1000.0;
        if tick < 10_000 {
            link.send(now, tick);
        }
        arrived.extend(std::iter::from_fn(|| link.receive(now)).map(|sent| (sent, tick - sent)));
    }
    let stats = link.stats();
    assert_eq!(stats.sent + stats.doubled, stats.dropped + stats.delivered);
    arrived
}

#[test]
fn a_perfect_link_delivers_at_once_and_in_order() {
    assert!(carry(LinkConditions::perfect(), 1).into_iter().eq((0..10_000).map(|i| (i, 0))));
}

#[test]
fn loss_and_doubling_happen_at_their_rates() {
    let perfect = LinkConditions::perfect();
    assert!((6_800..7_200).contains(&carry(perfect.with_loss(0.3), 1).len()));
    assert!((11_800..12_200).contains(&carry(perfect.with_doubling(0.2), 1).len()));
    assert!(carry(perfect.with_loss(1.0), 1).is_empty());
}

#[test]
fn delays_fill_the_range_of_the_jitter() {
    let arrived = carry(LinkConditions::perfect().with_latency(0.05).with_jitter(0.01), 1);
    let delays = || arrived.iter().map(|&(_, delay)| delay);
    assert!(matches!((delays().min(), delays().max()), (Some(40 | 41), Some(60))));
}

#[test]
fn held_items_are_overtaken() {
    let arrived = carry(LinkConditions::perfect().with_reordering(0.1, 0.5), 1);
    assert!((900..1_100).contains(&arrived.iter().filter(|(_, delay)| *delay > 0).count()));
    assert!(!arrived.is_sorted());
}

#[test]
fn a_seed_replays() {
    let bad = LinkConditions::perfect().with_loss(0.3).with_jitter(0.1);
    assert_eq!(carry(bad, 1), carry(bad, 1));
    assert_ne!(carry(bad, 1), carry(bad, 2));
}

#[test]
fn a_cut_or_full_link_drops_what_comes_next() {
    let mut link = Link::new(LinkConditions::perfect(), 1).with_capacity(2);
    link.send(0.0, 1);
    link.cut();
    link.send(0.0, 2);
    link.heal();
    link.send(0.0, 3);
    link.send(0.0, 4);
    assert!(std::iter::from_fn(|| link.receive(0.0)).eq([1, 3]));
}

use breakaway_testkit::{Tally, run_schedule, trace_schedule};

#[test]
fn five_hundred_random_games_keep_every_rule() {
    let mut total = Tally::default();
    for seed in 0..500 {
        total.add(&run_schedule(seed).unwrap());
    }
    // They reach every cause, source, verdict and problem that is counted.
    assert_eq!(total.counts().count(), 18, "{total:?}");
}

#[test]
fn a_seed_replays_the_same_game() {
    let story = |seed| {
        let mut lines = Vec::new();
        trace_schedule(seed, |line| lines.push(line.to_string())).unwrap();
        lines
    };
    (0..10).for_each(|seed| assert_eq!(story(seed), story(seed)));
    assert_ne!(story(1), story(2));
}

//! The worst tick on any peer when much happens at once: a million units, a tenth of them broken.

use breakaway::{Hooks, Impact, SetId, World};
use breakaway_testkit::scenes::panel;
use fastrand::Rng;

use super::network::Network;
use crate::failure::Result;
use crate::report::Row;
use crate::scene::{Scene, TICK_SECONDS};

const ROUNDS: u32 = 5;
const CLIENTS: usize = 10;
/// Long enough for the clients to hear of every break first, in seconds.
const RESPAWN_AFTER: f32 = 30.0;

pub fn rows(units: u32) -> Result<Vec<Row>> {
    let mut scene = Scene::field(units);
    scene.definitions = [panel().respawning_after(RESPAWN_AFTER)].into();
    let mut network = Network::new(&scene)?;
    network.server.apply_generation(network.set, 0)?;
    for _ in 0..CLIENTS {
        network.add_client(&scene)?;
    }
    let mut order: Vec<u32> = (0..units).collect();
    let rng = &mut Rng::with_seed(4);

    // `event` must leave `left` units broken.
    let mut measure = |name: &str, left, event: &dyn Fn(&mut Network, u32) -> Result<()>| {
        let mut worst = Vec::new();
        for round in 1..=ROUNDS {
            rng.shuffle(&mut order);
            network.tick_with(|server, set| break_all(server, set, &order[..order.len() / 10]))?;
            network.settle()?;
            network.worst_tick = 0.0;
            event(&mut network, round)?;
            network.settle()?;
            worst.push(network.worst_tick);
            let broken = network.server.respawn_all_on_authority(network.set)?;
            if broken != left {
                return Err(format!("{name} left {broken} units broken, not {left}").into());
            }
        }
        Result::Ok(Row::time(name, &worst))
    };
    Ok(vec![
        measure("respawn_all", 0, &respawn_all)?.of("100,000 units are respawned in one call"),
        measure("respawn_due", 0, &await_respawn)?.of("100,000 units fall due at once"),
        measure("new_generation", 0, &new_generation)?
            .of("A new generation restores 100,000 units"),
        measure("ten_joins", units / 10, &|network, _| network.replace_clients(&scene))?
            .of("Ten clients join at once"),
        measure("respawn_refused", units / 10, &refuse_respawn)?
            .of("100,000 units are refused their respawn, again and again"),
    ])
}

fn break_all(server: &mut World, set: SetId, units: &[u32]) -> Result<()> {
    for &unit in units {
        server.break_on_authority(set, unit, Impact::default())?;
    }
    Ok(())
}

fn respawn_all(network: &mut Network, _round: u32) -> Result<()> {
    network.tick_with(|server, set| Ok(server.respawn_all_on_authority(set).map(drop)?)).map(drop)
}

fn new_generation(network: &mut Network, round: u32) -> Result<()> {
    network.tick_with(|server, set| Ok(server.apply_generation(set, round).map(drop)?)).map(drop)
}

fn await_respawn(network: &mut Network, _round: u32) -> Result<()> {
    let ticks = ((RESPAWN_AFTER + 1.0) / TICK_SECONDS) as u32;
    (0..ticks).try_for_each(|_| network.tick_with(|_, _| Ok(())).map(drop))
}

/// The hook stays, so this comes last.
fn refuse_respawn(network: &mut Network, round: u32) -> Result<()> {
    struct Refuse;
    impl Hooks for Refuse {
        fn can_respawn_unit(&mut self, _unit: u32, _by_default: bool) -> bool {
            false
        }
    }
    network.server.set_hooks(network.set, Refuse)?;
    await_respawn(network, round)
}

//! The server's worst tick when much happens at once: a million units, a tenth of them broken.

use breakaway::{Impact, SetId, World};
use breakaway_testkit::scenes::panel;
use fastrand::Rng;

use super::network::Network;
use crate::Result;
use crate::report::Row;
use crate::scene::Scene;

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

    let mut measure = |name: &str, event: &dyn Fn(&mut Network, u32) -> Result<Vec<f64>>| {
        let mut worst = Vec::new();
        for round in 1..=ROUNDS {
            rng.shuffle(&mut order);
            network.tick_with(|server, set| break_all(server, set, &order[..order.len() / 10]))?;
            network.settle()?;
            let mut times = event(&mut network, round)?;
            times.extend(network.settle()?);
            worst.push(times.into_iter().fold(0.0, f64::max));
            network.server.respawn_all_on_authority(network.set)?;
        }
        Result::Ok(Row::time(name, &worst))
    };
    Ok(vec![
        measure("respawn_all", &|network, _| {
            let respawn =
                |server: &mut World, set| Ok(server.respawn_all_on_authority(set).map(drop)?);
            Ok(vec![network.tick_with(respawn)?])
        })?,
        measure("respawn_due", &|network, _| {
            let mut times = Vec::new();
            while network.server.units(network.set)?.damaged_unit_count() > 0 {
                times.push(network.tick_with(|_, _| Ok(()))?);
            }
            Ok(times)
        })?,
        measure("new_generation", &|network, round| {
            let apply =
                |server: &mut World, set| Ok(server.apply_generation(set, round).map(drop)?);
            Ok(vec![network.tick_with(apply)?])
        })?,
        measure("ten_joins", &|network, _| network.rejoin_all().map(|()| Vec::new()))?,
    ])
}

fn break_all(server: &mut World, set: SetId, units: &[u32]) -> Result<()> {
    for &unit in units {
        server.break_on_authority(set, unit, Impact::default())?;
    }
    Ok(())
}

//! A second implementation that follows `docs/protocol.md` and uses nothing of the core's wire. If
//! one of these tests has to change, so does that page.

mod client;
pub mod codes;
mod digest;
mod entries;

use std::collections::BTreeSet;

use breakaway::{
    Budget, Error, Event, HitEffect, HitResponse, Hooks, Impact, Peer, Placement, Role, SetId,
    Stage, World,
};
use breakaway_testkit::scenes::{self, Field, Scene};
use breakaway_testkit::{Link, LinkConditions};
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use crate::pair::Pair;
use client::Client;
use codes::Bits;
use digest::Digest;

/// Gathered units are named by their offset, since no link leads to them.
struct Neighbours;

impl Hooks for Neighbours {
    fn gather_units_raised_with(&mut self, unit: u32, _: u8, gathered: &mut Vec<u32>) {
        if unit % 20 == 19 {
            gathered.extend([unit + 50, unit - 9]);
        }
    }
}

fn staged_fence() -> Scene {
    let mut fence = scenes::fence(1000);
    let post = fence.definitions[0].clone().with_stage(Stage::default()).respawning_after(3.0);
    let post = post.with_hit_response(HitResponse::new(HitEffect::Steps(1)).for_kind("bullet"));
    let rail =
        fence.definitions[1].clone().with_hit_response(HitResponse::new(HitEffect::Level(1)));
    fence.definitions = [post, rail].into();
    fence.units[7].placement =
        Placement::at([5.0, 1.0, 2.0]).with_yaw(1.0).with_scale([-1.0, 2.0, 3.0]);
    fence
}

fn random_impact(rng: &mut Rng, near: [f32; 3]) -> Impact {
    let reach = [1.0, 10.0, 300.0][rng.usize(..3)];
    let offset = [(); 3].map(|()| (rng.f32() - 0.5) * reach);
    let impact = Impact::to_level(rng.u8(1..3));
    let point: [f32; 3] = std::array::from_fn(|axis| near[axis] + offset[axis]);
    let told = impact.at(point).with_velocity(offset).by(rng.u32(..) >> rng.u32(..32));
    if rng.u8(..8) == 0 { impact } else { told }
}

/// Plays for 20 seconds over a bad link, and returns the ways in which followers were named.
fn joins_and_follows(scene: &Scene) -> BTreeSet<u64> {
    let mut world = Pair::new().authority;
    let set = scene.add_to(&mut world, "props").unwrap();
    world.set_hooks(set, Neighbours).unwrap();
    world.set_client_budget(Pair::CLIENT, Budget::new(8000, 256)).unwrap();
    let (mut client, mut rng) = (Client::new("props", scene.units.clone()), Rng::with_seed(5));
    let bad = LinkConditions::perfect()
        .with_latency(0.1)
        .with_jitter(0.1)
        .with_loss(0.2)
        .with_doubling(0.1);
    let [mut up, mut down] = [1, 2].map(|seed| Link::<Vec<u8>>::new(bad, seed));
    let (mut impacts, mut save, mut claim, mut last_heard) = (Vec::new(), Vec::new(), 0, 0);
    for frame in 0..1500 {
        let breaks = match frame {
            0 => 800,
            1..400 => 2,
            _ => 0,
        };
        for _ in 0..breaks {
            let among = if rng.bool() { 200 } else { scene.units.len() };
            let unit = rng.usize(..among);
            let impact = random_impact(&mut rng, scene.units[unit].placement.position);
            world.raise_unit_level_on_authority(set, unit as u32, impact).unwrap();
        }
        match frame {
            50 => save = world.save_on_authority().unwrap(),
            100 | 200 => assert!(world.apply_generation(set, frame).unwrap()),
            300 => assert!(world.load_on_authority(&save).is_ok()),
            350 => assert!(world.apply_generation(set, u32::MAX).unwrap()),
            1000 => {
                claim =
                    client.claim(client.units.iter().position(|unit| unit.0 == 0).unwrap() as u64)
            }
            _ => {}
        }
        let now = f64::from(frame) * 0.05;
        while let Some(bytes) = up.receive(now) {
            world.handle_datagram(Peer::Client(Pair::CLIENT), &bytes).unwrap();
        }
        world.update(now);
        for event in world.drain_events() {
            if let Event::UnitsRaised(raised) = event {
                impacts.push(raised);
            }
        }
        while let Some((_, bytes)) = world.poll_datagram() {
            down.send(now, bytes.to_vec());
            last_heard = frame;
        }
        std::iter::from_fn(|| down.receive(now)).for_each(|bytes| client.take(&bytes));
        client.poll(u64::from(frame) * 50).into_iter().for_each(|bytes| up.send(now, bytes));
    }

    assert!(client.is_caught_up() && last_heard < 1200);
    assert_eq!(client.generation, Some(u32::MAX.into()));
    assert!(client.units.iter().map(|unit| unit.0).eq(levels(&world, set)));
    assert_eq!(client.refusals, [(claim, 0)].into(), "a claim with no body");
    client.digest.as_ref().unwrap().assert_is(&Digest::of(scene));
    assert!(client.raises.len() > 200);
    for raise in &client.raises {
        let told = raise.impact;
        assert!(
            impacts.iter().any(|real| {
                let has_units =
                    raise.members.iter().all(|member| real.units.contains(&(member.0 as u32)));
                let points_alike = (0..3)
                    .all(|axis| (real.impact.direction[axis] - told.direction[axis]).abs() < 1e-5);
                let real = real.impact;
                has_units
                    && points_alike
                    && (real.point, real.speed, real.instigator)
                        == (told.point, told.speed, told.instigator)
            }),
            "{told:?} never happened"
        );
    }
    client.raises.into_iter().flat_map(|raise| raise.namings).collect()
}

fn levels(world: &World, set: SetId) -> impl Iterator<Item = u8> {
    let units = world.units(set).unwrap();
    (0..units.unit_count()).map(|unit| units.confirmed_unit_level(unit))
}

#[test]
fn a_second_client_follows_staged_and_linked_units() {
    assert_eq!(joins_and_follows(&staged_fence()), [0, 1, 2].into());
}

#[test]
fn a_second_client_follows_two_level_units() {
    joins_and_follows(&Field::new(5000, 1).scene(scenes::panel()));
}

#[test]
fn what_a_real_client_sends_reads_as_the_page_says() {
    let mut pair = Pair::new();
    let [_, tower] = pair.add_bare_units("tower", 10, 1);
    pair.client.init_units(tower, 12, 1).unwrap();
    let [_, fence] = [&mut pair.authority, &mut pair.client]
        .map(|world| scenes::fence(2).add_to(world, "fence").unwrap());
    let (mut messages, mut acked) = (Vec::new(), None);
    for frame in 0..6u32 {
        if frame == 3 {
            pair.client.claim_break(fence, 4, Impact::default()).unwrap();
            pair.client.unload_set(tower).unwrap();
        }
        pair.authority.update(f64::from(frame) * 0.02);
        pair.deliver_to_client();
        pair.client.update(f64::from(frame) * 0.02);
        while let Some((_, bytes)) = pair.client.poll_datagram() {
            pair.authority.handle_datagram(Peer::Client(Pair::CLIENT), bytes).unwrap();
            let mut bits = Bits::new(bytes);
            let greeting: &[u8] = if frame == 0 { b"\0Bk\x01\0" } else { b"\x03" };
            assert_eq!(bits.bytes(greeting.len() as u64), greeting);
            assert_eq!((bits.u(32), bits.varint()).1, u64::from(frame) * 20 + 1);
            acked = bits.opt(|bits| {
                let (latest, _held, span) = (bits.varint(), bits.varint(), bits.gamma());
                bits.opt(|bits| bits.u(span));
                latest
            });
            assert_eq!(bits.varint(), messages.len() as u64);
            messages.extend(bits.list(|bits| match (bits.u(2), bits.varint()) {
                (0, load) => format!("subscribe {load} {}", bits.u(64)),
                (1, load) => format!("unsubscribe {load}"),
                (2, load) => {
                    bits.varint();
                    let difference = bits
                        .opt(|bits| (bits.u(3), bits.opt(|bits| [bits.varint(), bits.varint()])));
                    format!("layout {load} {difference:?}")
                }
                (_, load) => format!("claim {load} {}", [(); 3].map(|()| bits.varint())[1]),
            }));
            bits.end();
        }
    }
    let subscriptions = [(0, "tower"), (1, "fence")]
        .map(|(load, name)| format!("subscribe {load} {}", xxh3_64(name.as_bytes())));
    assert_eq!(messages[..2], subscriptions);
    assert_eq!(
        messages[2..],
        ["layout 0 Some((0, Some([10, 12])))", "layout 1 None", "claim 1 4", "unsubscribe 0"]
    );
    assert_eq!(acked, Some(pair.authority.stats().datagrams_sent - 1));
}

#[test]
fn a_peer_of_another_version_is_told_so() {
    let Pair { mut authority, mut client, .. } = Pair::new();
    let mismatch = Err(Error::VersionMismatch { ours: 1, theirs: 258 });
    assert_eq!(
        authority.handle_datagram(Peer::Client(Pair::CLIENT), b"\0Bk\x02\x01 and anything"),
        mismatch
    );
    assert_eq!(authority.poll_datagram().unwrap().1, b"\x01Bk\x01\0");
    assert_eq!(client.handle_datagram(Peer::Authority, b"\x01Bk\x02\x01"), mismatch);
}

#[test]
fn a_save_reads_as_the_page_says() {
    let (mut world, scene) = (World::new(Role::Authority), staged_fence());
    let tower = world.add_bare_units("tower").unwrap();
    world.init_units(tower, 900, 7).unwrap();
    world.apply_generation(tower, 41).unwrap();
    let fence = scene.add_to(&mut world, "fence").unwrap();
    for (set, unit, level) in [(tower, 800, 5), (fence, 3, 1), (fence, 400, 1)] {
        world.raise_unit_level_on_authority(set, unit, Impact::to_level(level)).unwrap();
    }
    let save = world.save_on_authority().unwrap();

    let mut bits = Bits::new(&save);
    assert_eq!((bits.bytes(8), bits.u(16), bits.varint()), (b"BRKAWAY\0".to_vec(), 1, 2));
    let maybe = |bits: &mut Bits<'_>| bits.varint().checked_sub(1);
    for (name, digest, generation, units) in [
        (
            "fence",
            Digest::of(&scene),
            None,
            vec![(16 * 3 + 1, Some(3000)), (16 * 396 + 1, Some(10_000))],
        ),
        ("tower", Digest::of_bare_units(900, 7), Some(41), vec![(16 * 800 + 5, None)]),
    ] {
        let length = bits.varint();
        assert_eq!(bits.bytes(length), name.as_bytes());
        Digest::read(&mut bits).assert_is(&digest);
        assert_eq!(maybe(&mut bits), generation);
        assert!((0..bits.varint()).map(|_| (bits.varint(), maybe(&mut bits))).eq(units));
    }
    assert_eq!(bits.u(32), crc32fast::hash(&save[..save.len() - 4]).into());
    bits.end();
}

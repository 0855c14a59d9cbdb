//! Unordered frames, on detours.

use std::sync::{LazyLock, mpsc};

use linkloom_sim::Observer;

use super::rig::{Rig, passed, setup};

const GRID: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 4\n\
    network = { size = [4, 4], mtu = 64, routing = 'adaptive' }\n\
    sim = { load = 1, cycles = 4000, bytes = 64 }\n";

const DRAGONFLY: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 4\n\
    network = { topology = 'dragonfly', size = [4, 5], mtu = 128, routing = 'adaptive', detours = 'random' }\n\
    sim = { load = 1, cycles = 6000, bytes = 128, pattern = 'tornado' }\n";

static GRID_RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(GRID, "", |_| {}));

fn gain(rig: &Rig, settings: &str) -> f64 {
    let [ordered, unordered] = [0, 1].map(|share| {
        let report = rig.delivers_all(&format!("{settings}sim.unordered={share}"));
        report.frames.throughput
    });
    unordered / ordered
}

#[test]
fn detours_spread_a_transpose() {
    let gain = gain(&GRID_RIG, "sim.pattern=transpose;");
    assert!(gain > 1.25, "{gain}");
}

#[test]
fn indirect_routes_double_a_dragonflys_worst_case() {
    let gain = gain(&Rig::new(DRAGONFLY, "", |_| {}), "");
    assert!(gain > 2.0, "{gain}");
}

/// Frames above the mtu ignore their mark, and unordered ones come between their pieces.
#[test]
fn ordered_frames_keep_their_order_among_unordered_ones() {
    for network in [
        "network.size=[4,4];cable.ber=1e-5",
        "network.topology=mesh;network.size=[3,4];sim.pattern=hotspot;sim.sink_stall=0.3",
        "network.topology=clos;network.size=[8,4]",
        "network.size=[4,4];network.dead=[[0,1],[5,9],[6,7]]",
    ] {
        GRID_RIG.delivers_all(&format!(
            "{network};router.vcs=1;sim.unordered=0.6;sim.bytes=[1,150];sim.cycles=2500"
        ));
    }
}

#[test]
fn unordered_frames_go_round_a_pulled_cable() {
    let faults =
        "sim.faults=[{at=0,action='unplug',node=0,port=0},{at=9000,action='plug',node=0,port=0}]";
    // Node 0 reaches node 5 by node 4 or by node 1. Its route is the first of these.
    let latency = |port: usize, share: u8| {
        let settings = format!(
            "{};sim.unordered={share}",
            faults.replace("port=0", &format!("port={port}"))
        );
        let outcome = GRID_RIG.play(&settings, (0..20).map(|n| [500 + 50 * n, 0, 5, 64]));
        passed(outcome, &settings).frames.latency.max
    };
    assert!(latency(2, 0) > 7000);
    assert!(latency(2, 1) < 500 && latency(0, 1) < 500);
}

#[test]
fn a_reset_and_new_routes_keep_the_promise() {
    let settings = "sim.unordered=0.5;sim.bytes=[1,150];sim.load=0.6;sim.cycles=5000;sim.faults=[\
        {at=300,action='reset',node=5},{at=1900,action='unplug',node=0,port=1},{at=2100,action='reroute'}]";
    let counts = passed(GRID_RIG.run(settings), settings).frames.counts;
    assert!(counts.lost > 0 && counts.delivered > 500, "{counts:?}");
}

/// With a dateline, a packet that falls back on its route must also keep to its route's channel.
#[test]
fn a_ring_with_a_dateline_keeps_packets_on_their_channels() {
    const RING: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\n\
        network = { topology = 'ring', size = 8, mtu = 64, routing = 'adaptive' }\n\
        sim = { load = 0.5, cycles = 6000, bytes = [1, 64] }\n";
    const START: u32 = 0xfb;
    let rig = Rig::new(RING, "", |_| {});
    let design = rig.design("");
    let (network, mut cluster) = (setup(&design).network, rig.cluster(&design));
    let (seen, headers) = mpsc::channel();
    for (from, to) in (network.cables.iter()).flat_map(|it| [(it.a, it.b), (it.b, it.a)]) {
        let (seen, mut is_next) = (seen.clone(), false);
        cluster.tamper(to, move |word| {
            if is_next && word.k == 0 {
                seen.send((from.0, word.data as usize)).unwrap();
            }
            is_next = (is_next && word.k == 3) || (word.k, word.data & 0xff) == (1, START);
            word
        });
    }
    passed(cluster.run(Observer::default()), "the ring");
    let mut uses = [0; 3];
    for (node, header) in headers.try_iter() {
        let (destination, channel) = (header & 7, header >> 3 & 3);
        uses[channel] += 1;
        let route = network.routes.hop(node, destination).unwrap();
        assert!(
            [route.vc, 2].contains(&channel),
            "{node} to {destination} on {channel}"
        );
    }
    assert!(uses.iter().all(|&count| count > 10), "{uses:?}");
}

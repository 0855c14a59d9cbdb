//! Traffic classes that compete for one link.

use std::sync::LazyLock;

use linkloom_sim::cluster::ClusterReport;

use super::rig::Rig;

/// Every frame crosses the one cable.
const PAIR: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\nclasses.weights = ['strict', 4, 2, 1]\n\
    network = { topology = 'ring', size = 2, mtu = 256 }\n\
    sim = { pattern = 'neighbour', cycles = 60000 }\n";

static RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(PAIR, "", |_| {}));

fn shares(report: &ClusterReport) -> Vec<f64> {
    let rates = report.endpoints.iter().map(|it| it.throughput);
    rates.map(|rate| rate / report.frames.throughput).collect()
}

#[test]
fn busy_classes_share_a_link_by_their_weights() {
    for (settings, weights) in [
        ("sim.endpoint_loads=[0,1,1,1]", [0.0, 4.0, 2.0, 1.0]),
        (
            "sim.endpoint_loads=[0,1,0,1];sim.bytes=[100,600]",
            [0.0, 4.0, 0.0, 1.0],
        ),
        (
            "sim.endpoint_loads=[0,0,1,1];sim.bytes=16",
            [0.0, 0.0, 2.0, 1.0],
        ),
    ] {
        let shares = shares(&RIG.delivers_all(settings));
        for (share, weight) in shares.iter().zip(weights) {
            let due = weight / weights.iter().sum::<f64>();
            assert!((share - due).abs() <= 0.03 * due, "{settings}: {shares:?}");
        }
    }
}

/// Its own endpoint cannot quite fill the link.
#[test]
fn a_strict_class_takes_all_that_it_wants_and_leaves_the_rest() {
    let greedy = RIG.delivers_all("sim.endpoint_loads=[1,1,1,1];sim.cycles=20000");
    assert!(shares(&greedy)[0] > 0.94, "{:?}", greedy.endpoints);
    let modest = RIG.delivers_all("sim.endpoint_loads=[0.3,0,0,1];sim.cycles=20000");
    assert!(modest.frames.throughput > 0.88, "{:?}", modest.endpoints);
}

/// A packet of 256 bytes takes 134 cycles, and up to 20 more words may be ahead of it.
#[test]
fn the_top_class_waits_for_one_packet_a_hop() {
    let row = "sim.cycles=40000";
    let [alone, beside] = ["0,0,0", "1,1,1"].map(|bulk| {
        let report = RIG.delivers_all(&format!("{row};sim.endpoint_loads=[0.06,{bulk}]"));
        report.endpoints[0].latency
    });
    assert!(beside.mean > alone.mean + 30.0, "{alone:?} {beside:?}");
    assert!(beside.max <= alone.max + 134 + 20, "{alone:?} {beside:?}");
}

#[test]
fn classes_lose_nothing_through_errors_and_stalls() {
    RIG.delivers_all(
        "sim.endpoint_loads=[0.2,1,1,1];sim.bytes=[1,700];cable.ber=2e-5;sim.sink_stall=0.5;sim.cycles=20000",
    );
}

/// The light class's one packet a round must not always come from the same one of its channels.
#[test]
fn the_channels_of_a_light_class_take_turns() {
    const RING: &str = "name = 'net'\ncore = 'node'\nrouter.ports = 2\nclasses.weights = [3, 1]\n\
        network = { topology = 'ring', size = 5, mtu = 16 }\nlink.phy_latency = 30\n\
        sim = { load = 1, cycles = 30000, bytes = 16, pattern = 'tornado' }\n";
    let report = Rig::new(RING, "", |_| {}).delivers_all("");
    assert!(
        report.endpoints[1].latency.max < 20_000,
        "{:?}",
        report.endpoints
    );
}

//! Remote memory with a HyperTransport host: timed between two adapters, and sized for 4 peers.

use anyhow::{Result, bail, ensure};
use linkloom::circuit::build_rtl;
use linkloom::load::DesignArgs;
use linkloom_plan::{Core, Design};
use linkloom_sim::htoe::network::{Network, Station};
use linkloom_sim::htoe::packet::Packet;
use linkloom_sim::verilator::{BuildOptions, Library};

use crate::Group;
use crate::table::{Example, Peer, row};

pub const GROUPS: &[Group] = &[
    ("htoe, latency and rate", speed),
    ("htoe, area and clock", circuit),
];

const CYCLE_NS: f64 = 6.4;
const PATIENCE: u64 = 1_000_000;
const WRITES: usize = 20_000;

/// Where node 0 of `virtual-dimm.toml` sees node 1's memory.
const REMOTE: u64 = 1 << 32;

/// Two idle adapters whose memories take no time. On XGMII they are wired straight together.
fn pair(ethernet: &str) -> Result<Network> {
    let settings: String = format!("memory.host=hypertransport htoe.ethernet={ethernet}");
    let design: Design = DesignArgs {
        file: concat!(env!("CARGO_MANIFEST_DIR"), "/examples/virtual-dimm.toml").into(),
        overrides: settings.split(' ').map(str::to_owned).collect(),
    }
    .load()?;
    let Core::Htoe { htoe, exercise } = &design.core else {
        bail!("the example has no adapters");
    };
    let library: Library = Library::build(&build_rtl(&design)?, BuildOptions::default())?;
    let station = |node: usize| Station::new(&library, library.instantiate(), node, 1);
    let mut net: Network = Network::new(htoe, vec![station(0)?, station(1)?], exercise.switch, 1);
    net.is_back_to_back = ethernet == "xgmii";
    ensure!(
        net.run_until(PATIENCE, |net| net.all_are_up()),
        "the link did not come up"
    );
    net.run_until(200, |_| false);
    Ok(net)
}

/// Cycles from node 0's last request leaving its host until `is_done`.
fn time_read(net: &mut Network, is_done: impl Fn(&Station) -> bool) -> Result<u64> {
    net.stations[0]
        .host
        .outgoing
        .push_back(Packet::read(REMOTE, 16));
    ensure!(
        net.run_until(PATIENCE, |net| is_done(&net.stations[0])),
        "the read went nowhere"
    );
    Ok(net.cycle - net.stations[0].host.last_departure)
}

fn speed() -> Result<()> {
    let sends = |station: &Station| station.get("m_axis_tvalid").is_ok_and(|valid| valid == 1);
    let start: u64 = time_read(&mut pair("stream")?, sends)?;
    row(
        "request to frame, ns",
        start as f64 * CYCLE_NS,
        Peer::Least(24.0, "Young"),
    );

    // The host has a response a step after its last word was valid.
    let mut net: Network = pair("xgmii")?;
    let read: u64 = time_read(&mut net, |station| !station.host.answers.is_empty())? - 1;
    let paper: Peer = Peer::Least(1690.0, "Young, with its network");
    row("64-byte read over XGMII, ns", read as f64 * CYCLE_NS, paper);

    let write: Packet = Packet::write(REMOTE, &[0; 16]).posted();
    net.stations[0].host.outgoing.extend(vec![write; WRITES]);
    let start: u64 = net.cycle;
    let have_come = |net: &mut Network| net.stations[1].host.arrivals.len() > WRITES;
    ensure!(
        net.run_until(PATIENCE, have_come),
        "the writes did not all arrive"
    );
    let gbps: f64 = (WRITES * 512) as f64 / ((net.cycle - start) as f64 * CYCLE_NS);
    row("64-byte posted writes, Gb/s", gbps, Peer::None);
    Ok(())
}

fn circuit() -> Result<()> {
    let defaults: Example = Example::new("htoe.toml").with(
        "memory.windows=[] memory.exports=[] memory.retry_us=20 memory.frame_life_us=1000 memory.dead_us=10000",
    );
    let area = defaults.synth("xc4v")?;
    row(
        "Virtex-4 LUT4s",
        area.at("/luts")?,
        Peer::Least(2600.0, "Young"),
    );
    row("flip-flops", area.at("/flip_flops")?, Peer::None);
    row("block RAMs", area.at("/block_rams")?, Peer::None);
    row("MHz", defaults.mhz()?, Peer::None);
    let largest: Example = defaults.with("memory.host=axi htoe.ethernet=xgmii");
    row(
        "with AXI4 and XGMII: LUT4s",
        largest.synth("xc4v")?.at("/luts")?,
        Peer::None,
    );
    row("with AXI4 and XGMII: MHz", largest.mhz()?, Peer::None);
    Ok(())
}

//! `linkloom ctl bert`

mod measure;
mod report;
mod sweep;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use linkloom_plan::{Core, Design, End, ErrorTest};
use linkloom_registers::letter::Order;
use linkloom_registers::{link, node};
use linkloom_sim::ber::confidence::Target;

use super::cables::cabling;
use super::cluster::Cluster;
use super::fpga::{Fpga, Link, Socket};
use super::{names, seconds};
use crate::interrupt::Interrupt;
use measure::Test;
pub use report::Findings;
use report::Row;

#[derive(clap::Args)]
pub struct Args {
    /// Show that each link's error ratio is below this [default: a `bert` design's, or 1e-12]
    #[arg(long, value_name = "RATIO", value_parser = fraction)]
    ber: Option<f64>,
    /// With this confidence [default: a `bert` design's, or 0.95]
    #[arg(long, value_name = "FRACTION", value_parser = fraction)]
    confidence: Option<f64>,
    /// End each measurement after this long, even if it has proved nothing yet
    #[arg(long, value_parser = seconds)]
    seconds: Option<Duration>,
    /// Test only the cable at this port; may be repeated. A `bert` core is node 0
    #[arg(long = "link", value_name = "NODE:PORT", value_parser = names::end)]
    links: Vec<End>,
    /// Measure at each of these settings, in the transceiver's own steps
    #[arg(long, value_name = "STEP,...", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(0..1 << link::PREEMPHASIS.width))]
    preemphasis: Vec<u32>,
}

fn fraction(text: &str) -> Result<f64> {
    let fraction: Option<f64> = text.parse().ok().filter(|it| (1e-30..1.0).contains(it));
    fraction.context("write a number between 0 and 1")
}

/// One direction of a cable. A `bert` core cannot tell who sends, so each channel stands for both.
#[derive(Clone, Copy, PartialEq)]
struct Direction {
    sender: Socket,
    receiver: Socket,
}

pub fn run(cluster: &mut Cluster, design: Option<&Design>, args: &Args) -> Result<Findings> {
    let all_have = |feature| cluster.fpgas.iter().all(|fpga| fpga.has(feature));
    ensure!(
        all_have(node::HAS_TESTER),
        "this design has no testers: they come with the `bert` core, and with a node that has \
         `tester = true` in `[control]`"
    );
    ensure!(
        args.preemphasis.is_empty() || all_have(node::HAS_TUNING),
        "this design's transceivers cannot change their pre-emphasis while they run"
    );
    let usual: ErrorTest = match design.map(|design| &design.core) {
        Some(Core::Bert { test, .. }) => test.errors,
        _ => ErrorTest::default(),
    };
    let target: Target = Target::from(&ErrorTest {
        target_ber: args.ber.unwrap_or(usual.target_ber),
        confidence: args.confidence.unwrap_or(usual.confidence),
        ..usual
    });
    let (directions, down) = choose(cluster, design, &args.links)?;
    let mut rows: Vec<Row> = down
        .into_iter()
        .map(|socket| Row::down(cluster, socket))
        .collect();

    let untested: usize = cluster.sockets().len() - directions.len() - rows.len();

    let interrupt: Interrupt = Interrupt::catch()?;
    let test: Test = Test {
        target,
        longest: args.seconds,
        interrupt: &interrupt,
    };
    let measured: Result<Vec<Row>> =
        set_controls(cluster, &directions).and_then(|()| match args.preemphasis[..] {
            [] => test.measure(cluster, &directions, None),
            _ => sweep::run(cluster, &test, &directions, &args.preemphasis),
        });
    let undone: Result<()> = set_controls(cluster, &[]).and_then(|()| cluster.await_links());
    undone.context("some links may be left testing or tuned, as `status` will show")?;
    rows.extend(measured?);
    Ok(Findings::new(target, rows, untested, interrupt.has_come()))
}

/// The directions to test, and the ports that should be tested but lead nowhere.
fn choose(
    cluster: &Cluster,
    design: Option<&Design>,
    only: &[End],
) -> Result<(Vec<Direction>, Vec<Socket>)> {
    let is_node: bool = cluster.fpgas[0].is_node();
    let end = |(index, port): Socket| {
        Some((
            cluster.fpgas[index].number.or((!is_node).then_some(0))?,
            port,
        ))
    };
    let sockets: Vec<Socket> = cluster.sockets();
    for &(node, port) in only {
        let exists: bool = sockets
            .iter()
            .any(|&socket| end(socket) == Some((node, port)));
        ensure!(exists, "no node {node} with a port {port} can be reached");
    }
    let is_named = |socket: Socket| end(socket).is_some_and(|end| only.contains(&end));
    let mut expected: Vec<End> = only.to_vec();
    if let (Some(Core::Node { network, .. }), []) = (design.map(|design| &design.core), only) {
        let cables = cabling(network).into_iter();
        expected.extend(
            cables
                .filter(|(_, (cable, _))| !network.dead.contains(cable))
                .map(|(end, _)| end),
        );
    }
    let (mut directions, mut down) = (Vec::new(), Vec::new());
    for receiver in sockets {
        match (cluster.link(receiver).far_socket()).or((!is_node).then_some(receiver)) {
            Some(sender) if only.is_empty() || is_named(sender) || is_named(receiver) => {
                directions.push(Direction { sender, receiver });
            }
            None if end(receiver).is_some_and(|end| expected.contains(&end)) => down.push(receiver),
            // The noisiest cable of all must not pass for a spare port.
            None if only.is_empty() && cluster.link(receiver).carries_mail() => down.push(receiver),
            _ => {}
        }
    }
    Ok((directions, down))
}

/// A link's `CONTROL` as it was found, but for whether it tests. A `bert` core always does.
fn control(fpga: &Fpga, link: &Link, tests: bool) -> u32 {
    link.control & !link::TEST.mask() | link::TEST.put((tests && fpga.is_node()).into())
}

/// Has these directions test, and no others. It tries every FPGA, even after one has failed.
fn set_controls(cluster: &mut Cluster, testing: &[Direction]) -> Result<()> {
    let count: usize = cluster.fpgas.len();
    let set = |index: usize| {
        let fpga: &Fpga = &cluster.fpgas[index];
        let write = |(port, link): (usize, &Link)| {
            let tests: bool = testing.iter().any(|it| it.receiver == (index, port));
            Order::Write(link::CONTROL.address(port), control(fpga, link, tests))
        };
        let orders: Vec<Order> = fpga.links.iter().enumerate().map(write).collect();
        cluster.run(index, &orders).map(drop)
    };
    // The farthest first, so that no letter waits for a link that the one before has restarted.
    (0..count)
        .rev()
        .map(set)
        .collect_vec()
        .into_iter()
        .collect()
}

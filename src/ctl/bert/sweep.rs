//! Measures at each setting of pre-emphasis, without ever losing the means to undo one.
//!
//! A bad setting takes its link down, and mail with it. So each round keeps a tree of cables whose
//! far ends are left alone: however bad the setting, undoing it from the attached FPGA outwards
//! brings back the way to the next. Further rounds, with other trees, take those ends in turn.

use anyhow::Result;
use linkloom_registers::letter::Order;
use linkloom_registers::link;

use super::measure::Test;
use super::report::Row;
use super::{Direction, control};
use crate::ctl::cluster::{Branch, Cluster, cheapest_tree};
use crate::ctl::fpga::{Fpga, Link, Socket};

/// Dearer than any path without them: an end that is yet to be swept, and the one that is next.
const UNSWEPT_COST: u64 = 1 << 24;
const NEXT_COST: u64 = 1 << 48;

pub(super) fn run(
    cluster: &mut Cluster,
    test: &Test,
    directions: &[Direction],
    steps: &[u32],
) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut left: Vec<Direction> = directions.to_vec();
    while let Some(&next) = left.first().filter(|_| !test.interrupt.has_come()) {
        let cost = |link: &Link| match link.far_socket() {
            Some(far) if far == next.sender => NEXT_COST,
            Some(far) if left.iter().any(|it| it.sender == far) => UNSWEPT_COST + link.cost,
            _ => link.cost,
        };
        let tree: Vec<Branch> = cheapest_tree(&cluster.fpgas, cost);
        let is_spared = |it: &Direction| {
            let (index, port) = it.sender;
            tree.iter()
                .any(|branch| branch.index == index && branch.entry == Some(port))
        };
        if is_spared(&next) {
            rows.push(Row::unswept(cluster, left.remove(0)));
            continue;
        }
        let now: Vec<Direction>;
        (left, now) = left.into_iter().partition(is_spared);
        let senders: Vec<Socket> = now.iter().map(|it| it.sender).collect();
        for &step in steps.iter().take_while(|_| !test.interrupt.has_come()) {
            let tuned = (tree.iter().rev())
                .try_for_each(|branch| tune(cluster, branch, &senders, Some(step)));
            let measured: Result<Vec<Row>> =
                tuned.and_then(|()| test.measure(cluster, &now, Some(step)));
            tree.iter()
                .try_for_each(|branch| tune(cluster, branch, &senders, None))?;
            rows.extend(measured?);
        }
    }
    Ok(rows)
}

/// Sets one FPGA's `senders` to `step`, or back to what they had.
fn tune(
    cluster: &mut Cluster,
    branch: &Branch,
    senders: &[Socket],
    step: Option<u32>,
) -> Result<()> {
    let fpga: &Fpga = &cluster.fpgas[branch.index];
    let write = |&(_, port): &Socket| {
        let usual: u32 = control(fpga, &fpga.links[port], true);
        let tuned = |step: u32| {
            usual & link::TEST.mask() | link::IS_TUNED.mask() | link::PREEMPHASIS.put(step)
        };
        Order::Write(link::CONTROL.address(port), step.map_or(usual, tuned))
    };
    let own = senders.iter().filter(|sender| sender.0 == branch.index);
    let orders: Vec<Order> = own.map(write).collect();
    cluster.run_by(&branch.path, &orders).map(drop)
}

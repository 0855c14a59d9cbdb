//! `linkloom ctl routes`

use std::fmt::{self, Display};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use linkloom_plan::{Cable, End, Network, NoRoutes, NodeSettings, Routes};
use serde::Serialize;

use super::cables::{Cabling, Numbered, cabling};
use super::change::table;
use super::cluster::Cluster;
use super::{counted, failed, names};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Also avoid the cable at this port, though it works; may be repeated
    #[arg(long, value_name = "NODE:PORT", value_parser = names::end)]
    dead: Vec<End>,
    /// Go on without these nodes; frames for them are dropped
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    without: Vec<usize>,
    /// Prove the routes and compare them with those in use, but change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn without(without: Vec<usize>) -> Self {
        Self {
            without,
            ..Self::default()
        }
    }
}

#[derive(Serialize)]
pub struct Rerouting {
    dead: Vec<DeadCable>,
    without: Vec<usize>,
    nodes: usize,
    entries_changed: usize,
    /// Whether the nodes lacked these routes, and whether they were loaded.
    needed: bool,
    loaded: bool,
}

#[derive(Serialize)]
struct DeadCable {
    cable: usize,
    #[serde(flatten)]
    ends: Cable,
    why: &'static str,
}

/// Proven routes around all that does not work, as each FPGA's table.
pub struct Plan {
    dead: Vec<DeadCable>,
    pub tables: Vec<Vec<u32>>,
}

/// Every FPGA must have a number of the design's to itself.
pub fn plan(
    numbered: &Numbered,
    node: &NodeSettings,
    network: &Network,
    args: &Args,
) -> Result<Plan> {
    let cabling: Cabling = cabling(network);
    let cable_at = |end: &End| {
        let cable: Option<usize> = cabling.get(end).map(|&(cable, _)| cable);
        cable.with_context(|| format!("the design has no cable at node {} port {}", end.0, end.1))
    };
    let named: Vec<usize> = args.dead.iter().map(cable_at).try_collect()?;
    for &absent in &args.without {
        ensure!(absent < network.nodes, "the design has no node {absent}");
    }
    ensure!(
        (0..network.hosts).any(|host| !args.without.contains(&host)),
        "`--without` leaves no host"
    );
    let working: Vec<usize> = numbered.working(&cabling);
    let dead_cable = |(cable, &ends): (usize, &Cable)| {
        let why: &str = match working.binary_search(&cable) {
            _ if network.dead.contains(&cable) => "dead in the design",
            Err(_) => "down or misplaced",
            Ok(_) if named.contains(&cable) => "named",
            Ok(_) => return None,
        };
        Some(DeadCable { cable, ends, why })
    };
    let dead: Vec<DeadCable> = network
        .cables
        .iter()
        .enumerate()
        .filter_map(dead_cable)
        .collect();
    let avoided: Vec<usize> = dead.iter().map(|dead| dead.cable).collect();
    let routes: Routes = (network.proven_routes(&avoided, &args.without, node.vcs)).map_err(|error| match error {
        NoRoutes::CutOff(cut_off) => failed(format!(
            "{cut_off}, so nothing was changed: mend what `cables` lists, or give up on that part with `routes --without {}`",
            args.without.iter().chain(&cut_off.nodes).format(",")
        )),
        NoRoutes::Flawed(flaw) => failed(format!("the routes failed their proof, so nothing was changed: {flaw}")),
    })?;
    let fpgas = numbered
        .numbers
        .iter()
        .flatten()
        .zip(&numbered.cluster.fpgas);
    let tables =
        fpgas.map(|(&number, fpga)| table(&routes, number, fpga.links.len(), network.hosts));
    Ok(Plan {
        dead,
        tables: tables.collect(),
    })
}

pub fn run(
    cluster: &mut Cluster,
    node: &NodeSettings,
    network: &Network,
    args: &Args,
) -> Result<Rerouting> {
    let numbers = cluster.fpgas.iter().filter_map(|fpga| fpga.number);
    let strays = numbers.filter(|&number| number >= network.nodes);
    let strays = strays.map(|number| format!("the design has no node {number}; run `assign`"));
    if let Some(complaint) = cluster.misnumbering().into_iter().chain(strays).next() {
        return Err(failed(complaint));
    }
    let Plan { dead, tables } = plan(&Numbered::as_it_is(cluster), node, network, args)?;
    let nodes: usize = cluster.fpgas.len();
    let old: Vec<Vec<u32>> = (0..nodes)
        .map(|index| cluster.read_table(index, network.hosts))
        .try_collect()?;
    let entries = old.iter().flatten().zip(tables.iter().flatten());
    let entries_changed: usize = entries.filter(|(old, new)| old != new).count();
    let needed: bool = entries_changed > 0
        || cluster.fpgas.iter().any(|fpga| fpga.is_rerouting)
        || !cluster
            .fpgas
            .iter()
            .map(|fpga| fpga.is_rewritten)
            .all_equal();
    let loaded: bool = needed && !args.dry_run;
    if loaded {
        cluster.while_held("routes", |cluster| {
            (0..nodes).try_for_each(|index| cluster.load_table(index, &old[index], &tables[index]))
        })?;
    }
    let without: Vec<usize> = args.without.clone();
    Ok(Rerouting {
        dead,
        without,
        nodes,
        entries_changed,
        needed,
        loaded,
    })
}

impl Display for Rerouting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "routes around {} are proven free of deadlock",
            counted(self.dead.len(), "dead cable")
        )?;
        for DeadCable {
            cable,
            ends: Cable { a, b },
            why,
        } in &self.dead
        {
            writeln!(
                f,
                "  cable {cable}, node {} port {} to node {} port {}: {why}",
                a.0, a.1, b.0, b.1
            )?;
        }
        for node in &self.without {
            writeln!(f, "  frames for node {node} are dropped")?;
        }
        let (nodes, entries) = (
            counted(self.nodes, "node"),
            counted(self.entries_changed, "route"),
        );
        match (self.needed, self.loaded) {
            (false, _) => writeln!(f, "already in use on {nodes}; nothing was changed"),
            (true, false) => writeln!(f, "{entries} on {nodes} would change; nothing was changed"),
            (true, true) => writeln!(
                f,
                "changed {entries} on {nodes}, read all back, and released them"
            ),
        }
    }
}

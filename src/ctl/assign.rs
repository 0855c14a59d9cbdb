//! `linkloom ctl assign`

use std::cmp::Reverse;
use std::fmt::{self, Display};

use anyhow::{Result, ensure};
use itertools::Itertools;
use linkloom_plan::{End, Network, NodeSettings};
use linkloom_registers::node;
use serde::Serialize;

use super::cables::{Numbered, cabling, missing_nodes, not_found};
use super::cluster::{Cluster, path_label};
use super::numbering::{Candidate, Survey};
use super::routes::{self, Plan};
use super::{Verdict, counted, failed, table};

#[derive(clap::Args)]
pub struct Args {
    /// The number of the attached node [default: the one that fits the cables and changes least]
    #[arg(long, value_name = "NODE")]
    here: Option<usize>,
}

#[derive(Serialize)]
pub struct Assignment {
    passed: bool,
    nodes: Vec<Assigned>,
    missing_nodes: Vec<usize>,
    routes_loaded: bool,
}

#[derive(Serialize)]
struct Assigned {
    number: usize,
    was: Option<usize>,
    path: Vec<u8>,
}

/// A number for every FPGA, with which every cable is where the design has it.
fn choose<'a>(
    cluster: &'a Cluster,
    network: &Network,
    here: Option<usize>,
) -> Result<Numbered<'a>> {
    let (cabling, nodes) = (cabling(network), network.nodes);
    ensure!(
        here.is_none_or(|here| here < nodes),
        "`--here` must be below {nodes}, the number of nodes"
    );
    let rank = |candidate: &Candidate| {
        let pairs = candidate.numbers.iter().zip(&cluster.fpgas);
        let kept: usize = pairs
            .filter(|(number, fpga)| number.is_some() && **number == fpga.number)
            .count();
        (candidate.conflicts, Reverse(kept))
    };
    let sockets: Vec<Vec<Option<End>>> = (cluster.fpgas.iter())
        .map(|fpga| fpga.links.iter().map(|link| link.far_socket()).collect())
        .collect();
    let survey: Survey = Survey {
        sockets: &sockets,
        cabling: &cabling,
        nodes,
    };
    let candidates = here.map_or(0..nodes, |here| here..here + 1);
    let best: Option<usize> = candidates.min_by_key(|&here| rank(&survey.spread(here, &[])));
    let Candidate {
        numbers, conflicts, ..
    } = survey.likeliest(best.expect("a design has nodes"));
    let numbered: Numbered = Numbered { cluster, numbers };
    if conflicts > 0 {
        let problems = numbered
            .problems(network)
            .into_iter()
            .map(|it| format!("\n  {}", it.message));
        return Err(failed(format!(
            "the cables do not fit the design, so nothing was changed. With the attached node as {}:{}",
            numbered.numbers[0].unwrap_or_default(),
            problems.format("")
        )));
    }
    Ok(numbered)
}

pub fn run(
    cluster: &mut Cluster,
    node: &NodeSettings,
    network: &Network,
    args: &Args,
) -> Result<Assignment> {
    let numbered: Numbered = choose(cluster, network, args.here)?;
    let fpgas = numbered.numbers.iter().flatten().zip(&cluster.fpgas);
    let mut nodes: Vec<Assigned> = fpgas
        .map(|(&number, fpga)| Assigned {
            number,
            was: fpga.number,
            path: fpga.path.clone(),
        })
        .collect();
    let is_held: bool = cluster.fpgas.iter().any(|fpga| fpga.is_rerouting);
    let changes: bool = is_held || nodes.iter().any(|it| it.was != Some(it.number));
    // A node goes back to its built-in routes when its number changes, and the others must agree.
    let reloads: bool = changes && cluster.fpgas.iter().any(|fpga| fpga.is_rewritten);
    let is_absent = |number: &usize| nodes.iter().all(|it| it.number != *number);
    let around: routes::Args =
        routes::Args::without((0..network.nodes).filter(is_absent).collect());
    let plan: Option<Plan> = reloads
        .then(|| routes::plan(&numbered, node, network, &around))
        .transpose()?;
    if changes {
        cluster.while_held("assign", |cluster| {
            for (index, assigned) in nodes.iter().enumerate() {
                give_number(cluster, index, assigned.number)?;
            }
            for (index, new) in plan.iter().flat_map(|plan| plan.tables.iter().enumerate()) {
                let old: Vec<u32> = cluster.read_table(index, network.hosts)?;
                cluster.load_table(index, &old, new)?;
            }
            Ok(())
        })?;
    }
    nodes.sort_by_key(|it| it.number);
    let missing_nodes: Vec<usize> = missing_nodes(cluster, network);
    Ok(Assignment {
        passed: missing_nodes.is_empty(),
        nodes,
        missing_nodes,
        routes_loaded: reloads,
    })
}

fn give_number(cluster: &mut Cluster, index: usize, number: usize) -> Result<()> {
    if cluster.fpgas[index].number == Some(number) {
        return Ok(());
    }
    let assign: u32 = node::ASSIGNED_NUMBER.put(number as u32) | node::IS_ASSIGNED.mask();
    cluster.write(index, node::ASSIGN.address(0), assign)?;
    let place: u32 = node::NUMBER.put(number as u32) | node::HAS_NUMBER.mask();
    if !cluster.wait_for(index, &[node::PLACE.address(0)], |found| found == place)? {
        return Err(failed(format!(
            "node {} did not take the number {number}",
            cluster.label(index)
        )));
    }
    cluster.fpgas[index].number = Some(number);
    // Its routes cannot be read while it is loading those of its new number.
    cluster.expect_empty(index)
}

impl Verdict for Assignment {
    fn complaint(&self) -> Option<String> {
        not_found(&self.missing_nodes)
    }
}

impl Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let changed = || self.nodes.iter().filter(|it| it.was != Some(it.number));
        let row = |it: &Assigned| {
            let was: String = it
                .was
                .map_or("had none".to_owned(), |was| format!("was {was}"));
            format!("  node {}\t{}\t{was}", it.number, path_label(&it.path))
        };
        writeln!(
            f,
            "gave a new number to {} of {}",
            changed().count(),
            counted(self.nodes.len(), "node")
        )?;
        table(f, changed().map(row))?;
        if self.routes_loaded {
            writeln!(
                f,
                "loaded routes again, around the cables and nodes that are down now"
            )?;
        }
        Ok(())
    }
}

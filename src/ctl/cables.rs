//! `linkloom ctl cables`

use std::collections::HashMap;
use std::fmt::{self, Display};

use itertools::Itertools;
use linkloom_plan::{End, Network};
use serde::Serialize;

use super::cluster::Cluster;
use super::fpga::{Far, Link, Socket};
use super::{Verdict, counted};

/// For each port that the design gives a cable, that cable's number and its other end.
pub type Cabling = HashMap<End, (usize, End)>;

pub fn cabling(network: &Network) -> Cabling {
    let cables = network.cables.iter().enumerate();
    cables
        .flat_map(|(number, it)| [(it.a, (number, it.b)), (it.b, (number, it.a))])
        .collect()
}

#[derive(Serialize)]
pub struct Comparison {
    passed: bool,
    cables: usize,
    as_designed: usize,
    problems: Vec<Problem>,
    /// Pairs of plugs that should change places.
    swaps: Vec<[End; 2]>,
    missing_nodes: Vec<usize>,
    notes: Vec<String>,
}

/// A port that does not lead where it should.
#[derive(Serialize)]
pub struct Problem {
    node: String,
    port: usize,
    found: Option<End>,
    expected: Option<End>,
    pub message: String,
    #[serde(skip)]
    near: End,
}

/// The cluster, as it would be with these numbers.
pub struct Numbered<'a> {
    pub cluster: &'a Cluster,
    pub numbers: Vec<Option<usize>>,
}

impl<'a> Numbered<'a> {
    pub fn as_it_is(cluster: &'a Cluster) -> Self {
        let numbers: Vec<Option<usize>> = cluster.fpgas.iter().map(|fpga| fpga.number).collect();
        Self { cluster, numbers }
    }

    fn end(&self, (index, port): Socket) -> Option<End> {
        Some((self.numbers[index]?, port))
    }

    fn label(&self, index: usize) -> String {
        match self.numbers[index] {
            Some(number) if self.cluster.fpgas[index].number != Some(number) => number.to_string(),
            _ => self.cluster.label(index),
        }
    }

    /// The numbers of the design's cables that are plugged in as designed.
    pub fn working(&self, cabling: &Cabling) -> Vec<usize> {
        let working = |socket: Socket| {
            let &(cable, expected) = cabling.get(&self.end(socket)?)?;
            (self.end(self.cluster.link(socket).far_socket()?)? == expected).then_some(cable)
        };
        self.cluster
            .sockets()
            .into_iter()
            .filter_map(working)
            .sorted()
            .dedup()
            .collect()
    }

    pub fn problems(&self, network: &Network) -> Vec<Problem> {
        let cabling: Cabling = cabling(network);
        let sockets = self.cluster.sockets().into_iter();
        sockets
            .filter_map(|socket| self.problem(socket, network, &cabling))
            .collect()
    }

    fn problem(&self, socket: Socket, network: &Network, cabling: &Cabling) -> Option<Problem> {
        let (near, link): (End, &Link) = (self.end(socket)?, self.cluster.link(socket));
        let (cable, expected) = cabling.get(&near).copied().unzip();
        let found: Option<End> = link.far_socket().and_then(|far| self.end(far));
        let may_be_down: bool = cable.is_none_or(|cable| network.dead.contains(&cable));
        if (found.is_some() && found == expected) || (link.far == Far::Nowhere && may_be_down) {
            return None;
        }
        let why: &str = link
            .trouble(&self.cluster.fpgas[socket.0])
            .unwrap_or("it loses all mail");
        let is: String = match link.far {
            Far::Nowhere => format!("is down ({why})"),
            Far::Mute => format!("goes to something that does not answer ({why})"),
            Far::Foreign(hash) => format!("goes to a board of another design ({hash:08x})"),
            Far::Fpga(far, None) => {
                format!("goes to node {} but is not up ({why})", self.label(far))
            }
            Far::Fpga(far, Some(_)) => format!("goes to node {}", self.label(far)),
        };
        let should: String = match (found, expected) {
            (_, None) => ", expected no cable".to_owned(),
            (Some((node, port)), Some(wanted)) if node == wanted.0 => {
                format!(" port {port}, expected port {}", wanted.1)
            }
            (_, Some((node, _))) => format!(", expected node {node}"),
        };
        let (node, port) = (self.label(socket.0), socket.1);
        Some(Problem {
            message: format!("node {node} port {port} {is}{should}"),
            node,
            port,
            found,
            expected,
            near,
        })
    }
}

pub fn missing_nodes(cluster: &Cluster, network: &Network) -> Vec<usize> {
    (0..network.nodes)
        .filter(|&number| cluster.numbered(number).next().is_none())
        .collect()
}

pub fn not_found(missing: &[usize]) -> Option<String> {
    match missing {
        [] => None,
        [node] => Some(format!("node {node} was not found")),
        nodes => Some(format!(
            "nodes {} were not found",
            nodes.iter().format(", ")
        )),
    }
}

pub fn compare(cluster: &Cluster, network: &Network) -> Comparison {
    let numbered: Numbered = Numbered::as_it_is(cluster);
    let problems: Vec<Problem> = numbered.problems(network);
    let missing_nodes: Vec<usize> = missing_nodes(cluster, network);
    let mut notes: Vec<String> = cluster.misnumbering();
    let swaps: Vec<[End; 2]> = if notes.is_empty() {
        swaps(&problems)
    } else {
        Vec::new()
    };
    notes.extend(not_found(&missing_nodes));
    Comparison {
        passed: problems.is_empty() && notes.is_empty(),
        cables: network.cables.len(),
        as_designed: numbered.working(&cabling(network)).len(),
        problems,
        swaps,
        missing_nodes,
        notes,
    }
}

/// Where two cables have changed places, exchanging the plugs at either end mends both. The pair on
/// one node is the likelier slip.
fn swaps(problems: &[Problem]) -> Vec<[End; 2]> {
    let at: HashMap<End, &Problem> = problems.iter().map(|it| (it.near, it)).collect();
    let swap = |problem: &Problem| {
        let (near, found, expected) = (problem.near, problem.found?, problem.expected?);
        let other: End = at.get(&expected)?.found?;
        let pairs = [[near, other], [found, expected]].map(|[a, b]| [a.min(b), a.max(b)]);
        let likelier = pairs.into_iter().min_by_key(|&[a, b]| (a.0 != b.0, a));
        likelier.filter(|_| at.get(&found).is_some_and(|it| it.expected == Some(other)))
    };
    problems.iter().filter_map(swap).sorted().dedup().collect()
}

impl Verdict for Comparison {
    fn complaint(&self) -> Option<String> {
        (!self.passed).then(|| "the cluster is not cabled as designed".to_owned())
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "{} of {} as designed",
            self.as_designed,
            counted(self.cables, "cable")
        )?;
        for line in self
            .problems
            .iter()
            .map(|it| &it.message)
            .chain(&self.notes)
        {
            writeln!(f, "  {line}")?;
        }
        for [(a, a_port), (b, b_port)] in &self.swaps {
            writeln!(
                f,
                "swap the plugs in node {a} port {a_port} and node {b} port {b_port}"
            )?;
        }
        Ok(())
    }
}

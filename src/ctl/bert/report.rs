//! What `linkloom ctl bert` found.

use std::fmt::{self, Display};

use itertools::Itertools;
use linkloom_sim::ber::confidence::{Target, upper_bound};
use serde::Serialize;

use super::Direction;
use super::measure::Tally;
use crate::ctl::cluster::Cluster;
use crate::ctl::fpga::Socket;
use crate::ctl::{Verdict, counted, table};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    Unproven,
    Unlocked,
    Down,
    Unreachable,
    Unswept,
}

impl Outcome {
    fn describe(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "FAILED",
            Self::Unproven => "UNPROVEN",
            Self::Unlocked => "FAILED: no steady lock",
            Self::Down => "FAILED: the link is down, refused, or too noisy for mail",
            Self::Unreachable => "FAILED: the receiver was reset, or stopped answering",
            Self::Unswept => "not swept: it is the only way back from its sender",
        }
    }
}

/// One direction of a cable, at one setting.
#[derive(Serialize)]
pub struct Row {
    /// The receiver, and the sender if it is known.
    node: String,
    port: usize,
    from_node: Option<String>,
    from_port: Option<usize>,
    preemphasis: Option<u32>,
    bits: u64,
    errors: u64,
    code_errors: u64,
    lock_losses: u64,
    ber: f64,
    ber_bound: f64,
    result: Outcome,
    #[serde(skip)]
    order: (Option<usize>, Socket),
}

impl Row {
    fn empty(cluster: &Cluster, receiver: Socket, result: Outcome) -> Self {
        let sender: Option<Socket> = cluster.link(receiver).far_socket();
        let (from_node, from_port) = sender
            .map(|(index, port)| (cluster.label(index), port))
            .unzip();
        Self {
            node: cluster.label(receiver.0),
            port: receiver.1,
            from_node,
            from_port,
            preemphasis: None,
            bits: 0,
            errors: 0,
            code_errors: 0,
            lock_losses: 0,
            ber: 0.0,
            ber_bound: 1.0,
            result,
            order: (cluster.fpgas[receiver.0].number, receiver),
        }
    }

    pub fn down(cluster: &Cluster, receiver: Socket) -> Self {
        Self::empty(cluster, receiver, Outcome::Down)
    }

    pub(super) fn unswept(cluster: &Cluster, direction: Direction) -> Self {
        Self::empty(cluster, direction.receiver, Outcome::Unswept)
    }

    pub(super) fn measured(
        cluster: &Cluster,
        direction: Direction,
        preemphasis: Option<u32>,
        tally: &Tally,
        target: &Target,
    ) -> Self {
        Self {
            preemphasis,
            bits: tally.bits,
            errors: tally.errors,
            code_errors: tally.code_errors,
            lock_losses: tally.lock_losses,
            ber: tally.errors as f64 / tally.bits.max(1) as f64,
            ber_bound: upper_bound(tally.faults(), tally.bits, target.confidence),
            ..Self::empty(cluster, direction.receiver, tally.outcome(target))
        }
    }
}

#[derive(Serialize)]
pub struct Findings {
    passed: bool,
    interrupted: bool,
    target_ber: f64,
    confidence: f64,
    /// Ports that are down and not known to have a cable, or that were not chosen.
    untested: usize,
    /// The receivers that passed at no setting.
    failures: Vec<String>,
    /// For each setting of a sweep, the links that passed at it.
    settings: Vec<Setting>,
    links: Vec<Row>,
}

#[derive(Serialize)]
struct Setting {
    preemphasis: u32,
    passed: usize,
    links: usize,
}

impl Findings {
    pub fn new(target: Target, mut links: Vec<Row>, untested: usize, interrupted: bool) -> Self {
        links.sort_by_key(|row| row.order);
        let is_fine = |row: &Row| matches!(row.result, Outcome::Passed | Outcome::Unswept);
        let failure = |rows: &[Row]| {
            let Row { node, port, .. } = &rows[0];
            (!rows.iter().any(is_fine)).then(|| format!("node {node} port {port}"))
        };
        let failures: Vec<String> = links
            .chunk_by(|a, b| a.order == b.order)
            .filter_map(failure)
            .collect();
        let setting = |preemphasis: u32| {
            let rows = || {
                links
                    .iter()
                    .filter(|row| row.preemphasis == Some(preemphasis))
            };
            Setting {
                preemphasis,
                passed: rows().filter(|row| is_fine(row)).count(),
                links: rows().count(),
            }
        };
        let steps = links
            .iter()
            .filter_map(|row| row.preemphasis)
            .sorted()
            .dedup();
        Self {
            passed: failures.is_empty() && !interrupted && !links.is_empty(),
            interrupted,
            target_ber: target.ber,
            confidence: target.confidence,
            untested,
            failures,
            settings: steps.map(setting).collect(),
            links,
        }
    }
}

impl Verdict for Findings {
    fn complaint(&self) -> Option<String> {
        (!self.passed).then(|| match self.failures.len() {
            _ if self.interrupted => "interrupted; the links are as they were".to_owned(),
            0 => "no link is up, so none was tested".to_owned(),
            _ => format!(
                "not shown to be below {:e}: {}",
                self.target_ber,
                self.failures.join(", ")
            ),
        })
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_sweep: bool = !self.settings.is_empty();
        let setting = |cell: String| if is_sweep { cell + "\t" } else { String::new() };
        let row = |row: &Row| {
            let Row {
                node,
                port,
                bits,
                errors,
                code_errors,
                lock_losses,
                ber,
                ber_bound,
                ..
            } = row;
            let sender = row.from_node.as_ref().zip(row.from_port);
            let from: String =
                sender.map_or("-".to_owned(), |(node, port)| format!("{node}:{port}"));
            let step: String = setting(row.preemphasis.map_or("-".to_owned(), |it| it.to_string()));
            format!(
                "{node}\t{port}\t{from}\t{step}{:.2e}\t{errors}\t{code_errors}\t{lock_losses}\t{ber:.1e}\t{ber_bound:.1e}\t{}",
                *bits as f64,
                row.result.describe()
            )
        };
        let header: String = format!(
            "node\tport\tfrom\t{}bits\terrors\tcode errors\tlock losses\tratio\tbelow\tresult",
            setting("pre-emphasis".to_owned())
        );
        let percent: f32 = (self.confidence * 100.0) as f32;
        writeln!(
            f,
            "target: a ratio below {:e}, with {percent}% confidence\n",
            self.target_ber
        )?;
        table(f, [header].into_iter().chain(self.links.iter().map(row)))?;
        writeln!(f)?;
        if self.untested > 0 {
            writeln!(f, "not tested: {}", counted(self.untested, "other port"))?;
        }
        for Setting {
            preemphasis,
            passed,
            links,
        } in &self.settings
        {
            writeln!(
                f,
                "pre-emphasis {preemphasis}: {passed} of {} passed",
                counted(*links, "link")
            )?;
        }
        Ok(())
    }
}

//! `linkloom ctl status`

use std::fmt::{self, Display};

use anyhow::Result;
use linkloom_plan::{Core, Design};
use linkloom_registers::{link, node};
use serde::Serialize;

use super::cables::{missing_nodes, not_found};
use super::cluster::Cluster;
use super::fpga::{Far, Fpga};
use super::{counted, table};

#[derive(Serialize)]
pub struct Status {
    core: &'static str,
    design_hash: String,
    nodes: Vec<NodeRow>,
    links: Vec<LinkRow>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct NodeRow {
    node: String,
    number: Option<usize>,
    path: Vec<u8>,
    routes: &'static str,
    frames_sent: u64,
    frames_received: u64,
    losses: u64,
    drops: u64,
    bad_mail: u64,
}

#[derive(Serialize)]
struct LinkRow {
    node: String,
    port: usize,
    state: &'static str,
    why: Option<&'static str>,
    peer_node: Option<String>,
    peer_port: Option<usize>,
    peer_design_hash: Option<String>,
    inverted: bool,
    preemphasis: Option<u32>,
    code_errors: u64,
    restarts: u64,
    replays: u64,
    words_sent: u64,
    words_received: u64,
}

pub fn run(cluster: &mut Cluster, design: Option<&Design>) -> Result<Status> {
    let (mut nodes, mut links) = (Vec::new(), Vec::new());
    for index in cluster.in_order() {
        nodes.push(node_row(cluster, index)?);
        links.extend(link_rows(cluster, index)?);
    }
    Ok(Status {
        core: cluster.fpgas[0].core(),
        design_hash: format!("{:08x}", cluster.hash),
        nodes,
        links,
        notes: notes(cluster, design),
    })
}

fn node_row(cluster: &mut Cluster, index: usize) -> Result<NodeRow> {
    let counters = [
        node::FRAMES_SENT,
        node::FRAMES_RECEIVED,
        node::LOSSES,
        node::DROPS,
        node::BAD_MAIL,
    ];
    let [frames_sent, frames_received, losses, drops, bad_mail] =
        cluster.counters(index, counters, [0])?[0];
    let fpga: &Fpga = &cluster.fpgas[index];
    Ok(NodeRow {
        node: cluster.label(index),
        number: fpga.number,
        path: fpga.path.clone(),
        routes: match fpga {
            _ if !fpga.is_node() => "none",
            Fpga {
                is_rerouting: true, ..
            } => "changing",
            Fpga {
                is_rewritten: true, ..
            } => "loaded",
            _ => "built in",
        },
        frames_sent,
        frames_received,
        losses,
        drops,
        bad_mail,
    })
}

fn link_rows(cluster: &mut Cluster, index: usize) -> Result<Vec<LinkRow>> {
    let counters = [
        link::CODE_ERRORS,
        link::RESTARTS,
        link::REPLAYS,
        link::WORDS_SENT,
        link::WORDS_RECEIVED,
    ];
    let counts: Vec<[u64; 5]> =
        cluster.counters(index, counters, 0..cluster.fpgas[index].links.len())?;
    let row = |(port, counts): (usize, [u64; 5])| {
        let [code_errors, restarts, replays, words_sent, words_received] = counts;
        let link = cluster.link((index, port));
        let (peer_node, peer_port) = match (link.far, link.peer()) {
            (Far::Fpga(far, port), _) => (Some(cluster.label(far)), port),
            (_, peer) => peer.map(|(node, port)| (node.to_string(), port)).unzip(),
        };
        LinkRow {
            node: cluster.label(index),
            port,
            state: if link.carries_mail() {
                link.state()
            } else {
                "down"
            },
            why: link.trouble(&cluster.fpgas[index]),
            peer_node,
            peer_port,
            peer_design_hash: match link.far {
                Far::Foreign(hash) => Some(format!("{hash:08x}")),
                _ => None,
            },
            inverted: link.is(link::IS_INVERTED),
            preemphasis: (link::IS_TUNED.get(link.control) == 1)
                .then(|| link::PREEMPHASIS.get(link.control)),
            code_errors,
            restarts,
            replays,
            words_sent,
            words_received,
        }
    };
    Ok(counts.into_iter().enumerate().map(row).collect())
}

fn notes(cluster: &Cluster, design: Option<&Design>) -> Vec<String> {
    let mut notes: Vec<String> = cluster.misnumbering();
    if let Some(Core::Node { network, .. }) = design.map(|design| &design.core) {
        notes.extend(not_found(&missing_nodes(cluster, network)));
    }
    let any = |test: fn(&Fpga) -> bool| cluster.fpgas.iter().any(test);
    if any(|fpga| fpga.is_rerouting) {
        notes.push("a change of routes is unfinished; `routes` finishes it".to_owned());
    } else if any(|fpga| fpga.is_rewritten) && any(|fpga| !fpga.is_rewritten) {
        notes.push(
            "built-in and loaded routes are mixed, which can deadlock; run `routes`".to_owned(),
        );
    }
    if any(|fpga| fpga.links.iter().any(|it| link::TEST.get(it.control) == 1)) {
        notes.push("links have been left testing; any run of `bert` ends that".to_owned());
    }
    for socket in cluster.sockets() {
        if cluster.link(socket).far == Far::Mute {
            let (node, port) = (cluster.label(socket.0), socket.1);
            notes.push(format!("nothing answers beyond node {node} port {port}"));
        }
    }
    notes
}

impl Display for LinkRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            node,
            port,
            state,
            code_errors,
            restarts,
            replays,
            words_sent,
            words_received,
            ..
        } = self;
        let peer: String = match (&self.peer_node, self.peer_port, &self.peer_design_hash) {
            (.., Some(hash)) => format!("design {hash}"),
            (Some(node), Some(port), _) => format!("{node}:{port}"),
            (node, ..) => node.as_deref().unwrap_or("-").to_owned(),
        };
        let remarks = [
            self.why.map(str::to_owned),
            self.inverted.then(|| "wires swapped".to_owned()),
            self.preemphasis.map(|step| format!("pre-emphasis {step}")),
        ];
        let remarks: String = remarks
            .into_iter()
            .flatten()
            .collect::<Vec<String>>()
            .join(", ");
        write!(
            f,
            "{node}\t{port}\t{state}\t{peer}\t{code_errors}\t{restarts}\t{replays}\t{words_sent}\t{words_received}\t{remarks}"
        )
    }
}

impl Display for NodeRow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            node,
            routes,
            frames_sent,
            frames_received,
            losses,
            drops,
            bad_mail,
            ..
        } = self;
        write!(
            f,
            "{node}\t{routes}\t{frames_sent}\t{frames_received}\t{losses}\t{drops}\t{bad_mail}"
        )
    }
}

impl Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const LINKS: &str =
            "node\tport\tstate\tpeer\tcode errors\trestarts\treplays\twords out\twords in\t";
        const NODES: &str = "node\troutes\tframes out\tframes in\tlosses\tdrops\tbad mail";
        writeln!(
            f,
            "{} with the `{}` core of design {}; {} of {} up\n",
            counted(self.nodes.len(), "FPGA"),
            self.core,
            self.design_hash,
            self.links.iter().filter(|link| link.why.is_none()).count(),
            counted(self.links.len(), "link"),
        )?;
        table(
            f,
            [LINKS.to_owned()]
                .into_iter()
                .chain(self.links.iter().map(LinkRow::to_string)),
        )?;
        writeln!(f)?;
        table(
            f,
            [NODES.to_owned()]
                .into_iter()
                .chain(self.nodes.iter().map(NodeRow::to_string)),
        )?;
        writeln!(f)?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "note: {note}"))
    }
}

//! Reads a cluster, and checks routes in a way that shares no code with the planner.

use std::collections::{HashMap, HashSet};
use std::io;

use linkloom_plan::{Core, Design, End, Network, NodeSettings, Problems, Routes, Source};

/// `body` starts on line 3.
pub fn read(body: &str) -> Result<(NodeSettings, Network), Problems> {
    let text = format!("name = \"net\"\ncore = \"node\"\n{body}");
    let open = |_: &str| Err(io::ErrorKind::NotFound.into());
    match Design::read(&Source::new("net.toml", &text), &[], &open)?.core {
        Core::Node { node, network, .. } => Ok((node, *network)),
        _ => panic!("not a node"),
    }
}

#[track_caller]
pub fn cluster(body: &str) -> (NodeSettings, Network) {
    read(body).unwrap_or_else(|problems| panic!("{problems}"))
}

#[track_caller]
pub fn standard(topology: &str, size: &str, more: &str) -> (NodeSettings, Network) {
    cluster(&format!(
        "router.ports = 32\nnetwork.topology = '{topology}'\nnetwork.size = {size}\n{more}"
    ))
}

/// The far end of every working port.
fn plugs(network: &Network, dead: &[usize]) -> HashMap<End, End> {
    let mut plugs = HashMap::new();
    for (number, cable) in network.cables.iter().enumerate() {
        if !dead.contains(&number) {
            assert!(plugs.insert(cable.a, cable.b).is_none(), "{cable:?}");
            assert!(plugs.insert(cable.b, cable.a).is_none(), "{cable:?}");
        }
    }
    plugs
}

/// Between hosts, by Floyd and Warshall. `None` where there is no path.
pub fn distances(network: &Network, dead: &[usize]) -> Vec<Vec<Option<usize>>> {
    let nodes = network.nodes;
    let mut far = vec![vec![nodes; nodes]; nodes];
    (0..nodes).for_each(|node| far[node][node] = 0);
    for (a, b) in plugs(network, dead) {
        far[a.0][b.0] = 1;
    }
    for via in 0..nodes {
        for (a, b) in (0..nodes * nodes).map(|pair| (pair / nodes, pair % nodes)) {
            far[a][b] = far[a][b].min(far[a][via] + far[via][b]);
        }
    }
    let row = |row: &Vec<usize>| {
        row[..network.hosts]
            .iter()
            .map(|&d| (d < nodes).then_some(d))
            .collect()
    };
    far[..network.hosts].iter().map(row).collect()
}

pub struct Walked {
    /// From each host to each host.
    pub hops: Vec<Vec<Option<usize>>>,
    /// How many routes leave by each port.
    pub flows: HashMap<End, usize>,
}

/// Follows every packet, and panics if one is lost, turns back, or could be part of a deadlock.
pub fn walk(network: &Network, routes: &Routes, dead: &[usize], vcs: usize) -> Walked {
    let plugs = plugs(network, dead);
    let mut flows = HashMap::new();
    let mut waits = HashSet::new();
    let mut send = |source: usize, destination: usize| {
        let (mut at, mut held, mut hops) = ((source, usize::MAX), None, 0);
        while let Some(hop) = routes.hop(at.0, destination) {
            assert!(hop.vc < vcs && hop.port != at.1 && hops < network.nodes);
            let exit = (at.0, hop.port);
            *flows.entry(exit).or_default() += 1;
            waits.extend(held.map(|held| (held, (exit, hop.vc))));
            (at, held, hops) = (plugs[&exit], Some((exit, hop.vc)), hops + 1);
        }
        assert_eq!(at.0, destination, "from {source}");
        Some(hops)
    };
    let hosts = 0..network.hosts;
    let hops = (hosts
        .clone()
        .map(|from| hosts.clone().map(|to| send(from, to)).collect()))
    .collect();
    // A channel that waits for nothing drains, and frees those that wait for it.
    while !waits.is_empty() {
        let blocked: HashSet<_> = waits.iter().map(|&(held, _)| held).collect();
        let before = waits.len();
        waits.retain(|(_, wanted)| blocked.contains(wanted));
        assert!(waits.len() < before, "deadlock among {waits:?}");
    }
    Walked { hops, flows }
}

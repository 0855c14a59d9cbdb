//! The keys that describe the network, and its routing once they are sound.

use super::cable_list::{find_cable, read_cables};
use super::size::{Family, TOPOLOGIES, size};
use super::{
    Cable, MAX_ADAPTIVE_LINKS, MAX_ADAPTIVE_NODES, MAX_LINKS, MAX_NODES, MAX_VCS, Network, Routes,
    Topology, prove,
};
use crate::expect::{Checked, Refusal, whole, word};
use crate::reader::Reader;

/// The routed network of nodes with `links` links, and the virtual channels to build: `vcs`, if
/// given. `None` once a problem has been reported.
pub(crate) fn read_network(
    reader: &mut Reader,
    links: usize,
    vcs: Option<usize>,
    is_adaptive: bool,
) -> Option<(Network, usize)> {
    let network: Option<Network> = read_cabling(reader);
    let dead: Option<Vec<usize>> = reader.get_each("network.dead", |value| match &network {
        Some(network) => find_cable(value, &network.cables),
        None => Ok(0),
    });
    let mut network: Network = network?;
    check_links(reader, &network, links)?;
    network.is_adaptive = is_adaptive;
    if is_adaptive && (network.nodes > MAX_ADAPTIVE_NODES || links > MAX_ADAPTIVE_LINKS) {
        let reason: String = format!(
            "is \"adaptive\", which allows {MAX_ADAPTIVE_NODES} nodes of {MAX_ADAPTIVE_LINKS} links, not {} of {links}",
            network.nodes
        );
        let mend: &str = "write \"ordered\", or make the network or `router.ports` smaller";
        return reader.accept("network.routing", Err(Refusal::new(reason, mend)));
    }

    // Dead cables do not change what is built, so that their routes fit the boards in service.
    let mend: &str =
        "add cables that join them to the rest, and number the nodes from 0 with no gaps";
    let wanted: Checked<usize> = (network.fewest_vcs())
        .map_err(|cut_off| Refusal::new(format!("leaves the network in pieces: {cut_off}"), mend));
    network.vcs_wanted = reader.accept("network.cables", wanted)?;
    let vcs: usize = vcs.unwrap_or(network.vcs_wanted.min(MAX_VCS));

    network.dead = dead.unwrap_or_default();
    network.dead.sort_unstable();
    network.dead.dedup();
    let mend: &str = "replace one of the dead cables that lead there, and take it off this list";
    let routes: Checked<Routes> = (network.reroute(&[], vcs))
        .map_err(|cut_off| Refusal::new(format!("splits the network: {cut_off}"), mend));
    network.routes = reader.accept("network.dead", routes)?;

    let mend: &str = "this is a fault in linkloom: please report it, with this file";
    let proof: Checked<()> = (prove(&network, &network.routes))
        .map_err(|flaw| Refusal::new(format!("failed its proof: {flaw}"), mend));
    reader.accept("network.topology", proof)?;
    Some((network, vcs))
}

fn read_cabling(reader: &mut Reader) -> Option<Network> {
    const KEYS: [&str; 4] = [
        "network.topology",
        "network.size",
        "network.cables",
        "network.hosts",
    ];
    let family: Option<Option<Family>> = reader.get("network.topology", word(&TOPOLOGIES));
    let size: Option<Vec<usize>> = reader.get("network.size", size);
    let cables: Option<Vec<Cable>> = read_cables(reader);
    let hosts: Option<usize> = reader.get("network.hosts", whole(2..=MAX_NODES));
    if KEYS.iter().any(|key| reader.was_refused(key)) {
        return None;
    }
    let Some(family) = family.unwrap_or(cables.is_none().then_some(Family::TORUS)) else {
        return custom(reader, cables, size, hosts);
    };
    for (key, given) in [
        ("network.cables", cables.is_some()),
        ("network.hosts", hosts.is_some()),
    ] {
        let mend: &str = "remove it, or write `topology = \"custom\"`";
        reader.refuse_if(given, key, "is only for a custom network", mend);
    }
    let size: &[usize] = size.as_deref().unwrap_or(family.default_size);
    reader.accept("network.size", (family.lay_out)(size))
}

fn custom(
    reader: &mut Reader,
    cables: Option<Vec<Cable>>,
    size: Option<Vec<usize>>,
    hosts: Option<usize>,
) -> Option<Network> {
    let cables: Vec<Cable> = cables.unwrap_or_default();
    let highest: Checked<usize> = cables
        .iter()
        .map(|cable| cable.a.0.max(cable.b.0))
        .max()
        .ok_or_else(|| {
            let mend: &str = "add a line such as `cables = [[0, 1], [1, 2]]` to `[network]`";
            Refusal::new("must list the cables of a custom network", mend)
        });
    let nodes: usize = reader.accept("network.cables", highest)? + 1;
    let reason: String = format!("disagrees with `network.cables`, which joins {nodes} nodes");
    let mend: &str = "remove it, or add the missing cables";
    reader.refuse_if(
        size.is_some_and(|size| size != [nodes]),
        "network.size",
        &reason,
        mend,
    );
    let hosts: usize = hosts.unwrap_or(nodes);
    reader.refuse_if(hosts > nodes, "network.hosts", &reason, mend);
    (hosts <= nodes).then(|| Network {
        hosts,
        ..Network::cabled(Topology::Custom, nodes, cables)
    })
}

fn check_links(reader: &mut Reader, network: &Network, links: usize) -> Option<()> {
    let needed: usize = network.links_needed();
    let key: &'static str = match network.topology {
        Topology::Custom => "network.cables",
        _ => "network.size",
    };
    let mut ends = network.cables.iter().flat_map(|cable| [cable.a, cable.b]);
    let (node, _): (usize, usize) = ends.find(|&(_, port)| port + 1 == needed)?;
    let (limit, mend): (String, String) = if needed > MAX_LINKS {
        let mend: String = "choose a network with fewer cables a node".into();
        (format!("a node has at most {MAX_LINKS}"), mend)
    } else if needed > links && !reader.was_refused("router.ports") {
        let mend: String = format!("write `ports = {needed}` in `[router]`");
        (format!("`router.ports` is {links}"), mend)
    } else {
        return Some(());
    };
    let reason: String = format!("needs {needed} links at node {node}, and {limit}");
    reader.accept(key, Err(Refusal::new(reason, mend)))
}

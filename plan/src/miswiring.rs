//! The keys of `[sim]` that put a cluster together otherwise than designed.

use crate::expect::{Checked, Refusal, as_whole, number, whole};
use crate::network::{Cable, End, Network};
use crate::raw::Value;
use crate::reader::Reader;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Miswiring {
    /// Pairs of ports whose plugs have changed places, one pair after another.
    pub swaps: Vec<[End; 2]>,
    /// What the first nodes have on `node_id`. The others have their own numbers.
    pub node_ids: Vec<usize>,
    /// For each pre-emphasis from 0, the error ratio of a line whose sender is tuned to it.
    pub tuned_ber: Vec<f64>,
}

impl Miswiring {
    /// `network` is `None` if it was itself refused.
    pub(crate) fn read(reader: &mut Reader, links: usize, network: Option<&Network>) -> Self {
        let nodes: usize = network.map_or(usize::MAX, |network| network.nodes);
        let swaps = reader.get_each("sim.swap_plugs", |value| swap(value, nodes, links));
        let node_ids: Vec<usize> =
            (reader.get_each("sim.node_ids", whole(0..=nodes - 1))).unwrap_or_default();
        reader.refuse_if(
            node_ids.len() > nodes,
            "sim.node_ids",
            "has more entries than there are nodes",
            "list at most one for each node, from node 0",
        );
        Self {
            swaps: swaps.unwrap_or_default(),
            node_ids,
            tuned_ber: (reader.get_each("sim.tuned_ber", number(0.0..=0.5))).unwrap_or_default(),
        }
    }

    /// The design's cables, as they are plugged in.
    pub fn cables(&self, network: &Network) -> Vec<Cable> {
        let moved = |end: End| {
            self.swaps.iter().fold(end, |end, &[one, other]| match end {
                _ if end == one => other,
                _ if end == other => one,
                _ => end,
            })
        };
        let plugged = |cable: &Cable| Cable {
            a: moved(cable.a),
            b: moved(cable.b),
        };
        network.cables.iter().map(plugged).collect()
    }

    pub fn node_id(&self, node: usize) -> usize {
        self.node_ids.get(node).copied().unwrap_or(node)
    }
}

fn swap(value: &Value, nodes: usize, links: usize) -> Checked<[End; 2]> {
    fn pair(value: &Value) -> Option<[&Value; 2]> {
        match value {
            Value::List(items) if items.len() == 2 => Some([&items[0], &items[1]]),
            _ => None,
        }
    }
    let end = |value: &Value| -> Option<End> {
        let [node, port] = pair(value)?;
        Some((as_whole(node)?, as_whole(port)?))
    };
    let Some([Some(one), Some(other)]) = pair(value).map(|ends| ends.map(end)) else {
        return Err(Refusal::new(
            "has an entry that is not two ports",
            "write a list of pairs, such as [[[0, 1], [0, 2]]] for ports 1 and 2 of node 0",
        ));
    };
    match [one, other]
        .iter()
        .find(|end| end.0 >= nodes || end.1 >= links)
    {
        None => Ok([one, other]),
        Some((node, port)) => Err(Refusal::new(
            format!("names port {port} of node {node}, which does not exist"),
            format!("the design has {nodes} nodes of {links} ports, both counted from 0"),
        )),
    }
}

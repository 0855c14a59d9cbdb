//! The files that tell how to cable a cluster.

use linkloom_plan::{Cable, Network};

use crate::drawing::{CableStyle, draw};
use crate::output::OutputFile;

pub fn cabling_files(name: &str, network: &Network) -> [OutputFile; 2] {
    let caption: String = format!("{name}: {}", network.topology);
    [
        OutputFile {
            path: "cables.csv".into(),
            text: cable_list(network),
        },
        OutputFile {
            path: "topology.svg".into(),
            text: draw(network, &caption, |_| CableStyle::default()),
        },
    ]
}

fn cable_list(network: &Network) -> String {
    let rows = (network.cables.iter().enumerate()).map(|(number, Cable { a, b })| {
        let is_dead: bool = network.dead.contains(&number);
        format!("{number},{},{},{},{},{is_dead}\n", a.0, a.1, b.0, b.1)
    });
    "cable,a_node,a_port,b_node,b_port,dead\n".to_owned() + &rows.collect::<String>()
}

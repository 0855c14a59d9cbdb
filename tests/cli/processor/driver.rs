//! The generated C driver, as the processors of a simulated ring. `tests/c/driver_test.c` has the
//! checks, and asks this for each bus access.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use linkloom::circuit::build_rtl;
use linkloom_plan::{Core, Design, Source};
use linkloom_sim::line::{Line, LineSettings, Symbols};
use linkloom_sim::symbol_port::SymbolPins;
use linkloom_sim::verilator::{BuildOptions, Library, Model};
use linkloom_tools::run;

use super::{RING, cc, generated, test_file};

/// One way of a cable, between a node and port at each end.
struct Wire {
    from: (usize, usize),
    to: (usize, usize),
    line: Line,
    is_cut: bool,
}

pub struct Ring {
    library: Library,
    ports: [SymbolPins; 2],
    pub nodes: Vec<Model>,
    wires: Vec<Wire>,
}

impl Ring {
    pub fn new(text: &str) -> Self {
        let design =
            Design::read(&Source::new("net.toml", text), &[], &|_| unreachable!()).unwrap();
        let Core::Node { network, .. } = &design.core else {
            panic!("not a node")
        };
        let library =
            Library::build(&build_rtl(&design).unwrap(), BuildOptions::default()).unwrap();
        let ways = network
            .cables
            .iter()
            .flat_map(|it| [(it.a, it.b), (it.b, it.a)]);
        let mut ring = Self {
            ports: ["phy0", "phy1"].map(|it| SymbolPins::find(&library, it).unwrap()),
            nodes: (0..network.nodes).map(|_| library.instantiate()).collect(),
            wires: (ways.map(|(from, to)| Wire {
                from,
                to,
                line: Line::new(&LineSettings::default()),
                is_cut: false,
            }))
            .collect(),
            library,
        };
        for node in 0..network.nodes {
            ring.set(node, "node_id", node as u32);
            ring.nodes[node].reset();
            for name in [
                "s_axi_aresetn",
                "s_axi_bready",
                "s_axi_rready",
                "s_axi_wstrb",
                "m_axis_tready",
                "uart_rx",
            ] {
                ring.set(node, name, u32::MAX);
            }
        }
        ring
    }

    fn set(&mut self, node: usize, name: &str, value: u32) {
        self.nodes[node].set(self.library.pin(name).unwrap(), value);
    }

    pub fn get(&self, node: usize, name: &str) -> u32 {
        self.nodes[node].get(self.library.pin(name).unwrap()) as u32
    }

    pub fn step(&mut self) {
        for Wire {
            from,
            to,
            line,
            is_cut,
        } in &mut self.wires
        {
            let sent = self.ports[from.1].sent(&self.nodes[from.0], 0);
            line.send(if *is_cut {
                Symbols { data: 0, k: 0 }
            } else {
                sent
            });
            self.ports[to.1].receive_from(&mut self.nodes[to.0], std::slice::from_mut(line));
        }
        for node in &mut self.nodes {
            node.settle();
            node.rise();
        }
    }

    /// With no `value` it is a read.
    pub fn access(&mut self, node: usize, address: u32, value: Option<u32>) -> u32 {
        let (valids, answer): (&[&str], _) = match value {
            Some(_) => (&["s_axi_awvalid", "s_axi_wvalid"], "s_axi_bvalid"),
            None => (&["s_axi_arvalid"], "s_axi_rvalid"),
        };
        self.set(node, "s_axi_awaddr", address);
        self.set(node, "s_axi_araddr", address);
        self.set(node, "s_axi_wdata", value.unwrap_or(0));
        valids.iter().for_each(|name| self.set(node, name, 1));
        let is_answered = |_| {
            self.step();
            self.get(node, answer) == 1
        };
        assert!((0..5000).any(is_answered));
        valids.iter().for_each(|name| self.set(node, name, 0));
        assert_eq!(
            self.get(node, "s_axi_rresp"),
            0,
            "a bus error at {address:#x}"
        );
        let data = self.get(node, "s_axi_rdata");
        self.step();
        data
    }

    fn obey(&mut self, order: &str) -> u32 {
        let [verb, node, first, second] = order.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{order}")
        };
        let (node, first): (usize, u32) = (node.parse().unwrap(), first.parse().unwrap());
        match verb {
            "read" => return self.access(node, first, None),
            "write" => return self.access(node, first, second.parse().ok()),
            "irq" => return self.get(node, "irq"),
            "lights" => return self.get(node, "traffic_ok") + 2 * self.get(node, "traffic_error"),
            "reset" => self.nodes[node].reset(),
            "run" => (0..first).for_each(|_| self.step()),
            "cut" => (self.wires.iter_mut())
                .filter(|wire| [wire.from, wire.to].contains(&(node, first as usize)))
                .for_each(|wire| wire.is_cut = true),
            _ => panic!("{order}"),
        }
        0
    }
}

#[test]
fn the_driver_runs_a_cluster() {
    let sandbox = generated(RING);
    run(cc(&sandbox)
        .args(["-std=c99", "-o", "driver_test"])
        .arg(test_file("c/driver_test.c")))
    .unwrap();
    let mut ring = Ring::new(RING);
    let mut program = Command::new(sandbox.path("driver_test"));
    let mut program = program
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = program.stdin.take().unwrap();
    let mut orders = 0;
    for order in BufReader::new(program.stdout.take().unwrap()).lines() {
        answers
            .write_all(format!("{}\n", ring.obey(&order.unwrap())).as_bytes())
            .unwrap();
        orders += 1;
        assert!(orders < 200_000, "the program is stuck");
    }
    assert!(program.wait().unwrap().success() && orders > 1000);
}

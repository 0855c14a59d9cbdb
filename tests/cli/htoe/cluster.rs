//! Remote memory on a cluster node's links, and its registers.

use std::collections::VecDeque;

use linkloom_plan::htoe::Workload;
use linkloom_registers::Register;
use linkloom_registers::memory::{counts, export, peer, window};
use linkloom_sim::htoe::host::{Bus, Host};
use linkloom_sim::htoe::packet::{Packet, Status};
use linkloom_sim::htoe::requester::Requester;
use linkloom_sim::verilator::{Library, Model, Pin};

use super::rig::{design, library};

const CABLE_CYCLES: usize = 20;

/// The two nodes of `shared-memory.toml`, with their symbol ports wired together.
struct Pair {
    library: Library,
    nodes: Vec<(Model, Bus, Host)>,
    symbols: [Pin; 4],
    cable: VecDeque<[(u128, u128); 2]>,
    cycle: u64,
}

impl Pair {
    fn new(settings: &str) -> Self {
        let library = library("shared-memory.toml", settings);
        let node = |number: u64| {
            let mut model = library.instantiate();
            model.set(library.pin("node_id").unwrap(), number);
            model.reset();
            (model, Bus::new(&library).unwrap(), Host::new(number))
        };
        let pin = |name| library.pin(&format!("phy0_{name}")).unwrap();
        let mut pair = Pair {
            nodes: (0..2).map(node).collect(),
            symbols: ["tx_data", "tx_k", "rx_data", "rx_k"].map(pin),
            cable: [[(0, 0); 2]; CABLE_CYCLES].into(),
            cycle: 0,
            library,
        };
        pair.until(|pair| (0..2).all(|node| pair.get(node, "peer_up") == 0b11));
        pair
    }

    fn get(&self, node: usize, port: &str) -> u32 {
        self.nodes[node].0.get(self.library.pin(port).unwrap()) as u32
    }

    fn set(&mut self, node: usize, ports: &[(&str, u32)]) {
        for &(port, value) in ports {
            self.nodes[node]
                .0
                .set(self.library.pin(port).unwrap(), value);
        }
    }

    fn step(&mut self) {
        let [tx_data, tx_k, rx_data, rx_k] = self.symbols;
        let sent = |node: usize| {
            (
                self.nodes[node].0.get(tx_data),
                self.nodes[node].0.get(tx_k),
            )
        };
        self.cable.push_back([sent(1), sent(0)]);
        for ((model, bus, host), (data, k)) in
            self.nodes.iter_mut().zip(self.cable.pop_front().unwrap())
        {
            model.set(rx_data, data);
            model.set(rx_k, k);
            bus.drive(model, host, self.cycle);
            model.settle();
            model.rise();
        }
        self.cycle += 1;
    }

    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = self.cycle + 200_000;
        while !is_done(self) {
            assert!(self.cycle < deadline);
            self.step();
        }
    }

    fn ask(&mut self, node: usize, request: Packet) -> Packet {
        self.nodes[node].2.outgoing.push_back(request);
        self.until(|pair| !pair.nodes[node].2.answers.is_empty());
        self.nodes[node].2.answers.pop_front().unwrap().1
    }

    /// Offers a transfer on each of these AXI4-Lite channels, and waits for the response.
    fn access(&mut self, node: usize, channels: &[&str], answer: &str) -> u32 {
        let port = |channel: &str, signal: &str| format!("s_axi_{channel}{signal}");
        channels
            .iter()
            .for_each(|it| self.set(node, &[(&port(it, "valid"), 1)]));
        let deadline = self.cycle + 5000;
        while self.get(node, &port(answer, "valid")) == 0 {
            assert!(self.cycle < deadline);
            let moves: Vec<_> = channels
                .iter()
                .filter(|it| self.get(node, &port(it, "ready")) == 1)
                .collect();
            self.step();
            moves
                .iter()
                .for_each(|it| self.set(node, &[(&port(it, "valid"), 0)]));
        }
        assert_eq!(self.get(node, &port(answer, "resp")), 0);
        let data = self.get(node, "s_axi_rdata");
        self.set(node, &[(&port(answer, "ready"), 1)]);
        self.step();
        self.set(node, &[(&port(answer, "ready"), 0)]);
        data
    }

    fn read(&mut self, node: usize, register: Register, instance: usize) -> u32 {
        self.set(node, &[("s_axi_araddr", register.address(instance))]);
        self.access(node, &["ar"], "r")
    }

    fn write(&mut self, node: usize, register: Register, instance: usize, value: u32) {
        let address = register.address(instance);
        self.set(
            node,
            &[
                ("s_axi_awaddr", address),
                ("s_axi_wdata", value),
                ("s_axi_wstrb", 15),
            ],
        );
        self.access(node, &["aw", "w"], "b");
    }

    /// Random requests from both nodes, to each other and to themselves.
    fn checks_out(&mut self, settings: &str, writes_at_risk: Option<usize>) {
        let map = design("shared-memory.toml", settings).memory.unwrap().map;
        let requester = |node| Requester::new(node, 2, &map, Workload::Mixed, writes_at_risk, 1);
        let (mut requesters, mut left) = ([requester(0), requester(1)], [800; 2]);
        self.until(|pair| {
            for (node, (_, _, host)) in pair.nodes.iter_mut().enumerate() {
                host.latency = 0..=20;
                for (cycle, answer) in host.answers.drain(..) {
                    let ending = requesters[node].settle(&answer, cycle).unwrap();
                    assert!(
                        !ending.is_wrong && ending.status == Status::Normal,
                        "{answer:x?}"
                    );
                }
                if left[node] > 0
                    && host.outgoing.is_empty()
                    && let Some((request, _)) = requesters[node].draw(pair.cycle, |_| true)
                {
                    host.outgoing.push_back(request);
                    left[node] -= 1;
                }
            }
            left == [0, 0] && requesters.iter().all(|it| it.open_requests() == 0)
        });
        (0..3000).for_each(|_| self.step());
        for (node, (_, _, host)) in self.nodes.iter().enumerate() {
            for reference in requesters.iter().map(|it| &it.beliefs[node].reference) {
                assert!(reference.touched().count() > 1000);
                assert!(
                    reference
                        .touched()
                        .all(|at| reference.byte(at) == host.memory.byte(at))
                );
            }
            assert!(host.complaints.is_empty());
        }
    }
}

#[test]
fn axi_hosts_share_memory_over_2_byte_links_and_their_registers_work() {
    let settings = "control.bus=axi control.frames=false";
    let mut pair = Pair::new(settings);
    pair.checks_out(settings, None);
    (0..2).for_each(|node| pair.set(node, &[("s_axi_aresetn", 1)]));

    let far = 0x1_0010_0000;
    assert_eq!(pair.read(0, window::LOCAL_PAGE, 1), (far >> 12) as u32);
    assert_eq!(pair.read(0, window::ENABLED, 3), 0);
    assert_eq!(pair.read(0, counts::REPLAYS, 0), 0);
    pair.write(1, export::READ_ONLY, 0, 1);
    assert_eq!(pair.read(1, export::READ_ONLY, 0), 1);
    assert_ne!(
        pair.ask(0, Packet::write(far, &[1])).status(),
        Status::Normal
    );
    assert_eq!(pair.ask(0, Packet::read(far, 1)).status(), Status::Normal);
    assert_eq!(pair.read(1, counts::REFUSED, 0), 1);

    pair.write(0, peer::RESET, 1, peer::COLD.mask());
    pair.until(|pair| pair.get(1, "peer_up") == 0b10);
    pair.write(0, peer::RESET, 1, 0);
    pair.until(|pair| pair.get(1, "peer_up") == 0b11);
    assert_eq!(
        pair.read(1, peer::STATUS, 0),
        peer::STATE.mask() | peer::RESTARTED.mask()
    );
}

#[test]
fn hypertransport_hosts_share_memory_over_4_byte_links_and_outlive_a_reset() {
    let settings =
        "link.bytes=4 link.line_rate_gbps=6.25 network.mtu=128 memory.host=hypertransport";
    let mut pair = Pair::new(settings);
    pair.checks_out(settings, Some(0));

    let (model, bus, host) = &mut pair.nodes[1];
    bus.reset(&pair.library, host).unwrap();
    model.reset();
    let read = Packet::read(0x1_0010_0000, 1);
    assert_eq!(pair.ask(0, read.clone()).status(), Status::Poison);
    pair.until(|pair| pair.get(0, "peer_up") == 0b11);
    assert_eq!(pair.ask(0, read).status(), Status::Normal);
}

//! Four engines, joined by a network that can lose packets: members that disagree, requests that
//! cannot be met, losses, and trees changed through registers.

use std::collections::VecDeque;
use std::sync::LazyLock;

use linkloom_cores::collective::{Collectives, EngineShape, Forest};
use linkloom_cores::packet::PacketShape;
use linkloom_plan::{Operand, Operator};
use linkloom_registers::{tree, tree_edge};
use linkloom_sim::cluster::collective::{Answer, Request, Streams};
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::verilator::{Library, Model};
use rand::Rng;

use crate::support::{assert_portable, library, verilog};

const BARRIER: u8 = 0;
const BROADCAST: u8 = 1;
const SUM: u8 = Operator::Sum as u8;
const MULTICAST: u8 = 0x80;
const DONE: u8 = 0;
const MISMATCH: u8 = 1;
const LOST: u8 = 2;
const REFUSED: u8 = 3;
const FRAME: u8 = 4;
const SWEEP: usize = 8500;

/// Tree 0 is everyone: 0 above 1 and 2, and 2 above 3. Tree 1 is 1 and 3, under 2, which is no
/// member. Tree 2 is node 0 alone.
fn engine(bytes: usize) -> Collectives {
    let packet = PacketShape {
        bytes,
        node_bits: 2,
        vcs: 1,
        endpoints: 2,
        has_unordered: false,
        mtu: 64,
        least_sequence_bits: 10,
    };
    let trees = vec![
        Forest::edges(0, &[0, 1, 2, 3], &[vec![1, 2], vec![], vec![3], vec![]]),
        Forest::edges(2, &[1, 3], &[vec![], vec![], vec![1, 3], vec![]]),
        Forest::edges(0, &[0], &[vec![]]),
    ];
    let shape = EngineShape {
        packet,
        trees: 3,
        bytes: 16,
        output_bits: 1,
    };
    Collectives::new(shape, &Forest { bytes: 16, trees }, true)
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| library(&verilog(&engine(2))));

struct Engine {
    model: Model,
    streams: Streams,
    answers: Vec<Answer>,
    leaving: Vec<u128>,
    arriving: VecDeque<(u128, bool)>,
    /// Packets for it are lost.
    is_deaf: bool,
    losses: usize,
}

impl Engine {
    fn set(&mut self, name: &str, value: impl Into<u128>) {
        self.model.set(LIBRARY.pin(name).unwrap(), value);
    }

    fn get(&self, name: &str) -> u128 {
        self.model.get(LIBRARY.pin(name).unwrap())
    }
}

struct Bench(Vec<Engine>);

impl Bench {
    fn new() -> Self {
        let engine = |_| Engine {
            model: LIBRARY.instantiate(),
            streams: Streams::new(&LIBRARY).unwrap(),
            answers: Vec::new(),
            leaving: Vec::new(),
            arriving: VecDeque::new(),
            is_deaf: false,
            losses: 0,
        };
        let mut bench = Bench((0..4).map(engine).collect());
        for node in 0..4 {
            bench.0[node].set("node", node as u8);
            bench.0[node].set("sent_ready", true);
            bench.reset(node);
        }
        bench
    }

    fn reset(&mut self, node: usize) {
        for (rst, flush, cycles) in [(true, true, 1), (false, true, 4), (false, false, 40)] {
            self.0[node].set("rst", rst);
            self.0[node].set("flush", flush);
            self.run(cycles);
        }
    }

    fn run(&mut self, cycles: usize) {
        let names = [
            "sent_valid",
            "sent_word",
            "sent_last",
            "received_valid",
            "received_word",
            "received_last",
            "received_ready",
            "lost",
        ];
        let [
            sends,
            word_out,
            last_out,
            valid,
            word_in,
            last_in,
            ready,
            lost,
        ] = names.map(|name| LIBRARY.pin(name).unwrap());
        for node in (0..4 * cycles).map(|step| step % 4) {
            let it = &mut self.0[node];
            it.answers.extend(it.streams.step(&mut it.model, false));
            let next = it
                .model
                .is_high(ready)
                .then(|| it.arriving.pop_front())
                .flatten();
            it.model.set(valid, next.is_some());
            it.model.set(word_in, next.unwrap_or_default().0);
            it.model.set(last_in, next.unwrap_or_default().1);
            it.losses += it.model.get(lost) as usize;
            it.leaving
                .extend(it.model.is_high(sends).then(|| it.model.get(word_out)));
            let ends = it.model.is_high(sends) && it.model.is_high(last_out);
            it.model.settle();
            it.model.rise();
            if ends {
                let packet = std::mem::take(&mut it.leaving);
                let to = &mut self.0[packet[0] as usize % 4];
                if !to.is_deaf {
                    to.arriving.extend(
                        (1..)
                            .zip(&packet)
                            .map(|(count, &word)| (word, count == packet.len())),
                    );
                }
            }
        }
    }

    fn ask(&mut self, node: usize, tree: usize, code: u8, bytes: &[u8]) {
        assert!(!self.0[node].streams.is_sending());
        self.0[node].streams.send(
            tree,
            Request {
                code,
                bytes: bytes.to_vec(),
            },
        );
    }

    /// Each node's outcomes and payloads, since the last call.
    fn answers_after(&mut self, cycles: usize) -> Vec<Vec<(u8, Vec<u8>)>> {
        self.run(cycles);
        let taken = self.0.iter_mut().map(|it| {
            it.answers
                .drain(..)
                .map(|it| (it.outcome, it.bytes))
                .collect()
        });
        taken.collect()
    }

    /// Every member of tree 0 adds 1 shifted by its number.
    fn add_up(&mut self) {
        (0..4).for_each(|node| self.ask(node, 0, SUM, &(1_u32 << node).to_le_bytes()));
    }

    #[track_caller]
    fn all_get(&mut self, outcome: u8, bytes: &[u8]) {
        assert_eq!(
            self.answers_after(600),
            vec![vec![(outcome, bytes.to_vec())]; 4]
        );
    }

    fn access(&mut self, node: usize, address: u32, written: Option<u32>) -> u32 {
        self.0[node].set("bus0_address", address / 4);
        self.0[node].set("bus0_write", written.is_some());
        self.0[node].set("bus0_write_data", written.unwrap_or(0));
        for start in [false, true, false] {
            self.0[node].set("bus0_start", start);
            self.run(1);
        }
        assert_eq!(self.0[node].get("bus0_done"), 1);
        let read = self.0[node].get("bus0_read_data") as u32;
        self.run(3);
        read
    }
}

#[test]
fn members_that_disagree_all_fail_and_can_go_on() {
    let mut bench = Bench::new();
    let four = [1, 0, 0, 0];
    let cases: [[(u8, &[u8]); 2]; 5] = [
        [(SUM, &four), (Operator::Max as u8, &four)],
        [(SUM, &four), (SUM | Operand::F32 as u8, &four)],
        [(SUM, &four), (SUM, &[0; 8])],
        [(BARRIER, &[]), (BROADCAST, &[])],
        [(BROADCAST, &[1]), (BROADCAST, &[1])],
    ];
    for (case, [usual, odd]) in cases.into_iter().enumerate() {
        for node in 0..4 {
            let (code, bytes) = if node == case % 4 { odd } else { usual };
            bench.ask(node, 0, code, bytes);
        }
        bench.all_get(MISMATCH, &[]);
        bench.add_up();
        bench.all_get(DONE, &[15, 0, 0, 0]);
    }
}

#[test]
fn requests_that_cannot_be_met_are_refused_and_harm_nothing() {
    let mut bench = Bench::new();
    let cases: [(usize, u8, &[u8]); 9] = [
        (1, BARRIER, &[]),
        (1, MULTICAST, &[1]),
        (3, BARRIER, &[]),
        (0, MULTICAST, &[7; 17]),
        (0, BROADCAST, &[7; 100]),
        (0, SUM, &[7; 6]),
        (0, SUM | Operand::U64 as u8, &[7; 12]),
        (0, Operator::Xor as u8 | Operand::F32 as u8, &[7; 4]),
        (0, SUM | Operand::F32 as u8 | Operand::I32 as u8, &[7; 4]),
    ];
    for (tree, code, bytes) in cases {
        bench.ask(2, tree, code, bytes);
        assert_eq!(
            bench.answers_after(300),
            [vec![], vec![], vec![(REFUSED, vec![])], vec![]]
        );
    }
    bench.add_up();
    bench.all_get(DONE, &[15, 0, 0, 0]);
    bench.ask(2, 0, MULTICAST, &[7; 16]);
    bench.all_get(FRAME, &[7; 16]);
}

#[test]
fn a_sum_of_floats_is_the_same_in_every_order_of_arrival() {
    let operands = [1e16_f64, 1.0, -1e16, 3.0];
    let right = (operands[0] + operands[1]) + (operands[2] + operands[3]);
    assert_ne!(
        right,
        (operands[0] + (operands[2] + operands[3])) + operands[1]
    );
    let mut bench = Bench::new();
    let orders = (0..256).map(|digits| [0, 2, 4, 6].map(|place| digits >> place & 3));
    for order in orders.filter(|order| (0..4).all(|node| order.contains(&node))) {
        for node in order {
            assert!(bench.answers_after(200).concat().is_empty());
            bench.ask(
                node,
                0,
                SUM | Operand::F64 as u8,
                &operands[node].to_le_bytes(),
            );
        }
        bench.all_get(DONE, &right.to_le_bytes());
    }
}

#[test]
fn a_tree_that_waits_holds_up_no_other_and_says_for_whom() {
    let mut bench = Bench::new();
    (0..3).for_each(|node| bench.ask(node, 0, BARRIER, &[9, 9]));
    bench.run(SWEEP);
    bench.ask(1, 1, BROADCAST, &[]);
    bench.ask(3, 1, BROADCAST, &[1, 2, 3]);
    bench.ask(0, 2, SUM, &[5, 0, 0, 0]);
    let shared = vec![(DONE, vec![1, 2, 3])];
    assert_eq!(
        bench.answers_after(400),
        [
            vec![(DONE, vec![5, 0, 0, 0])],
            shared.clone(),
            vec![],
            shared
        ]
    );
    let awaited = [0, 1, 2, 3]
        .map(|node| tree::AWAITED.get(bench.access(node, tree::WAITING.address(0), None)));
    assert_eq!(awaited, [1 << 3, 0, 1 << 2, 1 << tree_edge::USER]);
    bench.ask(3, 0, BARRIER, &[]);
    bench.all_get(DONE, &[]);
}

#[test]
fn a_lost_answer_fails_its_branch_and_then_everyone_hears_of_it() {
    let mut bench = Bench::new();
    bench.add_up();
    bench.all_get(DONE, &[15, 0, 0, 0]);
    (1..4).for_each(|node| bench.ask(node, 0, BARRIER, &[]));
    bench.run(300);
    bench.0[2].is_deaf = true;
    bench.ask(0, 0, BARRIER, &[]);
    bench.run(300);
    bench.0[2].is_deaf = false;
    assert_eq!(
        bench.answers_after(SWEEP),
        [DONE, DONE, LOST, LOST].map(|outcome| [(outcome, vec![])])
    );
    bench.add_up();
    bench.all_get(MISMATCH, &[]);
    bench.add_up();
    bench.all_get(DONE, &[15, 0, 0, 0]);
}

#[test]
fn a_member_that_is_reset_never_gets_the_answer_to_its_old_request() {
    let mut bench = Bench::new();
    bench.ask(3, 0, SUM, &[100, 0, 0, 0]);
    bench.run(200);
    bench.reset(3);
    bench.add_up();
    let old = vec![(DONE, vec![107, 0, 0, 0])];
    assert_eq!(
        bench.answers_after(SWEEP),
        [old.clone(), old.clone(), old, vec![(LOST, vec![])]]
    );
    bench.add_up();
    bench.all_get(MISMATCH, &[]);
    bench.add_up();
    bench.all_get(DONE, &[15, 0, 0, 0]);
}

#[test]
fn a_lost_multicast_frame_is_counted_and_the_next_gets_through() {
    let mut bench = Bench::new();
    bench.0[1].is_deaf = true;
    bench.ask(3, 0, MULTICAST, &[1]);
    let first = vec![(FRAME, vec![1])];
    assert_eq!(
        bench.answers_after(400),
        [first.clone(), vec![], first.clone(), first]
    );
    bench.0[1].is_deaf = false;
    bench.ask(3, 0, MULTICAST, &[2]);
    bench.run(SWEEP);
    assert!(bench.0.iter().all(|it| it.answers[0].source == 3));
    bench.all_get(FRAME, &[2]);
    assert_eq!(
        bench.0.iter().map(|it| it.losses).collect::<Vec<_>>(),
        [1, 0, 0, 0]
    );
}

#[test]
fn registers_change_a_tree_and_it_outlasts_a_reset() {
    let mut bench = Bench::new();
    let address = |edge| tree_edge::NEIGHBOUR.address(2 * tree_edge::EDGES + edge);
    let entry = |node, edge| {
        tree_edge::FAR_NODE.put(node) | tree_edge::FAR_EDGE.put(edge) | tree_edge::IS_USED.put(1)
    };
    assert_eq!(
        bench.access(3, tree_edge::NEIGHBOUR.address(0), None),
        entry(2, 2)
    );
    for (node, edge, written) in [
        (0, 7, entry(3, 0)),
        (3, 0, entry(0, 7)),
        (3, 1, entry(0, 0)),
    ] {
        assert_eq!(bench.access(node, address(edge), None), 0);
        bench.access(node, address(edge), Some(written));
        bench.reset(node);
        assert_eq!(bench.access(node, address(edge), None), written);
    }
    bench.ask(0, 2, SUM, &[1, 0, 0, 0]);
    bench.ask(3, 2, SUM, &[2, 0, 0, 0]);
    let sum = vec![(DONE, vec![3, 0, 0, 0])];
    assert_eq!(bench.answers_after(400), [sum.clone(), vec![], vec![], sum]);
    bench.0[3].set("restore", true);
    bench.reset(3);
    assert_eq!(bench.access(3, address(0), None), 0);
}

/// Node 0 alone in tree 2, with its packets looped back.
#[test]
fn the_engine_matches_rust_hdl_and_is_portable() {
    assert_portable(&verilog(&engine(2)));
    let mut answers = 0;
    compare(engine(4), 1200, |engine, random| {
        engine.received.valid.next = engine.sent.valid.val();
        engine.received.word.next = engine.sent.word.val();
        engine.received.last.next = engine.sent.last.val();
        engine.sent.ready.next = engine.received.ready.val();
        let requests = &mut engine.s_collective;
        engine.rst.next = answers == 0 && random.random_bool(0.005);
        requests.tvalid.next = true.into();
        requests.tlast.next = random.random_bool(0.7).into();
        requests.tdest.next = 2.into();
        requests.tkeep.next = 15.into();
        scramble(&mut requests.tdata, random);
        scramble(&mut requests.tuser, random);
        scramble(&mut engine.m_collective.tready, random);
        answers += engine.m_collective.tvalid.val().count_ones();
        Some(&mut engine.clock)
    })
    .unwrap();
    assert!(answers > 50, "{answers}");
}

//! What each member asks for in each round, and what it must be answered.

use linkloom_plan::{Collective, Operand, Operator, Tree};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::Random;
use crate::arithmetic::{combine, draw, is_same};
use crate::cluster::Setup;
use crate::traffic::random_stream;

/// Codes in `s_collective_tuser`, beside those of operators and operands.
const BARRIER: u8 = 0;
const BROADCAST: u8 = 1;
const DECLINES: u8 = 0x40;
pub const MULTICAST: u8 = 0x80;

/// How many members send in a round of multicast, at most.
const SENDERS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub code: u8,
    pub bytes: Vec<u8>,
}

pub struct Round {
    pub collective: Collective,
    operator: Operator,
    operand: Operand,
    bytes: usize,
    /// The first gives a broadcast, or gets a reduction's result.
    chosen: [usize; SENDERS],
    seed: u64,
    result: Vec<u8>,
}

impl Round {
    pub fn all_of(number: usize, setup: Setup) -> Vec<Self> {
        let mut random: Random = random_stream(setup.traffic.seed, "rounds", number);
        let round = |_| Self::draw(&setup.network.trees[number], setup, &mut random);
        (0..setup.scenario.rounds.count).map(round).collect()
    }

    fn draw(tree: &Tree, setup: Setup, random: &mut Random) -> Self {
        fn any<T: Copy>(named: &[(&str, T)], random: &mut Random) -> T {
            named.choose(random).expect("there are some").1
        }
        let wish = &setup.scenario.rounds;
        let collective: Collective = wish.collective.unwrap_or(any(&Collective::NAMED, random));
        let (operator, operand) = loop {
            let operator: Operator = wish.operator.unwrap_or(any(&Operator::NAMED, random));
            let operand: Operand = wish.operand.unwrap_or(any(&Operand::NAMED, random));
            if operator.takes(operand) {
                break (operator, operand);
            }
        };
        let most: usize = setup.node.collectives.map_or(0, |built| built.bytes);
        let mut round: Round = Round {
            collective,
            operator,
            operand,
            bytes: random.random_range(wish.bytes.clone().unwrap_or(1..=most)),
            chosen: std::array::from_fn(|_| {
                *tree.members.choose(random).expect("a tree has members")
            }),
            seed: random.random(),
            result: Vec::new(),
        };
        round.result = match collective {
            Collective::Broadcast => round.payload(round.chosen[0]),
            Collective::Reduce | Collective::AllReduce => {
                round.packed(&round.reduce(tree, tree.root))
            }
            Collective::Barrier | Collective::Multicast => Vec::new(),
        };
        round
    }

    fn payload(&self, node: usize) -> Vec<u8> {
        random_stream(self.seed, "payload", node)
            .random_iter()
            .take(self.bytes)
            .collect()
    }

    fn operands(&self, node: usize) -> Vec<u64> {
        let mut random: Random = random_stream(self.seed, "operands", node);
        // A NaN or an infinity hides all else in its sum, so most places have no edge values.
        let operand = |place: usize| {
            let scale: u64 = random_stream(self.seed, "scale", place).random();
            let oddity: f64 = if scale >> 61 == 0 { 0.3 } else { 0.0 };
            draw(self.operand, scale, oddity, &mut random)
        };
        (0..self.bytes.div_ceil(self.operand.bytes()))
            .map(operand)
            .collect()
    }

    /// The node's own operands, then each child's result in turn.
    fn reduce(&self, tree: &Tree, node: usize) -> Vec<u64> {
        let own = tree.is_member(node).then(|| self.operands(node));
        let branches = tree.children[node]
            .iter()
            .map(|&child| self.reduce(tree, child));
        let pair = |(a, b): (u64, u64)| combine(self.operator, self.operand, a, b);
        let all = own.into_iter().chain(branches);
        all.reduce(|so_far, next| so_far.into_iter().zip(next).map(pair).collect())
            .unwrap_or_default()
    }

    fn packed(&self, operands: &[u64]) -> Vec<u8> {
        let bytes = |operand: &u64| operand.to_le_bytes().into_iter().take(self.operand.bytes());
        operands.iter().flat_map(bytes).collect()
    }

    fn declines(&self, node: usize) -> bool {
        self.collective == Collective::Reduce && node != self.chosen[0]
    }

    /// `None` for a member that has no frame to multicast.
    pub fn request(&self, node: usize) -> Option<Request> {
        let (code, bytes): (u8, Vec<u8>) = match self.collective {
            Collective::Barrier => (BARRIER, Vec::new()),
            Collective::Broadcast if node == self.chosen[0] => (BROADCAST, self.payload(node)),
            Collective::Broadcast => (BROADCAST, Vec::new()),
            Collective::Multicast if self.chosen.contains(&node) => (MULTICAST, self.payload(node)),
            Collective::Multicast => return None,
            Collective::Reduce | Collective::AllReduce => (
                self.operator as u8
                    | self.operand as u8
                    | if self.declines(node) { DECLINES } else { 0 },
                self.packed(&self.operands(node)),
            ),
        };
        Some(Request { code, bytes })
    }

    pub fn is_right(&self, node: usize, answer: &[u8]) -> bool {
        if self.declines(node) {
            return answer.is_empty();
        }
        if self.collective == Collective::Broadcast {
            return answer == self.result;
        }
        let size: usize = self.operand.bytes();
        let mut pairs = answer.chunks(size).zip(self.result.chunks(size));
        answer.len() == self.result.len()
            && pairs.all(|(a, b)| is_same(self.operand, number(a), number(b)))
    }
}

/// Up to 8 bytes, lowest first.
pub fn number(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Asks which round is the furthest that any member has reached.
pub fn regrouping(next_round: usize) -> Request {
    Request {
        code: Operator::Max as u8 | Operand::U32 as u8,
        bytes: (next_round as u32).to_le_bytes().into(),
    }
}

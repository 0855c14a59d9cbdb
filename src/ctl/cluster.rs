//! The FPGAs that one serial port reaches, and their registers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

use anyhow::{Result, bail};
use itertools::Itertools;
use linkloom_registers::letter::{MOST_ACCESSES, Order};
use linkloom_registers::{Register, WORD_BYTES, link};

use super::failed;
use super::fpga::{Far, Fpga, Link, Socket};
use super::line::{FEW_ACCESSES, Line, Miss};
use super::names::describe_address;

/// Added to the cost of each link that a lost letter took, and of one that sent a letter back.
const SILENCE_COST: u64 = 16;
pub(super) const DEAD_COST: u64 = 1 << 20;

/// In a slow simulation, time says less than the number of times that one has looked.
const FEWEST_LOOKS: usize = 5;

pub struct Cluster {
    pub line: Line,
    pub hash: u32,
    /// The attached one first. Until the walk, it is the only one.
    pub fpgas: Vec<Fpga>,
}

impl Cluster {
    pub fn link(&self, (index, port): Socket) -> &Link {
        &self.fpgas[index].links[port]
    }

    /// The FPGAs' positions, in order of their numbers.
    pub fn in_order(&self) -> Vec<usize> {
        let key = |&index: &usize| self.fpgas[index].number.unwrap_or(usize::MAX);
        (0..self.fpgas.len()).sorted_by_key(key).collect()
    }

    pub fn sockets(&self) -> Vec<Socket> {
        let ports =
            |index: usize| (0..self.fpgas[index].links.len()).map(move |port| (index, port));
        self.in_order().into_iter().flat_map(ports).collect()
    }

    pub fn numbered(&self, number: usize) -> impl Iterator<Item = usize> {
        (self.fpgas.iter()).positions(move |fpga| fpga.number == Some(number))
    }

    /// Its number, and its path too unless that number is its own. `--node` takes this.
    pub fn label(&self, index: usize) -> String {
        let fpga: &Fpga = &self.fpgas[index];
        match fpga.number {
            Some(number) if self.numbered(number).count() == 1 => number.to_string(),
            Some(number) => format!("{number}{}", path_label(&fpga.path)),
            None => path_label(&fpga.path),
        }
    }

    /// What is amiss with the numbers.
    pub fn misnumbering(&self) -> Vec<String> {
        let groups = (self.in_order().into_iter()).chunk_by(|&index| self.fpgas[index].number);
        let complain = |(number, group): (Option<usize>, Vec<usize>)| {
            let labels: String = group.iter().map(|&index| self.label(index)).join(" ");
            match number {
                None if self.fpgas[0].is_node() => Some(format!("these have no number: {labels}")),
                Some(number) if group.len() > 1 => {
                    Some(format!("these share the number {number}: {labels}"))
                }
                _ => None,
            }
        };
        let groups = groups
            .into_iter()
            .map(|(number, group)| (number, group.collect()));
        let mend = |complaint: String| format!("{complaint}; `assign` numbers them");
        groups.filter_map(complain).map(mend).collect()
    }

    /// Gives a value for each order. Lost letters are sent again, by other links if there are any.
    pub fn run(&mut self, index: usize, orders: &[Order]) -> Result<Vec<u32>> {
        let mut values: Vec<u32> = Vec::new();
        let mut is_lossy: bool = self.fpgas[index].is_lossy;
        while values.len() < orders.len() {
            let most: usize = if is_lossy {
                FEW_ACCESSES
            } else {
                MOST_ACCESSES
            };
            let next: &[Order] = &orders[values.len()..orders.len().min(values.len() + most)];
            match self.ask(index, None, next)? {
                None if next.len() > FEW_ACCESSES => is_lossy = true,
                answer => values.extend(complete(answer, next, || self.label(index))?),
            }
        }
        self.fpgas[index].is_lossy = is_lossy;
        Ok(values)
    }

    /// The same, by this path and no other.
    pub fn run_by(&mut self, path: &[u8], orders: &[Order]) -> Result<Vec<u32>> {
        let mut values: Vec<u32> = Vec::new();
        for orders in orders.chunks(MOST_ACCESSES) {
            let answer: Option<Vec<u32>> = self.line.ask(orders, |_| path.to_vec())?;
            values.extend(complete(answer, orders, || path_label(path))?);
        }
        Ok(values)
    }

    pub fn read(
        &mut self,
        index: usize,
        addresses: impl IntoIterator<Item = u32>,
    ) -> Result<Vec<u32>> {
        self.run(index, &addresses.into_iter().map(Order::Read).collect_vec())
    }

    pub fn write(&mut self, index: usize, address: u32, value: u32) -> Result<()> {
        self.run(index, &[Order::Write(address, value)]).map(drop)
    }

    /// These counters, of each of these instances of their block.
    pub fn counters<const N: usize>(
        &mut self,
        index: usize,
        registers: [Register; N],
        instances: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<[u64; N]>> {
        let lows =
            (instances.into_iter()).flat_map(|instance| registers.map(|it| it.address(instance)));
        let words: Vec<u32> = self.read(index, lows.flat_map(|low| [low, low + WORD_BYTES]))?;
        let counts = |words: &[u32]| std::array::from_fn(|n| wide(&words[2 * n..][..2]));
        Ok(words.chunks(2 * N).map(counts).collect())
    }

    /// Whether all these words of an FPGA come to pass `test` before the line's patience ends.
    pub fn wait_for(
        &mut self,
        index: usize,
        addresses: &[u32],
        test: impl Fn(u32) -> bool,
    ) -> Result<bool> {
        let started: Instant = Instant::now();
        for look in 1.. {
            if self
                .read(index, addresses.iter().copied())?
                .into_iter()
                .all(&test)
            {
                return Ok(true);
            }
            if look >= FEWEST_LOOKS && started.elapsed() > self.line.patience {
                break;
            }
        }
        Ok(false)
    }

    /// Gives links that were restarted time to come back, so that the next command finds them.
    pub fn await_links(&mut self) -> Result<()> {
        for index in 0..self.fpgas.len() {
            let cabled = self.fpgas[index]
                .links
                .iter()
                .positions(|it| it.far_socket().is_some());
            let addresses: Vec<u32> = cabled.map(|port| link::STATUS.address(port)).collect();
            self.wait_for(index, &addresses, |status| link::HAS_PEER.get(status) == 1)?;
        }
        Ok(())
    }

    /// One letter, to an FPGA or to whatever lies `beyond` one of its ports.
    pub(super) fn ask(
        &mut self,
        index: usize,
        beyond: Option<u8>,
        orders: &[Order],
    ) -> Result<Option<Vec<u32>>> {
        let fpgas: &mut [Fpga] = &mut self.fpgas;
        self.line.ask(orders, |miss| {
            if let Some(miss) = miss {
                avoid(fpgas, index, miss);
            }
            fpgas[index].path.iter().copied().chain(beyond).collect()
        })
    }
}

pub fn path_label(path: &[u8]) -> String {
    match path {
        [] => "@here".to_owned(),
        ports => format!("@{}", ports.iter().format(",")),
    }
}

/// A number from its words, the lowest first.
pub fn wide(words: &[u32]) -> u64 {
    (words.iter().rev()).fold(0, |high, &word| high << u32::BITS | u64::from(word))
}

fn complete(
    answer: Option<Vec<u32>>,
    orders: &[Order],
    label: impl Fn() -> String,
) -> Result<Vec<u32>> {
    let values: Vec<u32> =
        answer.ok_or_else(|| failed(format!("node {} does not answer", label())))?;
    let Some(&refused) = orders.get(values.len()) else {
        return Ok(values);
    };
    let (node, register) = (label(), describe_address(refused.address()));
    match refused {
        Order::Read(_) => bail!("node {node} has no {register} that can be read now"),
        Order::Write(_, value) => bail!(
            "node {node} refused {value:#x} for {register}: this design lacks it, or it cannot be \
             written now"
        ),
    }
}

/// Makes the links that may have lost a letter to `index` dearer, and finds new paths.
fn avoid(fpgas: &mut [Fpga], index: usize, miss: Miss) {
    let mut at: usize = 0;
    for (hop, port) in fpgas[index].path.clone().into_iter().enumerate() {
        let link: &mut Link = &mut fpgas[at].links[usize::from(port)];
        link.cost += match miss {
            Miss::Silence => SILENCE_COST,
            Miss::Returned(dead) => DEAD_COST * u64::from(dead == hop),
        };
        let Far::Fpga(next, _) = link.far else { break };
        at = next;
    }
    repath(fpgas);
}

pub(super) fn repath(fpgas: &mut [Fpga]) {
    let cost = |link: &Link| {
        let far: Option<Socket> = link.far_socket();
        link.cost + far.map_or(0, |(index, port)| fpgas[index].links[port].cost)
    };
    for branch in cheapest_tree(fpgas, cost) {
        fpgas[branch.index].path = branch.path;
    }
}

/// The way to one FPGA.
pub struct Branch {
    pub index: usize,
    pub path: Vec<u8>,
    /// The port that the path arrives at.
    pub entry: Option<usize>,
}

/// The cheapest way to each FPGA. Each comes after those that its path goes through.
pub fn cheapest_tree(fpgas: &[Fpga], cost: impl Fn(&Link) -> u64) -> Vec<Branch> {
    let mut tree: Vec<Branch> = Vec::new();
    let mut is_reached: Vec<bool> = vec![false; fpgas.len()];
    let mut frontier = BinaryHeap::from([Reverse((0, Vec::new(), 0, None))]);
    while let Some(Reverse((so_far, path, index, entry))) = frontier.pop() {
        if std::mem::replace(&mut is_reached[index], true) {
            continue;
        }
        for (port, link) in fpgas[index].links.iter().enumerate() {
            if let Far::Fpga(next, entry) = link.far {
                let onward: Vec<u8> = [&path[..], &[port as u8]].concat();
                frontier.push(Reverse((so_far + cost(link), onward, next, entry)));
            }
        }
        tree.push(Branch { index, path, entry });
    }
    tree
}

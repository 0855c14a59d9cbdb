//! Finds a cluster by following its links. It relies on no routes and no numbers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use linkloom_plan::Design;
use linkloom_registers::letter::{MOST_HOPS, Order};
use linkloom_registers::{Register, link, node, routing};

use super::cluster::{Cluster, DEAD_COST, repath};
use super::fpga::{Far, Fpga, Link, Socket};
use super::line::{Line, random};
use super::{failed, unless_lost};

/// A walk gives out no more marks than this.
const MARKS: u32 = 1 << 12;

/// How often a link that may be restarting is looked at again.
const SECOND_LOOKS: usize = 3;

/// Every version of the map has the first three.
const IDENTITY: [Register; 4] = [node::MAGIC, node::BUILD, node::DESIGN_HASH, node::VISITOR];

/// What has been written to `VISITOR`: a random number, and then those that follow it.
struct Marks {
    first: u32,
    /// For each, the FPGA's position, unless it then stopped answering.
    given: Vec<Option<usize>>,
}

fn identify() -> [Order; 4] {
    IDENTITY.map(|register| Order::Read(register.address(0)))
}

fn unexplored(path: Vec<u8>, build: u32) -> Fpga {
    Fpga {
        path,
        build,
        number: None,
        is_rerouting: false,
        is_rewritten: false,
        is_lossy: false,
        links: Vec::new(),
    }
}

impl Cluster {
    /// Makes sure of what is on the serial port.
    pub fn attach(mut line: Line, design: Option<&Design>) -> Result<Self> {
        let Some(identity) = line.ask(&identify(), |_| Vec::new())? else {
            bail!(line.diagnose());
        };
        let device: &str = &line.device;
        let [node::MAGIC_VALUE, build, hash, ..] = identity[..] else {
            bail!("{device} answers, but has no linkloom registers");
        };
        let (version, fpga) = (node::VERSION.get(build), unexplored(Vec::new(), build));
        ensure!(
            version == node::MAP_VERSION,
            "the board on {device} has version {version} of the registers, and this linkloom \
             knows version {}: use the one that generated it",
            node::MAP_VERSION
        );
        if let Some(design) = design.filter(|design| design.hash() != hash) {
            bail!(
                "the board on {device} holds another design: a `{}` core with the hash {hash:08x}, \
                 where `{}` is a `{}` core with {:08x}. Give the file and the `--set` options that \
                 it was generated from",
                fpga.core(),
                design.name,
                design.core.name(),
                design.hash()
            );
        }
        let fpgas: Vec<Fpga> = vec![fpga];
        Ok(Self { line, hash, fpgas })
    }

    /// Finds every FPGA of this design that working links lead to, by the cleanest links first.
    pub fn walk(mut self) -> Result<Self> {
        let mut marks: Marks = Marks {
            first: (random() | MARKS) & !(MARKS - 1),
            given: vec![Some(0)],
        };
        self.explore(0, marks.first)?;
        if !self.fpgas[0].is_node() {
            return Ok(self);
        }
        let mut frontier: BinaryHeap<Reverse<(u64, Socket)>> = self.exits(0, 0).collect();
        while let Some(Reverse((cost, socket))) = frontier.pop() {
            let known: usize = self.fpgas.len();
            if self.link(socket).far == Far::Nowhere {
                let far: Far = self.probe(socket, &mut marks)?;
                self.join(socket, far);
            }
            if self.fpgas.len() > known {
                frontier.extend(self.exits(known, cost));
            }
        }
        repath(&mut self.fpgas);
        Ok(self)
    }

    fn exits(&self, index: usize, so_far: u64) -> impl Iterator<Item = Reverse<(u64, Socket)>> {
        let links = self.fpgas[index].links.iter().enumerate();
        let open = links.filter(|(_, link)| link.carries_mail());
        open.map(move |(port, link)| Reverse((so_far + link.cost, (index, port))))
    }

    /// Finds what is beyond a port, and explores it if it is new.
    fn probe(&mut self, (index, port): Socket, marks: &mut Marks) -> Result<Far> {
        let far_port: Option<usize> = self.link((index, port)).peer().map(|peer| peer.1);
        let identity: Option<Vec<u32>> = self.ask(index, Some(port as u8), &identify())?;
        let (build, visitor) = match identity.as_deref() {
            Some(&[node::MAGIC_VALUE, build, hash, visitor])
                if hash == self.hash && node::VERSION.get(build) == node::MAP_VERSION =>
            {
                (build, visitor)
            }
            Some(&[node::MAGIC_VALUE, _, hash, ..]) => return Ok(Far::Foreign(hash)),
            _ => return Ok(self.by_greeting((index, port))),
        };
        if let Some(&Some(known)) = marks.given.get((visitor ^ marks.first) as usize) {
            return Ok(Far::Fpga(known, far_port));
        }
        let next: usize = self.fpgas.len();
        if next > MOST_HOPS || marks.given.len() == MARKS as usize {
            return Err(failed(
                "the walk does not end: nodes keep resetting, or another `ctl` is walking too",
            ));
        }
        let path: Vec<u8> = [&self.fpgas[index].path[..], &[port as u8]].concat();
        self.fpgas.push(unexplored(path, build));
        self.fpgas[index].links[port].far = Far::Fpga(next, None);
        let explored = unless_lost(self.explore(next, marks.first + marks.given.len() as u32))?;
        marks.given.push(explored.map(|()| next));
        self.fpgas.truncate(next + explored.iter().len());
        Ok(explored.map_or(Far::Mute, |()| Far::Fpga(next, far_port)))
    }

    /// Where a link that is too noisy for mail leads, if both its ends tell the same story.
    fn by_greeting(&mut self, near: Socket) -> Far {
        self.fpgas[near.0].links[near.1].cost += DEAD_COST;
        let confirmed = || {
            let (number, port) = self.link(near).peer()?;
            let index: usize = self.numbered(number).exactly_one().ok()?;
            let status: u32 = self.fpgas[index].links.get(port)?.status;
            let named = [link::PEER_NODE, link::PEER_PORT].map(|field| field.get(status) as usize);
            (named == [self.fpgas[near.0].number?, near.1]).then_some(Far::Fpga(index, Some(port)))
        };
        confirmed().unwrap_or(Far::Mute)
    }

    fn join(&mut self, near: Socket, mut far: Far) {
        if let Far::Fpga(index, Some(port)) = far {
            match self.fpgas[index].links.get_mut(port) {
                Some(link) => link.far = Far::Fpga(near.0, Some(near.1)),
                None => far = Far::Fpga(index, None),
            }
        }
        self.fpgas[near.0].links[near.1].far = far;
    }

    /// Marks an FPGA as seen, and reads its number and its links.
    fn explore(&mut self, index: usize, mark: u32) -> Result<()> {
        let fpga: &Fpga = &self.fpgas[index];
        let (ports, is_node) = (node::LINKS.get(fpga.build) as usize, fpga.is_node());
        let of_link = |port: usize| {
            [link::STATUS, link::CONTROL, link::CODE_ERRORS].map(|it| it.address(port))
        };
        let mut orders: Vec<Order> = (0..ports).flat_map(of_link).map(Order::Read).collect();
        if is_node {
            let of_node = [node::PLACE, routing::CHANGE, routing::PROGRESS];
            orders.extend(of_node.map(|register| Order::Read(register.address(0))));
            orders.push(Order::Write(node::VISITOR.address(0), mark));
        }
        let words: Vec<u32> = self.run(index, &orders)?;
        let (of_links, of_node) = words.split_at(3 * ports);
        let fpga: &mut Fpga = &mut self.fpgas[index];
        if let [place, change, progress, _] = *of_node {
            let number: usize = node::NUMBER.get(place) as usize;
            fpga.number = (node::HAS_NUMBER.get(place) == 1).then_some(number);
            fpga.is_rerouting = routing::REROUTE.get(change) == 1;
            fpga.is_rewritten = routing::IS_REWRITTEN.get(progress) == 1;
        }
        let link = |(&status, &control, &errors): (&u32, &u32, &u32)| Link {
            status,
            control,
            far: Far::Nowhere,
            cost: 1 + 4 * u64::from(u32::BITS - errors.leading_zeros()),
        };
        fpga.links = of_links.iter().tuples().map(link).collect();

        for _ in 0..SECOND_LOOKS {
            let ports: Vec<usize> = self.fpgas[index]
                .links
                .iter()
                .positions(Link::is_unsettled)
                .collect();
            let statuses: Vec<u32> =
                self.read(index, ports.iter().map(|&port| link::STATUS.address(port)))?;
            for (port, status) in ports.into_iter().zip(statuses) {
                self.fpgas[index].links[port].status = status;
            }
        }
        Ok(())
    }
}

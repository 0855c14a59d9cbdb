//! Simulates a cluster: one node model, instantiated for every node, over modelled cables.
//!
//! Time is counted in cycles of the fastest clock that the tolerance allows, and a slower node sits
//! one out now and then. A word takes so long over a cable that each node can run a batch of cycles
//! on what its neighbours sent in the batch before. Batches depend only on the design, so the
//! number of threads changes nothing.

pub mod collective;
mod controls;
mod endpoint;
mod hang;
mod link;
mod node;
mod run;
mod serve;
mod time;
mod verdict;

use std::num::NonZeroUsize;
use std::ops::Range;

use anyhow::{Result, ensure};
use linkloom_plan::{Action, CableChange, End, Network, NodeSettings, Scenario, Traffic};
use rand::Rng;
use rayon::prelude::*;

use crate::line::{LineSettings, Symbols};
use crate::scoreboard::Scoreboard;
use crate::timing::Timing;
use crate::traffic::random_stream;
use crate::verilator::{Library, Model};
use crate::{Observer, Report};
pub use hang::{Cause, Hang};
use link::{Incoming, Outbox};
use node::Node;
pub use time::CounterReport;
use time::Watch;
pub use verdict::{ClusterReport, EndpointReport, LinkReport};

/// What to simulate.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub node: &'a NodeSettings,
    pub network: &'a Network,
    pub traffic: &'a Traffic,
    pub scenario: &'a Scenario,
}

pub struct Cluster<'a> {
    setup: Setup<'a>,
    nodes: Vec<Node<'a>>,
    /// What each node sent in the last batch, and room for the next.
    heard: Vec<Outbox>,
    outboxes: Vec<Outbox>,
    batch_cycles: u64,
    pool: Option<rayon::ThreadPool>,
    scoreboard: Scoreboard,
    /// For each of a node's endpoints.
    timings: Vec<Timing>,
    script: collective::Script,
    watch: Option<Watch>,
    cycle: u64,
    traffic_start: Option<u64>,
    /// The numbers of the cables that the routes avoid.
    dead: Vec<usize>,
    /// A reset or a change of routes has befallen the traffic.
    was_disturbed: bool,
}

impl<'a> Cluster<'a> {
    /// `build` gives each node's design. The nodes are in reset, and run on one thread.
    pub fn new<'b>(
        build: impl Fn(usize) -> &'b Library,
        setup: Setup<'a>,
        observer: Observer,
    ) -> Result<Self> {
        let Setup {
            network, traffic, ..
        } = setup;
        let (count, watched) = (network.nodes, observer.wave_node);
        ensure!(
            watched < count,
            "there is no node {watched} to record: the nodes are 0 to {}",
            count - 1
        );
        let tolerance: f64 = setup.node.lane.cable.ppm;
        let mut random = random_stream(traffic.seed, "clocks", 0);
        let mut chosen = setup.scenario.clock_ppm.iter().copied().cycle();
        let ppm: Vec<f64> = (0..count)
            .map(|_| (chosen.next()).unwrap_or_else(|| tolerance * random.random_range(-1.0..=1.0)))
            .collect();

        let script: collective::Script = collective::script(setup);
        let node = |number: usize| -> Result<Node> {
            let mut model: Model = build(number).instantiate();
            if let Some(path) = observer.wave.filter(|_| number == watched) {
                model.record(path)?;
            }
            let mut node: Node = Node::new(build(number), model, number, ppm[number], setup)?;
            node.member = collective::member(build(number), number, &script, setup)?;
            Ok(node)
        };
        let mut nodes: Vec<Node> = (0..count).map(node).collect::<Result<_>>()?;
        for (cable, ends) in setup.scenario.miswiring.cables(network).iter().enumerate() {
            let line: LineSettings = LineSettings {
                sender_ppm: ppm[ends.a.0],
                receiver_ppm: ppm[ends.b.0],
                seed: random_stream(traffic.seed, "line", cable).random(),
                ..(&setup.node.lane).into()
            };
            for (from, to, line) in [(ends.a, ends.b, line), (ends.b, ends.a, line.reversed())] {
                let mut incoming: Incoming = Incoming::new(cable, from, &line);
                if network.dead.contains(&cable) {
                    incoming.change(CableChange::Unplug);
                }
                nodes[to.0].links[to.1].incoming = Some(incoming);
            }
        }

        let lines = nodes
            .iter()
            .flat_map(|node| node.cabled())
            .map(|(_, incoming)| &incoming.line);
        let lookahead: Option<usize> = lines.map(|line| line.lookahead_cycles()).min();
        Ok(Self {
            setup,
            // No output follows an input, so each word is known a cycle before it is sent.
            heard: nodes.iter().map(Node::first_words).collect(),
            batch_cycles: lookahead.unwrap_or(0) as u64 + 1,
            outboxes: vec![vec![Vec::new(); setup.node.links]; count],
            watch: (setup.node.global_counter)
                .map(|counter| Watch::new(build(0), counter.master, &nodes, &network.routes))
                .transpose()?,
            nodes,
            pool: None,
            scoreboard: Scoreboard::default(),
            timings: (0..setup.node.endpoints)
                .map(|_| Timing::default())
                .collect(),
            script,
            cycle: 0,
            traffic_start: None,
            dead: network.dead.clone(),
            was_disturbed: false,
        })
    }

    pub fn on_threads(mut self, threads: NonZeroUsize) -> Result<Self> {
        let threads: usize = threads.get().min(self.nodes.len());
        let pool = || rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        self.pool = (threads > 1).then(pool).transpose()?;
        Ok(self)
    }

    /// Has `change` rewrite every word on its way to `receiver`. That happens before the word is
    /// coded, so no decoder can tell.
    pub fn tamper(
        &mut self,
        receiver: End,
        change: impl FnMut(Symbols) -> Symbols + Send + 'static,
    ) {
        self.incoming(receiver).tamper = Some(Box::new(change));
    }

    /// Does now what a script's fault would.
    pub fn apply(&mut self, action: &Action) {
        match action {
            Action::Cable { receivers, change } => {
                for &receiver in receivers {
                    self.incoming(receiver).change(*change);
                }
            }
            Action::Stall { node, cycles } => {
                self.nodes[*node].stalled_until =
                    cycles.map_or(u64::MAX, |cycles| self.cycle + cycles);
            }
            Action::Reset { node, cycles } => {
                self.nodes[*node].reset(*cycles);
                if let Some(watch) = &mut self.watch {
                    watch.excuse(
                        *node,
                        self.cycle,
                        self.setup.node.lane.delay_cycles() as u64,
                    );
                }
                self.disturb();
            }
            Action::Reroute { dead, routes } => {
                self.nodes.iter_mut().for_each(|node| node.reroute(routes));
                if let Some(watch) = &mut self.watch {
                    watch.follow(&self.nodes, routes);
                }
                self.dead = [&self.setup.network.dead[..], dead].concat();
                self.disturb();
            }
        }
    }

    fn disturb(&mut self) {
        self.was_disturbed |= self.traffic_start.is_some();
        self.scoreboard.start_excusing();
    }

    fn incoming(&mut self, (node, port): End) -> &mut Incoming {
        let incoming = self.nodes[node].links[port].incoming.as_mut();
        incoming.expect("the port has a cable")
    }

    /// Runs one batch, which ends at cycle `limit` or before.
    fn advance(&mut self, limit: u64) {
        let cycles: Range<u64> = self.cycle..limit.min(self.cycle + self.batch_cycles);
        let (heard, start) = (&self.heard, self.traffic_start);
        let run = |(node, outbox): (&mut Node, &mut Outbox)| {
            node.advance(cycles.clone(), start, heard, outbox)
        };
        let (nodes, outboxes) = (&mut self.nodes, &mut self.outboxes);
        match &self.pool {
            Some(pool) => pool.install(|| nodes.par_iter_mut().zip(outboxes).for_each(run)),
            None => nodes.iter_mut().zip(outboxes).for_each(run),
        }
        self.cycle = cycles.end;
        std::mem::swap(&mut self.heard, &mut self.outboxes);

        if let Some(watch) = &mut self.watch {
            watch.sample(&mut self.nodes, self.cycle);
        }

        // A frame may leave and arrive within one batch.
        for endpoint in self.nodes.iter_mut().flat_map(|node| &mut node.endpoints) {
            endpoint.post_departures(&mut self.scoreboard);
        }
        for endpoint in self.nodes.iter_mut().flat_map(|node| &mut node.endpoints) {
            endpoint.post_arrivals(&mut self.scoreboard, &mut self.timings);
        }
    }

    /// The ports whose links are down although the routes use their cables.
    fn down_links(&self) -> impl Iterator<Item = (End, &Incoming)> {
        self.nodes.iter().flat_map(|node| {
            let is_down = |&(port, incoming): &(usize, &Incoming)| {
                !node.is_up(port) && !self.dead.contains(&incoming.cable)
            };
            node.cabled()
                .filter(is_down)
                .map(|(port, incoming)| ((node.number, port), incoming))
        })
    }

    /// Whether a cable carries both ways.
    fn is_plugged(&self, near: &Incoming) -> bool {
        let far = self.nodes[near.from.0].links[near.from.1].incoming.as_ref();
        near.is_plugged && far.is_some_and(|far| far.is_plugged)
    }
}

/// Brings the cluster up, offers the traffic, plays the faults, and checks every byte.
pub fn simulate(
    library: &Library,
    setup: Setup,
    threads: NonZeroUsize,
    observer: Observer,
) -> Result<Report<ClusterReport>> {
    let mut cluster: Cluster = Cluster::new(|_| library, setup, observer)?.on_threads(threads)?;
    if let Some(console) = observer.console {
        return cluster.serve(library, console);
    }
    if setup.scenario.awaits_numbers {
        cluster.assign_numbers(library)?;
    }
    Ok(cluster.run(observer))
}

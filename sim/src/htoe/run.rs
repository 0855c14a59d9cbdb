//! One run: the links come up, every node makes its requests, and the memories are compared.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use anyhow::{Result, ensure};
use hdrhistogram::Histogram;
use linkloom_plan::htoe::{Map, Mishap, MishapKind, Workload};

use super::capture::Capture;
use super::host::Bus;
use super::memory::Memory;
use super::network::{Network, Station};
use super::packet::{Kind, Status};
use super::requester::{Requester, counter, owner};
use super::{HtoeReport, Setup};
use crate::verilator::{Library, Pin};
use crate::{Observer, Report};

/// Requests that wait in a host for credit.
const HOST_QUEUE: usize = 2;

/// Posted writes in a host and in the adapter's first stages, beyond those that hold a credit.
const WRITES_ON_THE_WAY: usize = 8;

pub fn simulate(library: &Library, setup: Setup, observer: Observer) -> Result<Report<HtoeReport>> {
    let (nodes, watched) = (setup.htoe.nodes(), observer.wave_node);
    ensure!(
        watched < nodes,
        "there is no node {watched} to record: the last is {}",
        nodes - 1
    );
    let station = |node: usize| {
        let is_watched: bool = node == watched;
        let model = if is_watched {
            observer.start(library)?
        } else {
            library.instantiate()
        };
        Station::new(library, model, node, setup.exercise.seed)
    };
    let stations: Vec<Station> = (0..nodes).map(station).collect::<Result<_>>()?;
    let (switch, seed) = (setup.exercise.switch, setup.exercise.seed);
    exercise(
        &mut Network::new(setup.htoe, stations, switch, seed),
        setup,
        observer,
    )
}

/// The same on a network that the caller has built.
pub fn exercise(
    network: &mut Network,
    setup: Setup,
    observer: Observer,
) -> Result<Report<HtoeReport>> {
    let started: Instant = Instant::now();
    let mut run: Run = Run::new(network, setup)?;
    run.capture = observer.pcap.map(Capture::create).transpose()?;
    if run.bring_up()? {
        run.work(observer)?;
        run.judge();
    }
    run.capture.take().map(Capture::finish).transpose()?;
    run.failures.extend(run.network.complaints());
    run.report.switch = run.network.switch.counts;
    Ok(Report::new(
        run.report,
        run.failures,
        run.network.cycle,
        started,
    ))
}

/// What is known of the link from one node to another.
#[derive(Clone, Copy, Default)]
struct Pair {
    was_up: bool,
    /// A fault in the script bears on it.
    may_fall: bool,
    /// The sender has reported lost writes, or was reset and so could not.
    may_lose: bool,
    writes_taken: u64,
}

struct Run<'a> {
    network: &'a mut Network,
    setup: Setup<'a>,
    map: &'a Map,
    requesters: Vec<Requester>,
    left: Vec<u64>,
    /// The cycle from which each node may offer its next request.
    next_offer: Vec<f64>,
    pairs: Vec<Vec<Pair>>,
    replay_pins: Vec<Pin>,
    script: VecDeque<Mishap>,
    capture: Option<Capture>,
    /// With no progress for this long, nothing more will happen.
    patience: u64,
    last_progress: u64,
    forgotten: u64,
    bytes: u64,
    latencies: Histogram<u64>,
    report: HtoeReport,
    failures: Vec<String>,
}

impl<'a> Run<'a> {
    fn new(network: &'a mut Network, setup: Setup<'a>) -> Result<Self> {
        let (memory, exercise, nodes) = (&setup.htoe.memory, setup.exercise, setup.htoe.nodes());
        let map: &Map = setup.trial.map_or(&memory.map, |(map, _)| map);
        let mut requesters: Vec<Requester> = Vec::new();
        for (node, station) in network.stations.iter_mut().enumerate() {
            station.host.latency = exercise.memory_cycles.clone();
            let at_risk: Option<usize> = matches!(station.bus, Bus::HyperTransport(_))
                .then_some(memory.buffers + WRITES_ON_THE_WAY);
            let (pattern, seed) = (exercise.pattern, exercise.seed);
            requesters.push(Requester::new(node, nodes, map, pattern, at_risk, seed));
        }
        let quota = |requester: &Requester| u64::from(requester.has_targets()) * exercise.requests;
        let replay = |station: &Station| station.pin("event_replay");
        Ok(Self {
            left: requesters.iter().map(quota).collect(),
            requesters,
            next_offer: vec![0.0; nodes],
            pairs: vec![vec![Pair::default(); nodes]; nodes],
            replay_pins: network.stations.iter().map(replay).collect::<Result<_>>()?,
            script: exercise.faults.iter().copied().collect(),
            capture: None,
            patience: 2 * memory.cycles(memory.dead_us) as u64 + (10.0 / exercise.load) as u64,
            last_progress: 0,
            forgotten: 0,
            bytes: 0,
            latencies: Histogram::new(3)?,
            report: HtoeReport {
                trial_map: setup.trial.is_some(),
                ..HtoeReport::default()
            },
            failures: Vec::new(),
            network,
            setup,
            map,
        })
    }

    fn step(&mut self) -> Result<()> {
        self.network.step();
        if let Some(capture) = &mut self.capture {
            for (_, frame) in &self.network.sent {
                capture.record(self.network.cycle, &frame.bytes)?;
            }
        }
        Ok(())
    }

    fn write_trial_map(&mut self, node: usize) -> Result<()> {
        let Some((_, writes)) = self.setup.trial else {
            return Ok(());
        };
        self.network.write_tables(node, &writes[node])
    }

    fn bring_up(&mut self) -> Result<bool> {
        (0..self.requesters.len()).try_for_each(|node| self.write_trial_map(node))?;
        let deadline: u64 = self.network.cycle + self.patience;
        while !self.network.all_are_up() {
            if self.network.cycle > deadline {
                self.failures.push("the links did not all come up".into());
                return Ok(false);
            }
            self.step()?;
        }
        self.report.up_cycles = Some(self.network.cycle);
        Ok(true)
    }

    fn work(&mut self, observer: Observer) -> Result<()> {
        let (start, planned): (u64, u64) = (self.network.cycle, self.left.iter().sum());
        let senders: usize = self.left.iter().filter(|&&left| left > 0).count();
        self.last_progress = start;
        while !self.script.is_empty()
            || (!self.is_finished() && self.network.cycle < self.last_progress + self.patience)
        {
            while (self.script.front()).is_some_and(|next| start + next.at <= self.network.cycle) {
                self.script
                    .pop_front()
                    .map(|mishap| self.inflict(mishap))
                    .transpose()?;
            }
            for node in 0..self.requesters.len() {
                self.watch_links(node)?;
                self.collect(node);
                self.offer(node);
            }
            self.step()?;
            let elapsed: u64 = self.network.cycle - start;
            observer.tick(elapsed, elapsed * planned / self.report.sent.max(1));
        }
        let line_bytes: u64 = 8 * senders as u64 * (self.last_progress - start);
        self.report.throughput = self.bytes as f64 / line_bytes.max(1) as f64;
        self.report.payload_gbps = 10.0 * self.report.throughput;
        self.report.latency = (&self.latencies).into();
        Ok(())
    }

    /// Posted writes from one node that another has yet to take. An AXI master does not show them.
    fn writes_missing(&self, from: usize, to: usize) -> i64 {
        let posted: u64 = self.requesters[from].beliefs[to].posted;
        match self.network.stations[to].bus {
            Bus::HyperTransport(_) => posted as i64 - self.pairs[from][to].writes_taken as i64,
            Bus::Axi(_) => 0,
        }
    }

    fn is_finished(&self) -> bool {
        let (nodes, stations) = (0..self.requesters.len(), &self.network.stations);
        let is_settled = |from: usize, to: usize| match stations[to].bus {
            Bus::HyperTransport(_) => self.writes_missing(from, to) <= 0,
            Bus::Axi(_) => self.requesters[from].beliefs[to].posted == 0,
        };
        self.left.iter().all(|&left| left == 0)
            && self.requesters.iter().all(|it| it.open_requests() == 0)
            && stations
                .iter()
                .all(|it| it.bus.is_idle() && it.host.outgoing.is_empty())
            && nodes
                .clone()
                .all(|from| nodes.clone().all(|to| is_settled(from, to)))
    }

    fn inflict(
        &mut self,
        Mishap {
            kind, node, peer, ..
        }: Mishap,
    ) -> Result<()> {
        self.last_progress = self.network.cycle;
        for other in (0..self.pairs.len()).filter(|&other| peer.is_none_or(|peer| peer == other)) {
            self.pairs[node][other].may_fall = true;
            self.pairs[other][node].may_fall = true;
            self.pairs[node][other].may_lose |= matches!(kind, MishapKind::Reset);
        }
        let link: u64 = peer.map_or(0, |peer| 1 << self.setup.htoe.link(node, peer));
        match kind {
            MishapKind::Reset => {
                self.collect(node);
                self.network.stations[node].reset()?;
                self.forgotten += self.requesters[node].forget() as u64;
                self.write_trial_map(node)?;
            }
            MishapKind::Warm => self.network.pulse(node, "warm_reset", link)?,
            MishapKind::Cold => self.network.pulse(node, "cold_reset", link)?,
            MishapKind::Unplug | MishapKind::Plug => {
                self.network.switch.is_unplugged[node] = kind == MishapKind::Unplug;
            }
            MishapKind::Stall | MishapKind::Resume => {
                self.network.stations[node].host.is_stalled = kind == MishapKind::Stall;
            }
        }
        Ok(())
    }

    fn watch_links(&mut self, node: usize) -> Result<()> {
        let station: &Station = &self.network.stations[node];
        self.report.replays += u64::from(station.model.is_high(self.replay_pins[node]));
        for to in (0..self.pairs.len()).filter(|&to| to != node) {
            let (pair, link) = (&mut self.pairs[node][to], self.setup.htoe.link(node, to));
            let is_up: bool = station.is_up(link);
            if pair.was_up && !is_up {
                self.report.link_resets += 1;
                self.requesters[node].doubt_recent_writes(to);
                if !pair.may_fall {
                    self.failures
                        .push(format!("node {node} lost its link to node {to}"));
                    pair.may_fall = true;
                }
            }
            if !is_up && !pair.may_lose {
                pair.may_lose = station.get(&format!("peer{link}_writes_lost"))? == 1;
            }
            pair.was_up = is_up;
        }
        Ok(())
    }

    fn collect(&mut self, node: usize) {
        let (host, nodes) = (&mut self.network.stations[node].host, self.pairs.len());
        for packet in host
            .arrivals
            .drain(..)
            .filter(|it| it.kind() == Kind::PostedWrite)
        {
            self.pairs[owner(packet.address(), nodes)][node].writes_taken += 1;
            self.last_progress = self.network.cycle;
        }
        while let Some((cycle, answer)) = host.answers.pop_front() {
            let Some(ending) = self.requesters[node].settle(&answer, cycle) else {
                self.report.duplicated += 1;
                continue;
            };
            self.last_progress = self.network.cycle;
            self.bytes += ending.bytes as u64;
            self.report.corrupted += u64::from(ending.is_wrong);
            self.report.aborted += u64::from(ending.status == Status::TargetAbort);
            self.report.poisoned += u64::from(ending.status == Status::Poison);
            if ending.status == Status::Normal {
                self.latencies.saturating_record(ending.cycles);
            }
        }
    }

    fn offer(&mut self, node: usize) {
        let (network, cycle) = (&*self.network, self.network.cycle);
        let outgoing = network.stations[node].host.outgoing.iter();
        let requests =
            outgoing.filter(|it| !matches!(it.kind(), Kind::ReadResponse | Kind::TargetDone));
        if self.left[node] == 0
            || self.next_offer[node] > cycle as f64
            || requests.count() >= HOST_QUEUE
        {
            return;
        }
        if let Some((request, bytes)) =
            self.requesters[node].draw(cycle, |to| network.is_up(node, to))
        {
            let words: f64 = request.words().len() as f64 / self.setup.exercise.load;
            self.next_offer[node] = self.next_offer[node].max(cycle as f64 - 1.0) + words - 0.5;
            self.network.stations[node].host.outgoing.push_back(request);
            self.left[node] -= 1;
            self.report.sent += 1;
            self.bytes += bytes as u64;
            self.last_progress = cycle;
        }
    }

    fn judge(&mut self) {
        let nodes: usize = self.pairs.len();
        for (from, to) in (0..nodes * nodes).map(|pair| (pair / nodes, pair % nodes)) {
            let missing: i64 = self.writes_missing(from, to);
            match missing {
                ..0 => self.report.duplicated += missing.unsigned_abs(),
                _ if self.pairs[from][to].may_lose => self.report.reported_lost += missing as u64,
                _ => self.report.lost += missing as u64,
            }
        }
        for (requester, station) in self.requesters.iter().zip(&self.network.stations) {
            // A host that has stopped for good takes no responses.
            if !station.host.is_stalled {
                self.report.lost += requester.open_requests() as u64;
            }
        }
        match counter(self.map).filter(|_| self.setup.exercise.pattern == Workload::Counter) {
            Some((target, address)) => self.judge_counter(target, address),
            None => (0..nodes).for_each(|target| self.judge_memory(target)),
        }
        let report: &mut HtoeReport = &mut self.report;
        let unfinished: u64 = report.lost + report.poisoned + report.reported_lost + self.forgotten;
        report.delivered = report.sent.saturating_sub(unfinished);
        let unexplained: bool =
            report.link_resets == 0 && report.poisoned > 0 && !self.refuses_writes();
        for (count, what) in [
            (self.report.lost, "requests lost"),
            (self.report.duplicated, "requests or responses duplicated"),
            (self.report.corrupted, "wrong responses or bytes of memory"),
            (
                u64::from(unexplained) * self.report.poisoned,
                "requests poisoned with every link up",
            ),
            (
                u64::from(self.report.link_resets == 0) * self.left.iter().sum::<u64>(),
                "requests never taken",
            ),
        ] {
            self.failures
                .extend((count > 0).then(|| format!("{what}: {count}")));
        }
    }

    /// A flush fails after a write to a node that exports nothing to the writer.
    fn refuses_writes(&self) -> bool {
        self.map.windows.iter().any(|window| {
            let is_served = |node: &usize| {
                self.map
                    .exports_of(window.target())
                    .any(|it| it.to.contains(node))
            };
            !window.nodes.iter().all(is_served)
        })
    }

    fn judge_memory(&mut self, target: usize) {
        let memory: &Memory = &self.network.stations[target].host.memory;
        let beliefs = || {
            self.requesters
                .iter()
                .map(|requester| &requester.beliefs[target])
        };
        let touched: BTreeSet<u64> = beliefs()
            .flat_map(|belief| belief.reference.touched())
            .chain(memory.touched())
            .collect();
        let differs = |&address: &u64| {
            let belief = &self.requesters[owner(address, self.pairs.len())].beliefs[target];
            !belief.unknown.contains(&address)
                && belief.reference.byte(address) != memory.byte(address)
        };
        if !self.network.stations[target].host.is_stalled {
            self.report.corrupted += touched.into_iter().filter(differs).count() as u64;
        }
    }

    fn judge_counter(&mut self, target: usize, address: u64) {
        let before: u64 = Memory::default().word(address);
        let gained: u64 =
            (self.network.stations[target].host.memory.word(address)).wrapping_sub(before);
        let seen = self
            .requesters
            .iter()
            .flat_map(|requester| &requester.counts_seen);
        let seen: Vec<u64> = seen.map(|old| old.wrapping_sub(before)).collect();
        let distinct: BTreeSet<u64> = seen.iter().copied().filter(|&old| old < gained).collect();
        let (answered, unsure) = (seen.len() as u64, self.report.poisoned + self.forgotten);
        self.report.counter = Some(gained);
        self.report.corrupted += answered - distinct.len() as u64;
        if !(answered..=answered + unsure).contains(&gained) {
            self.failures.push(format!(
                "the counter gained {gained} from {answered} additions"
            ));
        }
    }
}

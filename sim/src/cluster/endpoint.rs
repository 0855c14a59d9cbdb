//! A user on one pair of a node's streams. It keeps what it sees until the batch is over.

use anyhow::Result;
use rand::Rng;

use super::Setup;
use crate::Random;
use crate::axis::{Pins, Sink, Source, Stalls};
use crate::scoreboard::{Bytes, Scoreboard};
use crate::timing::{Departure, Timing};
use crate::traffic::{Fabric, Frame, Schedule, random_stream};
use crate::verilator::{Library, Model};

struct Arrived {
    source: usize,
    bytes: Vec<u8>,
    cycle: u64,
    is_marked: bool,
}

pub struct Endpoint<'a> {
    node: usize,
    pub index: usize,
    /// Endpoints on each node.
    count: usize,
    hosts: usize,
    /// The bit of `tdest` and `tid` that marks a frame unordered, above every node's number.
    unordered_bit: usize,
    /// The share of frames that are marked.
    unordered_share: f64,
    marks: Random,
    mtu: usize,
    pub schedule: Schedule<'a>,
    pub source: Source,
    pub sink: Sink,
    departures: Vec<(usize, Bytes, Departure)>,
    arrivals: Vec<Arrived>,
    pub misaddressed: u64,
    pub marked: u64,
}

impl<'a> Endpoint<'a> {
    pub fn new(library: &Library, node: usize, index: usize, setup: Setup<'a>) -> Result<Self> {
        let Setup {
            network, traffic, ..
        } = setup;
        let suffix: String = if index == 0 {
            String::new()
        } else {
            index.to_string()
        };
        let input: Pins = Pins::find(library, &format!("s{suffix}_axis"))?;
        let output: Pins = Pins::find(library, &format!("m{suffix}_axis"))?;
        let addresses: usize = input.addresses(library) >> usize::from(network.is_adaptive);
        let fabric: Fabric = Fabric {
            ports: network.hosts,
            dimensions: network.pattern_sides(),
            addresses,
            word_bytes: input.word_bytes,
            whole_words: false,
        };
        let count: usize = setup.node.endpoints;
        let stalls = |chance: f64, side: &str| {
            Stalls::new(
                chance,
                random_stream(traffic.seed, side, node * count + index),
            )
        };
        Ok(Self {
            node,
            index,
            count,
            hosts: network.hosts,
            unordered_bit: addresses,
            unordered_share: setup.scenario.unordered,
            marks: random_stream(traffic.seed, "marks", node * count + index),
            mtu: setup.node.mtu,
            schedule: Schedule::of_endpoint(
                traffic,
                fabric,
                node,
                index,
                *setup
                    .scenario
                    .endpoint_loads
                    .get(index)
                    .unwrap_or(&traffic.load),
            ),
            source: Source::new(input, stalls(traffic.source_stall, "source")),
            sink: Sink::new(output, stalls(traffic.sink_stall, "sink"))
                .in_pieces_of(setup.node.mtu),
            departures: Vec::new(),
            arrivals: Vec::new(),
            misaddressed: 0,
            marked: 0,
        })
    }

    /// `cycle` counts from when traffic began, and is `None` while no frame may start.
    #[inline]
    pub fn drive(&mut self, model: &mut Model, cycle: Option<u64>, is_stopped: bool) {
        self.source.drive(model, || {
            let mut frame: Frame = self.schedule.next_frame(cycle?)?;
            if self.marks.random_bool(self.unordered_share) {
                frame.destination |= self.unordered_bit;
            }
            Some(frame)
        });
        self.sink.is_stopped = is_stopped;
        self.sink.drive(model);
    }

    /// Whether a word moved, or would have but for the test's own hesitation.
    #[inline]
    pub fn sample(&mut self, model: &Model, cycle: u64) -> bool {
        let is_holding_back: bool = self.source.frame().is_some() && !self.source.is_waiting();
        let accepted: bool = self.source.sample(model, |frame| {
            match frame.destination % self.unordered_bit < self.hosts {
                true => self.departures.push((
                    frame.destination,
                    frame.bytes.clone(),
                    frame.departure(cycle),
                )),
                false => self.misaddressed += 1,
            }
        });
        let offered: bool = self.sink.sample(model, cycle, |arrival| {
            self.arrivals.push(Arrived {
                source: arrival.source,
                bytes: arrival.bytes.to_vec(),
                cycle: arrival.cycle,
                is_marked: arrival.is_marked,
            });
        });
        is_holding_back || accepted || (offered && !self.sink.is_stopped)
    }

    /// The number by which the scoreboard knows this endpoint's twin on `node`. A node's unordered frames
    /// come from a twin of their own.
    fn address(&self, node: usize) -> usize {
        node * self.count + self.index
    }

    pub fn post_departures(&mut self, scoreboard: &mut Scoreboard) {
        for (destination, bytes, departure) in std::mem::take(&mut self.departures) {
            let is_unordered: bool = destination >= self.unordered_bit && bytes.len() <= self.mtu;
            let tid: usize = self.node + if is_unordered { self.unordered_bit } else { 0 };
            let route = (
                self.address(tid),
                self.address(destination % self.unordered_bit),
            );
            if is_unordered {
                scoreboard.allow_any_order(route);
            }
            scoreboard.expect(route, bytes, departure);
        }
    }

    /// `timings` has an entry for each of a node's endpoints.
    pub fn post_arrivals(&mut self, scoreboard: &mut Scoreboard, timings: &mut [Timing]) {
        for arrived in std::mem::take(&mut self.arrivals) {
            let route = (self.address(arrived.source), self.address(self.node));
            if arrived.is_marked {
                self.marked += 1;
                scoreboard.check_cut_short(route, &arrived.bytes);
            } else if let Some(departure) = scoreboard.check(route, &arrived.bytes, arrived.cycle) {
                timings[self.index].record(departure, arrived.cycle, arrived.bytes.len());
            }
        }
    }
}

//! One node of a cluster: its model, its clock, and all that is attached to its ports.

use std::ops::Range;

use anyhow::Result;
use linkloom_plan::{Hop, Routes};
use rand::Rng;

use super::Setup;
use super::collective::Member;
use super::controls::Controls;
use super::endpoint::Endpoint;
use super::link::{Incoming, Link, Outbox};
use crate::console::Serial;
use crate::line::ClockPair;
use crate::traffic::random_stream;
use crate::verilator::{Library, Model, Pin};

/// Nodes leave their first reset up to this many cycles apart.
const POWER_UP_SPREAD: u64 = 64;

struct UserClock {
    pin: Pin,
    ratio: f64,
    phase: f64,
}

/// One of the node's counters, followed across resets.
#[derive(Clone, Copy)]
pub struct Counter {
    pin: Pin,
    before_reset: u64,
}

pub struct Node<'a> {
    pub number: usize,
    pub model: Model,
    pub links: Vec<Link>,
    pub endpoints: Vec<Endpoint<'a>>,
    pub serial: Option<Serial>,
    pub member: Option<Member>,
    controls: Controls,
    /// The fastest clock allowed, and this node's.
    clocks: ClockPair,
    user_clock: Option<UserClock>,
    /// A bit for each endpoint, where the users' logic has a clock of its own.
    user_rst: Option<Pin>,
    /// `wait{q}_output` and `wait{q}_vc` of each queue.
    waits: Vec<(Pin, Option<Pin>)>,
    link_up: Pin,
    link_replay: Pin,
    up_links: u128,
    pub drops: Counter,
    pub losses: Counter,
    pub stalled_until: u64,
    pub was_reset: bool,
    /// Cycles of its own clock.
    pub cycles: u64,
    /// When a link last came up, and how often one went down.
    pub last_up: u64,
    pub link_falls: u64,
    /// When its users last had anything to do.
    pub last_active: u64,
}

impl<'a> Node<'a> {
    pub fn new(
        library: &Library,
        mut model: Model,
        number: usize,
        ppm: f64,
        setup: Setup<'a>,
    ) -> Result<Self> {
        let settings = setup.node;
        let strapped: usize = setup.scenario.miswiring.node_id(number);
        model.set(library.pin("node_id")?, strapped as u64);
        model.settle();
        let mut controls: Controls = Controls::new(library)?;
        controls.reset_cycles =
            random_stream(setup.traffic.seed, "power", number).random_range(1..=POWER_UP_SPREAD);
        let users: usize = if number < setup.network.hosts {
            settings.endpoints
        } else {
            0
        };
        let wait = |queue: usize| {
            let pin = |signal: &str| library.optional_pin(&format!("wait{queue}_{signal}"));
            Some((pin("output")?, pin("vc")))
        };
        let counter = |name: &str| {
            library.pin(name).map(|pin| Counter {
                pin,
                before_reset: 0,
            })
        };
        Ok(Self {
            number,
            links: (0..settings.links)
                .map(|port| Link::new(library, &mut model, port))
                .collect::<Result<_>>()?,
            model,
            endpoints: (0..users)
                .map(|index| Endpoint::new(library, number, index, setup))
                .collect::<Result<_>>()?,
            serial: None,
            member: None,
            controls,
            clocks: ClockPair::new([settings.lane.cable.ppm, ppm]),
            user_clock: library.optional_pin("user_clk").map(|pin| UserClock {
                pin,
                ratio: setup.scenario.user_clock_ratio,
                phase: 0.0,
            }),
            user_rst: library.optional_pin("user_rst"),
            waits: (0..).map_while(wait).collect(),
            link_up: library.pin("link_up")?,
            link_replay: library.pin("link_replay")?,
            up_links: 0,
            drops: counter("drop_count")?,
            losses: counter("loss_count")?,
            stalled_until: 0,
            was_reset: false,
            cycles: 0,
            last_up: 0,
            link_falls: 0,
            last_active: 0,
        })
    }

    pub fn first_words(&self) -> Outbox {
        self.links
            .iter()
            .map(|link| vec![link.pins.sent(&self.model, 0)])
            .collect()
    }

    /// The ports that have a cable.
    pub fn cabled(&self) -> impl Iterator<Item = (usize, &Incoming)> {
        let ports = self.links.iter().enumerate();
        ports.filter_map(|(port, link)| Some((port, link.incoming.as_ref()?)))
    }

    pub fn is_up(&self, port: usize) -> bool {
        self.up_links >> port & 1 == 1
    }

    /// In reset, or having its routes written.
    pub fn is_held(&self) -> bool {
        self.controls.is_busy() || self.user_rst.is_some_and(|pin| self.model.is_high(pin))
    }

    pub fn count(&self, counter: Counter) -> u64 {
        let in_reset: bool = self.controls.reset_cycles > 0;
        counter.before_reset
            + if in_reset {
                0
            } else {
                self.model.get(counter.pin) as u64
            }
    }

    pub fn reset(&mut self, cycles: u64) {
        self.drops.before_reset = self.count(self.drops);
        self.losses.before_reset = self.count(self.losses);
        self.controls.reset_cycles = cycles;
        self.was_reset = true;
    }

    pub fn reroute(&mut self, routes: &Routes) {
        self.controls.load(routes, self.number, self.links.len());
    }

    pub fn queues(&self) -> usize {
        self.waits.len()
    }

    /// What the packet at the head of a queue wants. Ports past the links are endpoints.
    pub fn wait(&self, queue: usize) -> Option<Hop> {
        let (output, vc) = self.waits[queue];
        Some(Hop {
            port: self.model.get(output).checked_ilog2()? as usize,
            vc: vc.map_or(0, |vc| self.model.get(vc) as usize),
        })
    }

    /// Runs its share of `cycles`, on the words that were sent before them.
    pub fn advance(
        &mut self,
        cycles: Range<u64>,
        traffic_start: Option<u64>,
        heard: &[Outbox],
        outbox: &mut Outbox,
    ) {
        for incoming in self
            .links
            .iter_mut()
            .filter_map(|link| link.incoming.as_mut())
        {
            incoming.carry(heard);
        }
        outbox.iter_mut().for_each(Vec::clear);
        for now in cycles {
            if self.clocks.step()[1] {
                self.step(now, traffic_start);
                for (link, sent) in self.links.iter_mut().zip(&mut *outbox) {
                    link.send(&self.model, sent);
                }
            }
        }
    }

    fn step(&mut self, now: u64, traffic_start: Option<u64>) {
        let in_reset: bool = self.controls.drive(&mut self.model);
        if let Some(serial) = self.serial.as_mut().filter(|_| !in_reset) {
            serial.step(&mut self.model);
        }
        for link in &mut self.links {
            link.receive(&mut self.model);
        }
        if let Some(clock) = &mut self.user_clock {
            clock.phase += clock.ratio;
            let (pin, edges) = (clock.pin, clock.phase as usize);
            clock.phase = clock.phase.fract();
            for _ in 0..edges {
                self.serve_users(now, traffic_start, in_reset);
                for level in [false, true] {
                    self.model.set(pin, level);
                    self.model.evaluate();
                }
            }
        } else {
            self.serve_users(now, traffic_start, in_reset);
        }
        match &mut self.member {
            Some(member) if in_reset || traffic_start.is_none() => {
                member.reset(&mut self.model, traffic_start.is_some());
            }
            Some(member) => {
                member.step(&mut self.model, now, now < self.stalled_until);
                self.last_active = self.last_active.max(member.last_active);
            }
            None => {}
        }
        self.model.settle();
        self.model.rise();
        self.cycles += 1;
        self.watch_links(now);
    }

    /// Drives the streams for their coming edge, and notes what moves at it. The outputs follow no
    /// input, so they can be read at once.
    fn serve_users(&mut self, now: u64, traffic_start: Option<u64>, in_reset: bool) {
        let cycle: Option<u64> = traffic_start.map(|start| now - start);
        // The users' logic shares the reset.
        let resets: Option<u128> = self.user_rst.map(|pin| self.model.get(pin));
        for (index, endpoint) in self.endpoints.iter_mut().enumerate() {
            if resets.map_or(in_reset, |resets| resets >> index & 1 == 1) {
                endpoint.source.abandon();
                endpoint.sink.abandon();
                endpoint.drive(&mut self.model, None, true);
                continue;
            }
            endpoint.drive(&mut self.model, cycle, now < self.stalled_until);
            if endpoint.sample(&self.model, cycle.unwrap_or(0)) {
                self.last_active = now;
            }
        }
    }

    fn watch_links(&mut self, now: u64) {
        let (up, replaying) = (
            self.model.get(self.link_up),
            self.model.get(self.link_replay),
        );
        if up != self.up_links {
            self.link_falls += u64::from((self.up_links & !up).count_ones());
            if up & !self.up_links != 0 {
                self.last_up = now;
            }
            self.up_links = up;
        }
        if replaying != 0 {
            for (port, link) in self.links.iter_mut().enumerate() {
                link.replays += (replaying >> port) as u64 & 1;
            }
        }
    }
}

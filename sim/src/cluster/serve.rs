//! A run that lasts until a console stops it, and whose routes and numbers that console may change.

use std::time::Instant;

use anyhow::Result;
use linkloom_registers::letter::{Order, Request, Unframer, frame, orders_in};
use linkloom_registers::{node, routing};

use super::node::Node;
use super::run::Course;
use super::{Cluster, ClusterReport};
use crate::aurora::{DELAYS_TO_COME_UP, UP_WITHIN_CYCLES};
use crate::console::Serial;
use crate::verilator::Library;
use crate::{Console, Report};

/// Longer than a write takes to show on the links, once its reply has begun to arrive.
const SETTLING_CYCLES: u64 = 2000;

impl Cluster<'_> {
    /// Gives a node a terminal.
    fn attach(&mut self, library: &Library, number: usize) -> Result<&mut Serial> {
        let node: &mut Node = &mut self.nodes[number];
        Ok(node.serial.insert(Serial::new(library, &mut node.model)?))
    }

    /// Tells each node its number over its own UART, in place of `linkloom ctl assign`.
    pub(super) fn assign_numbers(&mut self, library: &Library) -> Result<()> {
        for number in 0..self.nodes.len() {
            let value: u32 = node::ASSIGNED_NUMBER.put(number as u32) | node::IS_ASSIGNED.mask();
            let request: Request = Request {
                path: &[],
                orders: &[Order::Write(node::ASSIGN.address(0), value)],
                tag: 0,
            };
            let serial: &mut Serial = self.attach(library, number)?;
            serial.terminal.to_send.extend(frame(&request.encode()));
        }
        Ok(())
    }

    /// Offers the traffic and plays the faults until `console` stops, then drains and judges.
    pub fn serve(
        mut self,
        library: &Library,
        console: &dyn Console,
    ) -> Result<Report<ClusterReport>> {
        self.attach(library, console.node())?;
        let started: Instant = Instant::now();
        let mut course: Course = Course::default();
        let mut faults = self.setup.scenario.faults.iter().peekable();
        let mut unframer: Unframer = Unframer::default();
        let mut announce_at: Option<u64> =
            Some(UP_WITHIN_CYCLES + DELAYS_TO_COME_UP * self.delay());
        // When the last disturbing write will have taken effect: unknown until it is answered.
        let mut settled_at: u64 = 0;
        while !console.is_stopped() {
            if self.traffic_start.is_none() && self.has_recovered() && self.cycle >= settled_at {
                course.up_cycles = self.nodes.iter().map(|node| node.last_up).max();
                course.window[0] = self.totals();
                self.traffic_start = Some(self.cycle);
            }
            if let Some(start) = self.traffic_start {
                while let Some(fault) = faults.next_if(|fault| start + fault.at <= self.cycle) {
                    self.apply(&fault.action);
                }
            }
            if announce_at.take_if(|at| self.cycle >= *at).is_some() {
                console.announce();
            }

            let serial: Option<&mut Serial> = self.nodes[console.node()].serial.as_mut();
            let serial: &mut Serial = serial.expect("the console is attached");
            if settled_at == u64::MAX && !serial.terminal.received.is_empty() {
                settled_at = self.cycle + SETTLING_CYCLES;
            }
            let typed = serial.exchange(console).into_iter();
            let letters: Vec<Vec<u8>> = typed.filter_map(|byte| unframer.push(byte)).collect();
            if letters.iter().any(|letter| may_lose_frames(letter)) {
                self.disturb();
                settled_at = u64::MAX;
            }
            if self.cycle >= settled_at && self.is_whole() {
                self.scoreboard.stop_excusing();
            }

            self.follow_tuning();
            let next_fault = self.traffic_start.zip(faults.peek());
            self.advance(next_fault.map_or(u64::MAX, |(start, fault)| start + fault.at));
        }
        course.window[1] = self.totals();
        self.drain(&mut course);
        let (details, failures) = self.judge(&course);
        Ok(Report::new(details, failures, self.cycle, started))
    }

    /// Whether every node runs, and every cable that is plugged in is up.
    fn is_whole(&self) -> bool {
        !self.nodes.iter().any(Node::is_held)
            && !(self.down_links()).any(|(_, incoming)| self.is_plugged(incoming))
    }

    fn follow_tuning(&mut self) {
        let ratios: &[f64] = &self.setup.scenario.miswiring.tuned_ber;
        if ratios.is_empty() {
            return;
        }
        let cables = self.setup.scenario.miswiring.cables(self.setup.network);
        for (from, to) in cables.iter().flat_map(|it| [(it.a, it.b), (it.b, it.a)]) {
            let sender: &Node = &self.nodes[from.0];
            let tuning: Option<usize> = sender.links[from.1].tuning(&sender.model);
            self.incoming(to).tune(tuning, ratios);
        }
    }

    fn drain(&mut self, course: &mut Course) {
        let Some(start) = self.traffic_start else {
            course.silent_since = Some(0);
            return;
        };
        let stopped: u64 = self.cycle;
        for user in self.nodes.iter_mut().flat_map(|node| &mut node.endpoints) {
            course.saturated |= user.schedule.is_saturated(stopped - start);
            user.schedule.stop();
        }
        loop {
            let active = self.nodes.iter().map(|node| node.last_active);
            let active: u64 = active.fold(start, u64::max);
            let idle: u64 = self.cycle - active.max(stopped);
            if idle >= self.quiet_cycles() && self.is_drained(self.cycle - start) {
                return;
            }
            course.flooded = self.is_flooded();
            if course.flooded || idle >= self.patience() {
                course.silent_since = (!course.flooded).then_some(active - start);
                return;
            }
            self.advance(u64::MAX);
        }
    }
}

/// Whether a letter changes routes or a number. Nothing on a node's ports shows that.
fn may_lose_frames(letter: &[u8]) -> bool {
    let addresses: [u32; 2] = [routing::CHANGE.address(0), node::ASSIGN.address(0)];
    orders_in(letter).any(|order| matches!(order, Order::Write(at, _) if addresses.contains(&at)))
}

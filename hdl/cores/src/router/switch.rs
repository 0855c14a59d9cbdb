//! Queues, arbiters and a crossbar with only the crosspoints that are asked for.
//!
//! Ports: one `arrival` for each queue, whose tag is a position in that queue's list of outputs.
//! One `departure` for each output, whose tag is the sender's position among the queues that can
//! reach it. Frames leave a queue in order, and never interleave at an output.
//! Timing: 2 cycles from `arrival` to `departure` when idle, or 3 through block RAM.
//! Reset: drops everything inside.

use linkloom_verilog::dialect::*;

use super::{Output, Queue};
use crate::primitives::index_bits;
use crate::stream::{WordsIn, WordsOut};

/// A crosspoint, and its position as each side counts.
#[derive(LogicInterface)]
struct Crosspoint {
    queue: Int,
    slot: Int,
    output: Int,
    rank: Int,
}

#[derive(LogicBlock, Default)]
pub struct Switch {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: Vec<WordsIn>,
    pub departure: Vec<WordsOut>,

    queue: Vec<Queue>,
    output: Vec<Output>,
    grants: Vec<Wire<Local>>,
    requests: Vec<Wire<Local>>,
    valids: Vec<Wire<Local>>,
    lasts: Vec<Wire<Local>>,
    cross: Vec<Crosspoint>,
}

impl Switch {
    /// `reach` lists, for each queue, the outputs that its frames can go to. Every output from 0 to
    /// the highest named must be in some list.
    pub fn new(reach: &[Vec<usize>], depth: usize, width: usize) -> Self {
        let outputs: usize = reach
            .iter()
            .flatten()
            .max()
            .map_or(0, |highest| highest + 1);
        let mut fan_in: Vec<usize> = vec![0; outputs];
        let mut cross: Vec<Crosspoint> = Vec::new();
        for (queue, targets) in reach.iter().enumerate() {
            for (slot, &output) in targets.iter().enumerate() {
                cross.push(Crosspoint {
                    queue: Int(queue),
                    slot: Int(slot),
                    output: Int(output),
                    rank: Int(fan_in[output]),
                });
                fan_in[output] += 1;
            }
        }
        let bit_per_queue = || fan_in.iter().map(|&queues| Wire::new(queues)).collect();
        Self {
            about: About::new(
                "switch",
                format!(
                    "A cut-through crossbar from {} queues to {outputs} outputs.",
                    reach.len()
                ),
            ),
            arrival: reach
                .iter()
                .map(|targets| WordsIn::new(width, index_bits(targets.len())))
                .collect(),
            departure: fan_in
                .iter()
                .map(|&queues| WordsOut::new(width, index_bits(queues)))
                .collect(),
            queue: reach
                .iter()
                .map(|targets| Queue::new(depth, width, targets.len()))
                .collect(),
            output: fan_in
                .iter()
                .map(|&queues| Output::new(queues, width))
                .collect(),
            grants: reach
                .iter()
                .map(|targets| Wire::new(targets.len()))
                .collect(),
            requests: bit_per_queue(),
            valids: bit_per_queue(),
            lasts: bit_per_queue(),
            cross,
            ..Self::default()
        }
    }
}

impl Logic for Switch {
    #[hdl_gen]
    #[rustfmt::skip]
    fn update(&mut self) {
        for x in 0..self.cross.len() {
            self.requests[self.cross[x].output.val()].next = self.requests[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].request.val().get_bit(self.cross[x].slot.val()));
            self.valids[self.cross[x].output.val()].next = self.valids[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].valid.val());
            self.lasts[self.cross[x].output.val()].next = self.lasts[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].last.val());
            self.output[self.cross[x].output.val()].word[self.cross[x].rank.val()].next =
                self.queue[self.cross[x].queue.val()].word.val();
            self.grants[self.cross[x].queue.val()].next = self.grants[self.cross[x].queue.val()].val()
                .replace_bit(self.cross[x].slot.val(), self.output[self.cross[x].output.val()].grant.val().get_bit(self.cross[x].rank.val()));
        }
        for q in 0..self.queue.len() {
            clock!(self, clock, queue[q]);
            self.queue[q].rst.next = self.rst.val();
            self.queue[q].grant.next = self.grants[q].val();
            WordsIn::link(&mut self.arrival[q], &mut self.queue[q].arrival);
        }
        for o in 0..self.output.len() {
            clock!(self, clock, output[o]);
            self.output[o].rst.next = self.rst.val();
            self.output[o].request.next = self.requests[o].val();
            self.output[o].valid.next = self.valids[o].val();
            self.output[o].last.next = self.lasts[o].val();
            WordsOut::link(&mut self.departure[o], &mut self.output[o].departure);
        }
    }
}

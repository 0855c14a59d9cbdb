//! Queues, arbiters and a crossbar with only the crosspoints that are asked for.
//!
//! Ports: one `arrival` for each queue, whose tag is a position in that queue's list of outputs.
//! One `departure` for each output, whose tag is the sender's position among the queues that can
//! reach it. Frames leave a queue in order, and never interleave at an output.
//! `drain` has an entry for each queue behind credits; those come first. `head` shows what each
//! queue is waiting for, if asked for.
//! Timing: 2 cycles from `arrival` to `departure` when idle, or 3 through block RAM.
//! Reset: drops everything inside.

use linkloom_verilog::dialect::*;

use super::{DrainOut, Gate, Output, Queue, QueueShape};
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

#[derive(LogicInterface)]
pub struct Head {
    pub request: Wire<Out>,
    pub word: Wire<Out>,
}

#[derive(LogicBlock, Default)]
pub struct Switch {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: Vec<WordsIn>,
    pub departure: Vec<WordsOut>,
    pub blocked: Vec<Wire<In>>,
    pub drain: Vec<DrainOut>,
    pub head: Vec<Head>,

    queue: Vec<Queue>,
    output: Vec<Output>,
    grants: Vec<Wire<Local>>,
    requests: Vec<Wire<Local>>,
    valids: Vec<Wire<Local>>,
    lasts: Vec<Wire<Local>>,
    cross: Vec<Crosspoint>,
    discarded: Vec<Const>,
}

impl Switch {
    /// There is a gate for each output, and every output is in some queue's list.
    pub fn new(queues: &[QueueShape], gates: &[Gate], width: usize, shows_heads: bool) -> Self {
        let mut fan_in: Vec<usize> = vec![0; gates.len()];
        let mut cross: Vec<Crosspoint> = Vec::new();
        for (queue, shape) in queues.iter().enumerate() {
            for (slot, output) in shape
                .outputs
                .iter()
                .enumerate()
                .filter_map(|(slot, output)| Some((slot, (*output)?)))
            {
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
        let output: Vec<Output> = fan_in
            .iter()
            .zip(gates)
            .map(|(&queues, &gate)| Output::new(queues, width, gate))
            .collect();
        let (outputs, slots) = (gates.len(), queues.iter().map(|shape| shape.outputs.len()));
        Self {
            about: About::new(
                "switch",
                format!(
                    "A cut-through crossbar from {} queues to {outputs} outputs.",
                    queues.len()
                ),
            ),
            arrival: slots
                .clone()
                .map(|slots| WordsIn::new(width, index_bits(slots)))
                .collect(),
            blocked: output
                .iter()
                .map(|output| Wire::new(output.blocked.width()))
                .collect(),
            drain: queues
                .iter()
                .filter(|shape| shape.behind_credits)
                .map(|_| DrainOut::default())
                .collect(),
            head: slots
                .clone()
                .filter(|_| shows_heads)
                .map(|slots| Head {
                    request: Wire::new(slots),
                    word: Wire::new(width),
                })
                .collect(),
            departure: fan_in
                .iter()
                .map(|&queues| WordsOut::new(width, index_bits(queues)))
                .collect(),
            queue: queues
                .iter()
                .map(|shape| Queue::new(shape, width))
                .collect(),
            output,
            grants: slots.map(Wire::new).collect(),
            discarded: queues
                .iter()
                .map(|shape| Word::from_bits(shape.outputs.iter().map(Option::is_none)).into())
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
        for q in 0..self.queue.len() {
            self.grants[q].next = self.discarded[q].val();
        }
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
        for q in 0..self.drain.len() {
            DrainOut::link(&mut self.drain[q], &mut self.queue[q].drain[0]);
        }
        for q in 0..self.head.len() {
            self.head[q].request.next = self.queue[q].request.val();
            self.head[q].word.next = self.queue[q].word.val();
        }
        for o in 0..self.output.len() {
            self.output[o].blocked.next = self.blocked[o].val();
            clock!(self, clock, output[o]);
            self.output[o].rst.next = self.rst.val();
            self.output[o].request.next = self.requests[o].val();
            self.output[o].valid.next = self.valids[o].val();
            self.output[o].last.next = self.lasts[o].val();
            WordsOut::link(&mut self.departure[o], &mut self.output[o].departure);
        }
    }
}

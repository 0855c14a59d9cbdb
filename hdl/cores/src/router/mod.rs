//! The stand-alone router: a cut-through packet switch between AXI4-Stream ports.
//!
//! Ports: `s_axis[p].tdest` is the output port, and `m_axis[p].tid` the input port. Bit `p` of
//! `dropped` pulses for each frame that input `p` sent to a port that does not exist.
//! Timing: 2 cycles from a word accepted to that word valid when idle, or 3 with block RAM.
//! Reset: drops every frame inside.

mod asker;
mod chooser;
mod early_asker;
mod ingress;
mod outlook;
mod output;
mod queue;
mod referee;
mod scheduler;
mod switch;

use linkloom_verilog::dialect::*;

use crate::primitives::{RamStyle, index_bits};
use crate::stream::{AxisIn, AxisOut, Payload, WordsOut};
pub use asker::Asker;
pub use chooser::Chooser;
pub use early_asker::EarlyAsker;
pub use ingress::Ingress;
pub use outlook::{Detouring, Outlook, OutlookIn, OutlookOut, Steering};
pub use output::Output;
pub use queue::{DrainIn, DrainOut, Queue, QueueShape};
pub use referee::Referee;
pub use scheduler::{Classes, Scheduler, WEIGHT_BITS};
pub use switch::{Channels, Pace, Switch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RouterShape {
    pub ports: usize,
    /// Bits of `tdata`.
    pub width: usize,
    pub vcs: usize,
    /// Words in each virtual channel's buffer.
    pub buffer: usize,
    pub keep: bool,
}

impl RouterShape {
    /// Queues at each input. Each serves its own outputs, so more than one a port would be idle.
    pub fn queues(self) -> usize {
        self.vcs.min(self.ports)
    }

    /// Bits of `tdest` and `tid`.
    pub fn port_bits(self) -> usize {
        index_bits(self.ports)
    }

    pub fn uses_block_ram(self) -> bool {
        RamStyle::for_depth(self.buffer) == RamStyle::Block
    }

    fn payload(self) -> Payload {
        Payload::new(self.width, self.keep)
    }

    /// The outputs that virtual channel `vc` serves. One channel for each pair of ports keeps
    /// frames in order, and leaves the crossbar no larger than with a single channel.
    fn reach(self, vc: usize) -> Vec<usize> {
        (vc..self.ports).step_by(self.queues()).collect()
    }
}

#[derive(LogicBlock, Default)]
pub struct Router {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: Vec<AxisIn>,
    pub m_axis: Vec<AxisOut>,
    pub dropped: Wire<Out>,

    ingress: Vec<Ingress>,
    switch: Switch,
    payload: Payload,
    queues: Int,
}

impl Router {
    pub fn new(shape: RouterShape) -> Self {
        let RouterShape {
            ports,
            width,
            buffer,
            ..
        } = shape;
        let (payload, queues) = (shape.payload(), shape.queues());
        let queue = |queue: usize| QueueShape {
            depth: buffer,
            outputs: shape.reach(queue % queues).into_iter().map(Some).collect(),
            behind_credits: false,
            channels: 0..1,
            detours: 0,
        };
        let all_queues: Vec<QueueShape> = (0..ports * queues).map(queue).collect();
        let summary: String = format!(
            "A cut-through packet switch: {ports} AXI4-Stream ports of {width} bits, with {queues} x {buffer} \
             words of buffer at each input.\n\n\
             `tdest` is the output port, and is constant within a frame. `tid` is the input port. Bit p of \
             `dropped` pulses for each frame that input p sent to a port that does not exist. `rst` is \
             synchronous and active high, and drops every frame inside."
        );
        Self {
            about: About::new("router", summary),
            s_axis: (0..ports)
                .map(|_| AxisIn::new(payload, shape.port_bits()))
                .collect(),
            m_axis: (0..ports)
                .map(|_| AxisOut::new(payload, shape.port_bits()))
                .collect(),
            dropped: Wire::new(ports),
            ingress: (0..ports).map(|_| Ingress::new(shape)).collect(),
            switch: Switch::new(&all_queues, &vec![1; ports], payload.width(), Pace::Direct),
            payload,
            queues: Int(queues),
            ..Self::default()
        }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, switch);
        self.switch.rst.next = self.rst.val();
        for p in 0..self.ingress.len() {
            clock!(self, clock, ingress[p]);
            self.ingress[p].rst.next = self.rst.val();
            AxisIn::link(&mut self.s_axis[p], &mut self.ingress[p].s_axis);
            for vc in 0..self.queues.val() {
                WordsOut::join(
                    &mut self.ingress[p].channel[vc],
                    &mut self.switch.arrival[p * self.queues.val() + vc],
                );
            }
            self.dropped.next = self
                .dropped
                .val()
                .replace_bit(p, self.ingress[p].dropped.val());

            self.m_axis[p].tdata.next =
                self.switch.departure[p].word.val() >> self.payload.data.val();
            self.m_axis[p].tkeep.next =
                self.switch.departure[p].word.val() >> self.payload.keep.val();
            self.m_axis[p].tvalid.next = self.switch.departure[p].valid.val();
            self.m_axis[p].tlast.next = self.switch.departure[p].last.val();
            self.m_axis[p].tid.next = self.switch.departure[p].tag.val();
            self.switch.departure[p].ready.next = self.m_axis[p].tready.val();
        }
    }
}

//! Keeps turns fair within each virtual channel of one output.
//!
//! The output has a single round-robin pointer, which frames on one channel move while another
//! waits for credit. That alone could let one queue take every credit. So a queue that has had a
//! turn on a channel yields for as long as one that has not is waiting for it.
//!
//! Ports: `request`, `vc` and `yields` have an entry for each queue; `vc` matters only between
//! frames. `moves` is a word leaving from the queue that `connected` names, on channel `moving_vc`
//! if it is a frame's first. Frames have at least two words.
//! Timing: `yields` follows a frame's start by 3 cycles, and never holds up the connected queue.
//! Reset: nobody has had a turn.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Turns {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub request: Wire<In>,
    pub vc: Vec<Wire<In>>,
    pub connected: Wire<In>,
    pub moves: Signal<In, Bit>,
    pub is_last: Signal<In, Bit>,
    pub moving_vc: Wire<In>,
    pub yields: Wire<Out>,

    in_frame: DFF<Bit>,
    has_started: DFF<Bit>,
    started_vc: Reg,
    /// For each channel, a bit for each queue that has had its turn in this round.
    served: Vec<Reg>,
    /// For each channel, the queues that want it.
    wanting: Vec<Wire<Local>>,
    is_owed: Vec<DFF<Bit>>,
}

impl Turns {
    pub fn new(queues: usize, vcs: usize) -> Self {
        Self {
            about: About::new(
                "turns",
                "Makes a queue that has had a turn on a virtual channel yield to one that has not.",
            ),
            request: Wire::new(queues),
            vc: wires(queues, index_bits(vcs)),
            connected: Wire::new(queues),
            moving_vc: Wire::new(index_bits(vcs)),
            yields: Wire::new(queues),
            started_vc: Reg::new(index_bits(vcs)),
            served: Reg::many(vcs, queues),
            wanting: wires(vcs, queues),
            is_owed: (0..vcs).map(|_| DFF::default()).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Turns {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, has_started, started_vc);
        if self.moves.val() {
            self.in_frame.d.next = !self.is_last.val();
        }
        self.has_started.d.next = self.moves.val() && !self.in_frame.q.val();
        self.started_vc.d.next = self.moving_vc.val();
        if self.rst.val() {
            self.in_frame.d.next = false;
        }

        self.yields.next = 0.into();
        for v in 0..self.served.len() {
            dff_setup!(self, clock, served[v], is_owed[v]);
            for q in 0..self.vc.len() {
                self.wanting[v].next = self.wanting[v].val().replace_bit(q, self.vc[q].val() == v);
            }
            self.is_owed[v].d.next = (self.request.val()
                & self.wanting[v].val()
                & !self.served[v].q.val()
                & !self.connected.val())
            .any();
            if self.is_owed[v].q.val() {
                self.yields.next = self.yields.val()
                    | (self.served[v].q.val() & self.wanting[v].val() & !self.connected.val());
            }
            if self.has_started.q.val() && self.started_vc.q.val() == v {
                self.served[v].d.next = self.served[v].q.val() | self.connected.val();
                // A second turn means that nobody was owed one, and opens a new round.
                if (self.served[v].q.val() & self.connected.val()).any() {
                    self.served[v].d.next = self.connected.val();
                }
            }
            if self.rst.val() {
                self.served[v].d.next = 0.into();
            }
        }
    }
}

//! The FIFO behind native flow control, which lets the user push back.
//!
//! Ports: `congested` asks the partner to stop while there is still room for all that is on its
//! way. If it does not stop, `overflow` is high for each word that is lost; an open frame then ends
//! marked, and in a stream the next word is marked.
//! Timing: 2 cycles.
//! Reset: empties it. A restart of the channel does not.

use linkloom_verilog::dialect::*;

use crate::primitives::{Fifo, index_bits};
use crate::stream::{BeatsIn, BeatsOut, Payload};

/// Words kept free to end a frame, with the delay of the check allowed for.
const RESERVE: usize = 3;

#[derive(LogicBlock, Default)]
pub struct ReceiveBuffer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: BeatsIn,
    pub m_axis: BeatsOut,
    pub m_axis_tready: Signal<In, Bit>,
    pub congested: Signal<Out, Bit>,
    pub overflow: Signal<Out, Bit>,

    fifo: Fifo,
    level: Reg,
    is_congested: DFF<Bit>,
    is_full: DFF<Bit>,
    in_frame: DFF<Bit>,
    /// A word of this frame, or the last word of a stream, was lost.
    after_loss: DFF<Bit>,
    loses: Signal<Local, Bit>,
    has_lost: DFF<Bit>,

    is_stream: Flag,
    stop_level: Int,
    full_level: Int,
    payload: Payload,
    last_bit: Field,
    user_bit: Field,
}

impl ReceiveBuffer {
    /// `headroom` is how many words can arrive after `congested` rises.
    pub fn new(bytes: usize, depth: usize, headroom: usize, is_stream: bool) -> Self {
        let payload: Payload = Payload::new(8 * bytes, true);
        let user_bit: Field = payload.keep.then(1).then(1);
        Self {
            about: About::new(
                "receive_buffer",
                format!(
                    "{depth} words of buffer, of which {headroom} are for what arrives after a stop."
                ),
            ),
            s_axis: BeatsIn::new(bytes),
            m_axis: BeatsOut::new(bytes),
            fifo: Fifo::new(depth, user_bit.end()),
            level: Reg::new(index_bits(depth + 1)),
            is_stream: Flag::new(is_stream),
            stop_level: Int(depth - RESERVE - headroom),
            full_level: Int(depth - RESERVE),
            payload,
            last_bit: payload.keep.then(1),
            user_bit,
            ..Self::default()
        }
    }
}

impl Logic for ReceiveBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            level,
            is_congested,
            is_full,
            in_frame,
            after_loss,
            has_lost
        );
        clock!(self, clock, fifo);
        self.loses.next =
            self.is_full.q.val() || (!self.is_stream.val() && self.after_loss.q.val());
        self.fifo.rst.next = self.rst.val();
        self.fifo.in_valid.next =
            self.s_axis.tvalid.val() && (!self.loses.val() || self.in_frame.q.val());
        self.fifo.in_data.next = (self.s_axis.tdata.val() << self.payload.data.val())
            | (self.s_axis.tkeep.val() << self.payload.keep.val())
            | ((self.s_axis.tlast.val() || self.loses.val()) << self.last_bit.val())
            | ((self.s_axis.tuser.val() || self.loses.val() || self.after_loss.q.val())
                << self.user_bit.val());
        if self.s_axis.tvalid.val() {
            self.in_frame.d.next =
                !self.is_stream.val() && !self.loses.val() && !self.s_axis.tlast.val();
            self.after_loss.d.next = self.loses.val() && !self.s_axis.tlast.val();
        }
        self.has_lost.d.next = self.s_axis.tvalid.val() && self.loses.val();
        self.overflow.next = self.has_lost.q.val();

        self.fifo.out_ready.next = self.m_axis_tready.val();
        self.m_axis.tvalid.next = self.fifo.out_valid.val();
        self.m_axis.tdata.next = self.fifo.out_data.val() >> self.payload.data.val();
        self.m_axis.tkeep.next = self.fifo.out_data.val() >> self.payload.keep.val();
        self.m_axis.tlast.next = (self.fifo.out_data.val() >> self.last_bit.val()).any();
        self.m_axis.tuser.next = (self.fifo.out_data.val() >> self.user_bit.val()).any();

        if self.fifo.in_valid.val() != (self.fifo.out_valid.val() && self.m_axis_tready.val()) {
            self.level.d.next = self.level.q.val() - 1;
            if self.fifo.in_valid.val() {
                self.level.d.next = self.level.q.val() + 1;
            }
        }
        self.is_full.d.next = self.level.q.val() >= self.full_level.val();
        // Resuming a little lower keeps a steady reader from causing a message every cycle.
        if self.level.q.val() >= self.stop_level.val() {
            self.is_congested.d.next = true;
        } else if self.level.q.val() < self.stop_level.val() - 16 {
            self.is_congested.d.next = false;
        }
        self.congested.next = self.is_congested.q.val();
        if self.rst.val() {
            self.level.d.next = 0.into();
            self.is_full.d.next = false;
            self.in_frame.d.next = false;
            self.after_loss.d.next = false;
        }
    }
}

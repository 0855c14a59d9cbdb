//! Turns AXI4-Stream frames into /SCP/, data, /P/ and /ECP/.
//!
//! With one pair a cycle, /SCP/ and /ECP/ each take a cycle. With more, /SCP/ takes the first pair
//! of a word and the data moves up by one, and /ECP/ takes the last pair of the word after the
//! last. Every lane then soon carries a control symbol, at which a flipped bit must show. A stream
//! is one endless frame whose /SCP/ has a word to itself.
//!
//! Ports: `pair` and `send` are an offer, which is taken while `go` is high. No frame starts unless
//! `may_start`. If `up` falls in mid-frame, the rest of that frame is accepted and discarded.
//! Timing: combinational from `s_axis` to the offer. `tready` does not depend on `s_axis`.
//! Reset: forgets any open frame.

use linkloom_verilog::dialect::*;

use crate::lane::pair::{END, PAD, PAIR_BITS, START, SymbolFields, pair, side_by_side, symbol};
use crate::stream::{AxisIn, Payload};

#[derive(LogicBlock, Default)]
pub struct Framer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: AxisIn,
    pub up: Signal<In, Bit>,
    pub go: Signal<In, Bit>,
    pub may_start: Signal<In, Bit>,
    pub pair: Vec<Wire<Out>>,
    pub send: Wire<Out>,
    /// No frame is on its way out.
    pub is_between: Signal<Out, Bit>,

    in_frame: DFF<Bit>,
    /// The frame's data has been accepted and its /ECP/ is still to go.
    closing: DFF<Bit>,
    /// A one moves through here for the idle cycles after /ECP/.
    resting: Reg,
    discarding: DFF<Bit>,
    /// The last pair of a word, which the shift leaves for the next cycle.
    carry: Reg,
    has_carry: DFF<Bit>,
    is_last: Signal<Local, Bit>,
    may_open: Signal<Local, Bit>,
    opens: Signal<Local, Bit>,
    wants_word: Signal<Local, Bit>,
    has_word: Signal<Local, Bit>,
    data: Vec<Wire<Local>>,
    has_data: Wire<Local>,

    is_stream: Flag,
    shifts: Flag,
    rests: Flag,
    last: Int,
    byte: Vec<Field>,
    at: [SymbolFields; 2],
    start: Const,
    end: Const,
    pad: Const,
}

impl Framer {
    /// At least `gap` idle cycles follow each frame.
    pub fn new(pairs: usize, is_stream: bool, gap: usize) -> Self {
        let shifts: bool = pairs > 1 && !is_stream;
        Self {
            about: About::new(
                "framer",
                "Turns AXI4-Stream frames into /SCP/, data, /P/ and /ECP/.",
            ),
            s_axis: AxisIn::new(Payload::new(16 * pairs, true), 0),
            pair: wires(pairs, PAIR_BITS),
            send: Wire::new(pairs),
            resting: Reg::new(gap),
            carry: Reg::new(PAIR_BITS),
            data: wires(pairs, PAIR_BITS),
            has_data: Wire::new(pairs),
            is_stream: Flag::new(is_stream),
            shifts: Flag::new(shifts),
            rests: Flag::new(gap > 0),
            last: Int(pairs - 1),
            byte: side_by_side(2 * pairs, 8),
            at: [0, 1].map(SymbolFields::at),
            start: pair(START),
            end: pair(END),
            pad: symbol(PAD),
            ..Self::default()
        }
    }
}

impl Logic for Framer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, closing, discarding, carry, has_carry);
        dff_setup!(self, clock, resting);
        self.is_last.next = !self.is_stream.val() && self.s_axis.tlast.val();
        self.is_between.next = !self.in_frame.q.val() && !self.closing.q.val();
        self.may_open.next = self.is_between.val()
            && !self.resting.q.val().any()
            && !self.discarding.q.val()
            && self.may_start.val();
        self.opens.next = self.may_open.val() && (self.is_stream.val() || self.s_axis.tvalid.val());
        self.wants_word.next = self.in_frame.q.val() || (self.shifts.val() && self.may_open.val());
        self.has_word.next = self.wants_word.val() && self.s_axis.tvalid.val();
        self.s_axis.tready.next =
            (self.go.val() && self.wants_word.val()) || self.discarding.q.val();

        for p in 0..self.data.len() {
            self.data[p].next =
                (self.s_axis.tdata.val() >> self.byte[2 * p].val()) << self.at[0].byte.val();
            if self.is_last.val() && !self.s_axis.tkeep.val().get_bit(2 * p + 1) {
                self.data[p].next = self.data[p].val() | (self.pad.val() << self.at[1].all.val());
            } else {
                self.data[p].next = self.data[p].val()
                    | ((self.s_axis.tdata.val() >> self.byte[2 * p + 1].val())
                        << self.at[1].byte.val());
            }
            self.has_data.next = self.has_data.val().replace_bit(
                p,
                self.has_word.val()
                    && (!self.is_last.val() || self.s_axis.tkeep.val().get_bit(2 * p)),
            );
        }

        for p in 0..self.pair.len() {
            if !self.shifts.val() {
                self.pair[p].next = self.data[p].val();
                self.send.next = self
                    .send
                    .val()
                    .replace_bit(p, self.has_data.val().get_bit(p));
            } else if p == 0 {
                self.pair[p].next = self.carry.q.val();
                self.send.next = self.send.val().replace_bit(p, self.has_carry.q.val());
            } else {
                self.pair[p].next = self.data[p - 1].val();
                self.send.next = self
                    .send
                    .val()
                    .replace_bit(p, self.has_data.val().get_bit(p - 1));
            }
        }
        if self.is_between.val() {
            self.pair[0].next = self.start.val();
        }
        self.send.next = self.send.val() | self.opens.val();
        if self.closing.q.val() {
            self.pair[self.last.val()].next = self.end.val();
            self.send.next = self.send.val().replace_bit(self.last.val(), true);
        }

        if self.go.val() {
            self.in_frame.d.next = (self.in_frame.q.val() || self.opens.val())
                && !(self.has_word.val() && self.is_last.val());
            self.closing.d.next = self.has_word.val() && self.is_last.val();
            if self.rests.val() {
                self.resting.d.next = (self.resting.q.val() << 1) | self.closing.q.val();
            }
            self.carry.d.next = self.data[self.last.val()].val();
            self.has_carry.d.next = self.has_data.val().get_bit(self.last.val());
        }
        self.discarding.d.next = !self.is_stream.val()
            && !self.rst.val()
            && ((self.in_frame.q.val() && !self.up.val())
                || (self.discarding.q.val()
                    && !(self.s_axis.tvalid.val() && self.s_axis.tlast.val())));
        if self.rst.val() || !self.up.val() {
            self.in_frame.d.next = false;
            self.closing.d.next = false;
            self.has_carry.d.next = false;
        }
    }
}

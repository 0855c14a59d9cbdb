//! Takes flow control messages out of the received pairs, and puts idles in their place.
//!
//! Ports: `pause_code` counts while `has_pause`. `ufc` gives each user message whole, for one
//! cycle. A pair with a line error is left in the stream, so the frame around it is marked.
//! Timing: 2 cycles.
//! Reset: while `open` is low, it forgets any message in progress.

use linkloom_verilog::dialect::*;

use super::native_flow::CODE_FIELD;
use super::user_flow::{MESSAGE_PAIRS, SIZE_BITS, SIZE_FIELD};
use crate::lane::pair::{PAIR_BITS, PairDecoder, SKIP, pair, side_by_side};

/// A user flow control message, of `2 * (size + 1)` bytes. All absent when the option is off.
#[derive(LogicInterface, Default)]
pub struct MessageOut {
    pub data: Wire<Out>,
    pub size: Wire<Out>,
    pub valid: Wire<Out>,
    pub error: Wire<Out>,
}

impl MessageOut {
    pub fn new(is_built: bool) -> Self {
        let [data, size, valid, error] = [16 * MESSAGE_PAIRS, SIZE_BITS, 1, 1]
            .map(|width| Wire::new(if is_built { width } else { 0 }));
        Self {
            data,
            size,
            valid,
            error,
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct FlowFilter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub open: Signal<In, Bit>,
    pub pair: Vec<Wire<In>>,
    pub filtered: Vec<Wire<Out>>,
    pub has_pause: Signal<Out, Bit>,
    pub pause_code: Wire<Out>,
    pub ufc: MessageOut,

    received: Vec<Reg>,
    decoder: Vec<PairDecoder>,
    result: Vec<Reg>,
    saw_pause: DFF<Bit>,
    code: Reg,
    /// A bit for each pair of the message that is still to come.
    awaited: Reg,
    /// One-hot: the pair of the message that comes next.
    next_pair: Reg,
    announced: Reg,
    spoiled: DFF<Bit>,
    message: Vec<Reg>,
    message_size: Reg,
    message_is_whole: DFF<Bit>,
    message_is_spoiled: DFF<Bit>,

    // These follow the pairs of one cycle, in order.
    to_come: Wire<Local>,
    slot: Wire<Local>,
    size: Wire<Local>,
    is_spoiled: Signal<Local, Bit>,
    completes: Signal<Local, Bit>,
    has_error: Signal<Local, Bit>,
    had_error: DFF<Bit>,

    has_native: Flag,
    has_user: Flag,
    idle: Const,
    code_field: Field,
    size_field: Field,
    message_pair: Vec<Field>,
}

impl FlowFilter {
    pub fn new(pairs: usize, has_native: bool, has_user: bool) -> Self {
        Self {
            about: About::new(
                "flow_filter",
                "Takes flow control messages out of the received pairs, and puts idles in their place.",
            ),
            pair: wires(pairs, PAIR_BITS),
            filtered: wires(pairs, PAIR_BITS),
            pause_code: Wire::new(CODE_FIELD.width()),
            ufc: MessageOut::new(has_user),
            received: Reg::many(pairs, PAIR_BITS),
            decoder: PairDecoder::many(pairs),
            result: Reg::many(pairs, PAIR_BITS),
            code: Reg::new(CODE_FIELD.width()),
            awaited: Reg::new(MESSAGE_PAIRS),
            next_pair: Reg::new(MESSAGE_PAIRS),
            announced: Reg::new(SIZE_BITS),
            message: Reg::many(MESSAGE_PAIRS, 16),
            message_size: Reg::new(SIZE_BITS),
            to_come: Wire::new(MESSAGE_PAIRS),
            slot: Wire::new(MESSAGE_PAIRS),
            size: Wire::new(SIZE_BITS),
            has_native: Flag::new(has_native),
            has_user: Flag::new(has_user),
            idle: pair([SKIP; 2]),
            code_field: CODE_FIELD,
            size_field: SIZE_FIELD,
            message_pair: side_by_side(MESSAGE_PAIRS, 16),
            ..Self::default()
        }
    }
}

impl Logic for FlowFilter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, saw_pause, code, awaited, next_pair, announced, spoiled
        );
        dff_setup!(
            self,
            clock,
            message_size,
            message_is_whole,
            message_is_spoiled
        );
        self.ufc.data.next = 0.into();
        for m in 0..self.message.len() {
            dff_setup!(self, clock, message[m]);
            self.ufc.data.next =
                self.ufc.data.val() | (self.message[m].q.val() << self.message_pair[m].val());
        }
        self.saw_pause.d.next = false;
        self.to_come.next = self.awaited.q.val();
        self.slot.next = self.next_pair.q.val();
        self.size.next = self.announced.q.val();
        self.is_spoiled.next = self.spoiled.q.val();
        self.completes.next = false;
        self.has_error.next = false;

        for p in 0..self.pair.len() {
            dff_setup!(self, clock, received[p], result[p]);
            self.received[p].d.next = self.pair[p].val();
            self.decoder[p].pair.next = self.received[p].q.val();
            self.result[p].d.next = self.received[p].q.val();
            self.has_error.next = self.has_error.val() || self.decoder[p].error.val();
            self.filtered[p].next = self.result[p].q.val();

            if self.has_native.val()
                && self.decoder[p].is_native_flow.val()
                && !self.decoder[p].error.val()
            {
                self.saw_pause.d.next = self.open.val();
                self.code.d.next = self.decoder[p].data.val() >> self.code_field.val();
                self.result[p].d.next = self.idle.val();
            }
            if self.has_user.val() && self.to_come.val().get_bit(0) {
                if self.decoder[p].is_data.val() && !self.decoder[p].error.val() {
                    self.result[p].d.next = self.idle.val();
                } else {
                    self.is_spoiled.next = true;
                }
                for m in 0..self.message.len() {
                    if self.slot.val().get_bit(m) {
                        self.message[m].d.next = self.decoder[p].data.val();
                    }
                }
                // A second message with data in the same cycle has overwritten the first.
                self.message_is_spoiled.d.next = self.is_spoiled.val() || self.completes.val();
                self.message_size.d.next = self.size.val();
                // Nothing may interrupt a message. One whose header was damaged ends here, or it
                // would eat the start of the next frame.
                if self.decoder[p].is_control.val() {
                    self.to_come.next = 0.into();
                }
                self.completes.next = self.completes.val() || !self.to_come.val().get_bit(1);
            }
            self.to_come.next = self.to_come.val() >> 1;
            self.slot.next = self.slot.val() << 1;
            if self.has_user.val() && self.decoder[p].is_user_flow.val() {
                self.size.next = self.decoder[p].data.val() >> self.size_field.val();
                for m in 0..self.message.len() {
                    self.to_come.next = self.to_come.val().replace_bit(m, self.size.val() >= m);
                }
                self.slot.next = 1.into();
                self.is_spoiled.next = self.decoder[p].error.val();
                if !self.decoder[p].error.val() {
                    self.result[p].d.next = self.idle.val();
                }
            }
        }
        self.awaited.d.next = self.to_come.val();
        self.next_pair.d.next = self.slot.val();
        self.announced.d.next = self.size.val();
        self.spoiled.d.next = self.is_spoiled.val();
        self.message_is_whole.d.next = self.completes.val();
        if !self.open.val() {
            self.awaited.d.next = 0.into();
            self.message_is_whole.d.next = false;
        }

        self.has_pause.next = self.saw_pause.q.val();
        self.pause_code.next = self.code.q.val();
        self.ufc.size.next = self.message_size.q.val();
        self.ufc.valid.next = self.message_is_whole.q.val().into();
        // A flipped bit may show only in the word after the message.
        dff_setup!(self, clock, had_error);
        self.had_error.d.next = self.has_error.val();
        self.ufc.error.next =
            (self.message_is_spoiled.q.val() || self.had_error.q.val() || self.has_error.val())
                .into();
    }
}

//! Sends user flow control messages: /SUF/ in a word's last pair, then the data with no gap.
//!
//! Ports: a message is held on `ufc` until `ready`, which comes with its last word. One starts only
//! while `may_start`, and then has the channel for as long as `is_sending`.
//! Timing: combinational from `ufc` to `pair` and `send`.
//! Reset: if `up` falls, the message starts again later.

use linkloom_verilog::dialect::*;

use crate::lane::pair::{PAD, PAIR_BITS, SymbolFields, side_by_side, symbol};

pub const MESSAGE_PAIRS: usize = 8;
pub const SIZE_BITS: usize = 3;
/// Where the size lies in the two bytes of the /SUF/ pair.
pub const SIZE_FIELD: Field = Field::new(13, SIZE_BITS);

/// A message of `2 * (size + 1)` bytes. All absent when the option is off.
#[derive(LogicInterface, Default)]
pub struct MessageIn {
    pub data: Wire<In>,
    pub size: Wire<In>,
    pub valid: Wire<In>,
    pub ready: Wire<Out>,
}

impl MessageIn {
    pub fn new(is_built: bool) -> Self {
        let [data, size, bit] =
            [16 * MESSAGE_PAIRS, SIZE_BITS, 1].map(|width| if is_built { width } else { 0 });
        Self {
            data: Wire::new(data),
            size: Wire::new(size),
            valid: Wire::new(bit),
            ready: Wire::new(bit),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct UserFlow {
    about: About,
    pub clock: Signal<In, Clock>,
    pub up: Signal<In, Bit>,
    pub ufc: MessageIn,
    pub may_start: Signal<In, Bit>,
    pub is_sending: Signal<Out, Bit>,
    /// Past the header, where nothing may interrupt.
    pub is_committed: Signal<Out, Bit>,
    pub pair: Vec<Wire<Out>>,
    pub send: Wire<Out>,

    /// One-hot: the word of the message that is going out.
    word: Reg,
    /// The message waits a cycle here, so that `tready` does not depend on `valid`.
    is_waiting: DFF<Bit>,
    is_last: Signal<Local, Bit>,
    /// An idle word follows, at which a flipped bit in the message must show.
    is_trailing: DFF<Bit>,

    pairs: Int,
    message_pairs: Int,
    byte: Vec<Field>,
    at: [SymbolFields; 2],
    size_place: Field,
    header: Const,
}

impl UserFlow {
    pub fn new(pairs: usize) -> Self {
        let at: [SymbolFields; 2] = [0, 1].map(SymbolFields::at);
        Self {
            about: About::new(
                "user_flow",
                "Sends user flow control messages: /SUF/, then the data with no gap.",
            ),
            ufc: MessageIn::new(true),
            pair: wires(pairs, PAIR_BITS),
            send: Wire::new(pairs),
            word: Reg::new(MESSAGE_PAIRS.div_ceil(pairs)),
            pairs: Int(pairs),
            message_pairs: Int(MESSAGE_PAIRS),
            byte: side_by_side(2 * MESSAGE_PAIRS, 8),
            at,
            size_place: at[1].within(SIZE_FIELD),
            header: symbol(PAD),
            ..Self::default()
        }
    }
}

impl Logic for UserFlow {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, word, is_waiting, is_trailing);
        self.is_committed.next = self.word.q.val().any();
        self.is_sending.next = self.is_committed.val()
            || self.is_trailing.q.val()
            || (self.is_waiting.q.val() && self.may_start.val());
        self.is_last.next = false;
        self.send.next = 0.into();
        for p in 0..self.pairs.val() {
            self.pair[p].next = self.header.val() | (self.ufc.size.val() << self.size_place.val());
            self.send.next = self
                .send
                .val()
                .replace_bit(p, p + 1 == self.pairs.val() && self.is_waiting.q.val());
            for w in 0..self.word.q.width() {
                if w * self.pairs.val() + p < self.message_pairs.val()
                    && self.word.q.val().get_bit(w)
                {
                    self.pair[p].next = ((self.ufc.data.val()
                        >> self.byte[2 * (w * self.pairs.val() + p)].val())
                        << self.at[0].byte.val())
                        | ((self.ufc.data.val()
                            >> self.byte[2 * (w * self.pairs.val() + p) + 1].val())
                            << self.at[1].byte.val());
                    self.send.next = self
                        .send
                        .val()
                        .replace_bit(p, self.ufc.size.val() >= w * self.pairs.val() + p);
                    self.is_last.next =
                        self.is_last.val() || self.ufc.size.val() == w * self.pairs.val() + p;
                }
            }
        }
        self.ufc.ready.next = (self.is_last.val() && self.up.val()).into();

        self.is_waiting.d.next = self.ufc.valid.val().any() && !self.is_sending.val();
        self.is_trailing.d.next = self.is_last.val();
        self.word.d.next =
            (self.word.q.val() << 1) | (self.is_waiting.q.val() && self.may_start.val());
        if self.is_last.val() || !self.up.val() {
            self.word.d.next = 0.into();
        }
    }
}

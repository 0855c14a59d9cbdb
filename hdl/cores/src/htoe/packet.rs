//! HyperTransport packets in 64-bit words: a header word, then any data, two doublewords to a word.

use linkloom_verilog::dialect::*;

pub const WORD_BITS: usize = 64;
pub const TAG_BITS: usize = 5;

/// Posted requests, non-posted requests and responses, in the order of every vector's bits.
pub const CHANNELS: usize = 3;

/// A header and 64 bytes.
pub const LONGEST_PACKET_WORDS: usize = 9;

/// Windows and exports are made of pages.
pub const PAGE_BITS: usize = 12;

/// A request's address without an extension, which is also a node's share of the global space.
pub const NODE_ADDRESS_BITS: usize = 40;
pub const PAGE_NUMBER_BITS: usize = NODE_ADDRESS_BITS - PAGE_BITS;
pub const EXTENSION_BITS: usize = 64 - NODE_ADDRESS_BITS;

#[derive(Clone, Copy, LogicInterface)]
pub struct Header {
    pub command: Field,
    pub unit: Field,
    pub bridge: Field,
    pub tag: Field,
    pub error0: Field,
    /// Doublewords of data less one, or a byte read's mask.
    pub count: Field,
    /// Words of data less one.
    pub word_count: Field,
    pub error1: Field,
    /// Address bits 39 to 2, 5 to 2, 4 to 2, and 39 to 12.
    pub address: Field,
    pub place_in_line: Field,
    pub place_in_block: Field,
    pub page: Field,
    pub below_page: Field,
    /// Address bits 63 to 40, in an address extension.
    pub extension: Field,
    /// Between adapters, on a `TgtDone`: it stands for a read response whose data is all ones.
    pub omits_data: Field,
    /// Between adapters, on a `TgtDone`: it answers the adapter's own flush.
    pub answers_flush: Field,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            command: Field::new(0, 6),
            unit: Field::new(8, 5),
            bridge: Field::new(14, 1),
            tag: Field::new(16, TAG_BITS),
            error0: Field::new(21, 1),
            count: Field::new(22, 4),
            word_count: Field::new(23, 3),
            error1: Field::new(29, 1),
            address: Field::new(26, 38),
            place_in_line: Field::new(26, 4),
            place_in_block: Field::new(26, 3),
            page: Field::new(36, PAGE_NUMBER_BITS),
            below_page: Field::new(0, 36),
            extension: Field::new(8, EXTENSION_BITS),
            omits_data: Field::new(32, 1),
            answers_flush: Field::new(33, 1),
        }
    }
}

/// The bits of a word that lie outside `fields`.
pub fn all_but(fields: &[Field]) -> Const {
    let is_outside = |bit: usize| !(fields.iter()).any(|at| (at.offset()..at.end()).contains(&bit));
    Word::from_bits((0..WORD_BITS).map(is_outside)).into()
}

/// Commands. A sized one is given with its `DOUBLEWORD`, isochronous and coherent bits clear.
pub mod code {
    pub const FLUSH: usize = 0b000010;
    pub const WRITE: usize = 0b001000;
    pub const READ: usize = 0b010000;
    pub const POSTED_WRITE: usize = 0b101000;
    pub const READ_RESPONSE: usize = 0b110000;
    pub const TARGET_DONE: usize = 0b110011;
    pub const BROADCAST: usize = 0b111010;
    pub const FENCE: usize = 0b111100;
    pub const ATOMIC: usize = 0b111101;
    pub const EXTENSION: usize = 0b111110;
    pub const DOUBLEWORD: usize = 0b000100;
}

/// A response's `Error1` and `Error0`.
pub mod error {
    pub const TARGET_ABORT: usize = 0b01;
    pub const POISON: usize = 0b10;
    pub const MASTER_ABORT: usize = 0b11;
}

/// What a word would be if it were a header. Combinational.
#[derive(LogicBlock, Default)]
pub struct Command {
    about: About,
    pub code: Wire<In>,
    pub is_nop: Signal<Out, Bit>,
    pub is_posted_write: Signal<Out, Bit>,
    /// A fence or a broadcast: it takes a posted credit, and goes no further.
    pub is_absorbed: Signal<Out, Bit>,
    pub is_read: Signal<Out, Bit>,
    /// Posted or not.
    pub is_write: Signal<Out, Bit>,
    pub is_atomic: Signal<Out, Bit>,
    /// A non-posted request with an address.
    pub is_request: Signal<Out, Bit>,
    pub is_flush: Signal<Out, Bit>,
    pub is_response: Signal<Out, Bit>,
    pub is_extension: Signal<Out, Bit>,
    pub is_doubleword: Signal<Out, Bit>,
    pub has_data: Signal<Out, Bit>,

    write_bits: Const,
    read_bits: Const,
    flush: Const,
    write: Const,
    read: Const,
    posted_write: Const,
    read_response: Const,
    target_done: Const,
    broadcast: Const,
    fence: Const,
    atomic: Const,
    extension: Const,
    doubleword: Const,
}

impl Command {
    pub fn new() -> Self {
        let six = |value: usize| Const::new(6, value);
        Self {
            about: About::new("ht_command", "Decodes a HyperTransport command."),
            code: Wire::new(6),
            write_bits: six(0b111000),
            read_bits: six(0b110000),
            flush: six(code::FLUSH),
            write: six(code::WRITE),
            read: six(code::READ),
            posted_write: six(code::POSTED_WRITE),
            read_response: six(code::READ_RESPONSE),
            target_done: six(code::TARGET_DONE),
            broadcast: six(code::BROADCAST),
            fence: six(code::FENCE),
            atomic: six(code::ATOMIC),
            extension: six(code::EXTENSION),
            doubleword: six(code::DOUBLEWORD),
            ..Self::default()
        }
    }
}

impl Logic for Command {
    #[hdl_gen]
    fn update(&mut self) {
        self.is_nop.next = !self.code.val().any();
        self.is_posted_write.next =
            (self.code.val() & self.write_bits.val()) == self.posted_write.val();
        self.is_absorbed.next =
            self.code.val() == self.fence.val() || self.code.val() == self.broadcast.val();
        self.is_read.next = (self.code.val() & self.read_bits.val()) == self.read.val();
        self.is_write.next = self.is_posted_write.val()
            || (self.code.val() & self.write_bits.val()) == self.write.val();
        self.is_atomic.next = self.code.val() == self.atomic.val();
        self.is_request.next = self.is_read.val()
            || self.is_atomic.val()
            || (self.code.val() & self.write_bits.val()) == self.write.val();
        self.is_flush.next = self.code.val() == self.flush.val();
        self.is_response.next = self.code.val() == self.read_response.val()
            || self.code.val() == self.target_done.val();
        self.is_extension.next = self.code.val() == self.extension.val();
        self.is_doubleword.next = (self.code.val() & self.doubleword.val()).any();
        self.has_data.next = self.is_write.val()
            || self.is_atomic.val()
            || self.code.val() == self.read_response.val();
    }
}

/// Finds where packets begin and end. `is_first` is a register, and `is_last` follows the inputs.
#[derive(LogicBlock, Default)]
pub struct Splitter {
    about: About,
    pub clock: Signal<In, Clock>,
    /// The next word is a header.
    pub restart: Signal<In, Bit>,
    pub step: Signal<In, Bit>,
    pub has_data: Signal<In, Bit>,
    pub word_count: Wire<In>,
    pub is_first: Signal<Out, Bit>,
    pub is_last: Signal<Out, Bit>,
    in_data: DFF<Bit>,
    left: Reg,
}

impl Splitter {
    pub fn new() -> Self {
        Self {
            about: About::new("ht_splitter", "Finds where packets begin and end."),
            word_count: Wire::new(3),
            left: Reg::new(3),
            ..Self::default()
        }
    }
}

impl Logic for Splitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_data, left);
        self.is_first.next = !self.in_data.q.val();
        self.is_last.next = !self.has_data.val();
        if self.in_data.q.val() {
            self.is_last.next = !self.left.q.val().any();
        }
        if self.step.val() {
            self.in_data.d.next = !self.is_last.val();
            self.left.d.next = self.word_count.val();
            if self.in_data.q.val() {
                self.left.d.next = self.left.q.val() - 1;
            }
        }
        if self.restart.val() {
            self.in_data.d.next = false;
        }
    }
}

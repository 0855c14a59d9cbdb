//! Chooses each word that a link sends, and puts the check on its blocks.
//!
//! Between blocks the order is: mail, greetings until the link runs, `RESUME`, `STATUS`, a packet's
//! words, `END`. Mail only takes a turn that another block has asked for. While `may_test`, words of
//! `pattern` follow a block.
//!
//! Ports: `take`, `rewind` and `*_taken` are high in the cycle in which that offer is used.
//! Timing: a word is on `pair` from the next cycle, until `tx_ready`.
//! Reset: while `up` is low.

use linkloom_verilog::dialect::*;

use super::format::{BLOCK_CRC, COUNT_BITS, Kinds, LinkShape, MESSAGE_BITS};
use crate::lane::pair::{PAIR_BITS, SymbolFields, side_by_side};
use crate::primitives::CrcWord;

#[derive(LogicBlock, Default)]
pub struct Sender {
    about: About,
    pub clock: Signal<In, Clock>,
    pub up: Signal<In, Bit>,
    pub running: Signal<In, Bit>,
    pub identity: Wire<In>,
    pub must_resume: Signal<In, Bit>,
    pub acknowledged: Wire<In>,
    pub rewind: Signal<Out, Bit>,
    pub status_is_due: Signal<In, Bit>,
    pub status: Wire<In>,
    pub status_taken: Signal<Out, Bit>,
    pub has_mail: Wire<In>,
    pub mail: Wire<In>,
    pub mail_taken: Wire<Out>,
    pub may_test: Wire<In>,
    pub pattern: Wire<In>,
    pub pattern_taken: Wire<Out>,
    pub has_word: Signal<In, Bit>,
    /// `has_word` is high now or will be in the next cycle, so a `START` can go ahead of it.
    pub has_word_soon: Signal<In, Bit>,
    pub word: Wire<In>,
    pub last: Signal<In, Bit>,
    pub take: Signal<Out, Bit>,
    pub is_idle: Signal<Out, Bit>,
    pub tx_ready: Signal<In, Bit>,
    pub pair: Vec<Wire<Out>>,
    pub send: Signal<Out, Bit>,

    crc: CrcWord,
    /// Block RAM answers late in a cycle, so its word has a register of its own.
    packet_word: Reg,
    packet_word_is_last: DFF<Bit>,
    block_word: Reg,
    out_is_from_packet: DFF<Bit>,
    out_word: Wire<Local>,
    out_is_control: DFF<Bit>,
    out_valid: DFF<Bit>,
    /// Which word of a block is chosen next.
    second_is_next: DFF<Bit>,
    header_is_next: DFF<Bit>,
    check_is_next: DFF<Bit>,
    pattern_is_next: Reg,
    between_blocks: DFF<Bit>,
    block_is_over: Signal<Local, Bit>,
    second: Reg,
    check: Reg,
    in_packet: DFF<Bit>,
    /// The last word taken was a packet's last, if `in_packet` is still set.
    took_last: Signal<Local, Bit>,
    took_body: DFF<Bit>,
    design_is_next: DFF<Bit>,
    count: Reg,
    interrupts: Signal<Local, Bit>,
    continues: Signal<Local, Bit>,
    starts: Signal<Local, Bit>,
    wants_word: Signal<Local, Bit>,
    kind_now: Wire<Local>,
    message: Wire<Local>,
    other_word: Wire<Local>,

    has_tester: Flag,
    kind: Kinds,
    hash: Const,
    seed: Const,
    at: [SymbolFields; 2],
    byte: Vec<Field>,
    counted: Field,
    after_byte: Field,
}

impl Sender {
    pub fn new(shape: LinkShape) -> Self {
        let (bytes, seed) = (shape.packet.bytes, Word::ones(BLOCK_CRC.bits()));
        let (mails, tests) = (
            usize::from(shape.has_courier()),
            usize::from(shape.has_tester),
        );
        let other_bits: usize = shape.test_bits().max(16);
        Self {
            about: About::new(
                "sender",
                "Chooses each word that a link sends, and puts the check on its blocks.",
            ),
            identity: Wire::new(MESSAGE_BITS),
            acknowledged: Wire::new(shape.position_bits()),
            status: Wire::new(MESSAGE_BITS),
            has_mail: Wire::new(mails),
            mail: Wire::new(mails * MESSAGE_BITS),
            mail_taken: Wire::new(mails),
            may_test: Wire::new(tests),
            pattern: Wire::new(shape.test_bits()),
            pattern_taken: Wire::new(tests),
            pattern_is_next: Reg::new(tests),
            has_tester: Flag::new(shape.has_tester),
            word: Wire::new(8 * bytes),
            pair: wires(bytes / 2, PAIR_BITS),
            crc: CrcWord::new(BLOCK_CRC, BLOCK_CRC.bits()),
            packet_word: Reg::new(8 * bytes),
            block_word: Reg::new(other_bits),
            out_word: Wire::new(8 * bytes),
            second: Reg::new(other_bits),
            check: Reg::starting_at(seed),
            count: Reg::new(COUNT_BITS),
            kind_now: Wire::new(8),
            message: Wire::new(MESSAGE_BITS),
            other_word: Wire::new(other_bits),
            hash: shape.hash(),
            seed: seed.into(),
            at: [0, 1].map(SymbolFields::at),
            byte: side_by_side(bytes, 8),
            counted: Field::new(0, 16),
            after_byte: Field::new(8, 16),
            ..Self::default()
        }
    }
}

impl Logic for Sender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            packet_word,
            packet_word_is_last,
            block_word,
            out_is_from_packet,
            took_body
        );
        dff_setup!(
            self,
            clock,
            out_is_control,
            out_valid,
            second_is_next,
            header_is_next,
            check_is_next
        );
        dff_setup!(
            self,
            clock,
            pattern_is_next,
            between_blocks,
            second,
            check,
            in_packet,
            design_is_next,
            count
        );
        self.out_word.next = self.block_word.q.val();
        if self.out_is_from_packet.q.val() {
            self.out_word.next = self.packet_word.q.val();
        }
        self.took_last.next = self.took_body.q.val() && self.packet_word_is_last.q.val();
        // A link that is not running must resume, so that covers greetings too.
        self.interrupts.next = self.must_resume.val() || self.status_is_due.val();
        self.continues.next = self.in_packet.q.val() && !self.took_last.val();
        self.starts.next = self.has_word_soon.val() && !self.continues.val();
        if self.has_mail.val().any() && self.interrupts.val() {
            self.kind_now.next = self.kind.identity.val();
            self.message.next = self.mail.val();
        } else if !self.running.val() {
            self.kind_now.next = self.kind.identity.val();
            self.message.next = self.identity.val();
            if self.design_is_next.q.val() {
                self.kind_now.next = self.kind.design.val();
                self.message.next = self.hash.val();
            }
        } else if self.must_resume.val() {
            self.kind_now.next = self.kind.resume.val();
            self.message.next = self.acknowledged.val();
        } else if self.status_is_due.val() {
            self.kind_now.next = self.kind.status.val();
            self.message.next = self.status.val();
        } else {
            self.kind_now.next = self.kind.end.val();
            self.message.next = self.count.q.val();
            if self.has_word_soon.val() {
                self.kind_now.next = self.kind.start.val();
            }
        }

        self.crc.state.next = self.check.q.val();
        self.crc.data.next = self.out_word.val() >> self.counted.val();
        self.other_word.next = self.second.q.val();
        if self.between_blocks.q.val() {
            self.other_word.next = self.kind_now.val() | (self.message.val() << self.byte[1].val());
        } else if self.check_is_next.q.val() {
            self.other_word.next = self.crc.result.val();
        }
        self.wants_word.next = self.header_is_next.q.val()
            || (self.between_blocks.q.val() && !self.interrupts.val() && self.continues.val());
        self.take.next = self.tx_ready.val() && self.wants_word.val();
        self.rewind.next = self.tx_ready.val()
            && self.between_blocks.q.val()
            && self.must_resume.val()
            && !self.has_mail.val().any();
        self.status_taken.next = self.tx_ready.val()
            && self.between_blocks.q.val()
            && self.status_is_due.val()
            && !self.must_resume.val()
            && !self.has_mail.val().any();
        self.mail_taken.next = (self.tx_ready.val()
            && self.between_blocks.q.val()
            && self.interrupts.val()
            && self.has_mail.val().any())
        .into();
        self.block_is_over.next = self.check_is_next.q.val() || self.pattern_is_next.q.val().any();
        self.pattern_taken.next =
            (self.tx_ready.val() && self.block_is_over.val() && self.may_test.val().any()).into();
        self.is_idle.next = !self.has_word.val() && !self.in_packet.q.val();

        if self.tx_ready.val() {
            self.packet_word.d.next = self.word.val();
            self.block_word.d.next = self.other_word.val();
            self.out_is_from_packet.d.next = self.wants_word.val();
            self.out_is_control.d.next = self.between_blocks.q.val() && !self.wants_word.val();
            self.out_valid.d.next = !self.between_blocks.q.val()
                || self.interrupts.val()
                || self.has_word.val()
                || self.starts.val()
                || self.took_last.val();
            self.second.d.next = self.message.val() >> self.after_byte.val();
            if self.has_tester.val() && !self.between_blocks.q.val() {
                self.second.d.next = self.pattern.val();
            }
            self.pattern_is_next.d.next =
                (self.block_is_over.val() && self.may_test.val().any()).into();
            self.second_is_next.d.next = self.between_blocks.q.val() && self.interrupts.val();
            self.header_is_next.d.next =
                self.between_blocks.q.val() && !self.interrupts.val() && self.starts.val();
            self.check_is_next.d.next = self.second_is_next.q.val() || self.header_is_next.q.val();
            self.between_blocks.d.next = (self.block_is_over.val() && !self.may_test.val().any())
                || (self.between_blocks.q.val() && !self.interrupts.val() && !self.starts.val());
            self.check.d.next = self.seed.val();
            if self.second_is_next.q.val() || self.header_is_next.q.val() {
                self.check.d.next = self.crc.result.val();
            }
            if self.between_blocks.q.val() && !self.has_mail.val().any() {
                self.design_is_next.d.next = !self.design_is_next.q.val();
            }
            if self.between_blocks.q.val() && !self.interrupts.val() {
                self.took_body.d.next = self.continues.val() && self.has_word.val();
                self.packet_word_is_last.d.next = self.last.val();
                self.in_packet.d.next = self.continues.val() || self.has_word_soon.val();
            }
            if self.header_is_next.q.val() {
                self.count.d.next = self.count.q.val() + 1;
            }
        }
        if self.rewind.val() {
            self.in_packet.d.next = false;
            self.took_body.d.next = false;
            self.count.d.next = 0.into();
        }
        if !self.up.val() {
            self.out_valid.d.next = false;
            self.second_is_next.d.next = false;
            self.header_is_next.d.next = false;
            self.check_is_next.d.next = false;
            self.pattern_is_next.d.next = 0.into();
            self.between_blocks.d.next = true;
        }

        self.send.next = self.out_valid.q.val();
        for p in 0..self.pair.len() {
            self.pair[p].next = ((self.out_word.val() >> self.byte[2 * p].val())
                << self.at[0].byte.val())
                | ((p == 0 && self.out_is_control.q.val()) << self.at[0].k.val())
                | ((self.out_word.val() >> self.byte[2 * p + 1].val()) << self.at[1].byte.val());
        }
    }
}

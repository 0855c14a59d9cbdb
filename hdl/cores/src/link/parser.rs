//! Tells a link's received words apart, and checks its blocks.
//!
//! Ports: `word` and the `is_*` flags describe this cycle's word. `starts_packet` is high beside
//! the check word of a good `START`. The `got_*` flags are high a cycle after the check word of
//! other good blocks, with their `message`. `failed` is high a cycle after anything damaged.
//! `was_pattern` is high a cycle after a word of a test, even if damage gave it a control symbol.
//! Timing: as above; the flags of the word are combinational.
//! Reset: while `open` is low, every cycle fails.

use linkloom_verilog::dialect::*;

use super::format::{BLOCK_CRC, IS_MAIL, Kinds, LinkShape, MESSAGE_BITS};
use crate::lane::pair::{PAIR_BITS, SymbolFields, side_by_side};
use crate::primitives::CrcWord;

#[derive(LogicBlock, Default)]
pub struct Parser {
    about: About,
    pub clock: Signal<In, Clock>,
    pub pair: Vec<Wire<In>>,
    pub open: Signal<In, Bit>,
    pub word: Wire<Out>,
    /// `START` or `END`.
    pub is_boundary: Signal<Out, Bit>,
    pub is_header: Signal<Out, Bit>,
    /// Data outside any block.
    pub is_body: Signal<Out, Bit>,
    pub starts_packet: Signal<Out, Bit>,
    pub message: Wire<Out>,
    pub got_status: Signal<Out, Bit>,
    pub got_resume: Signal<Out, Bit>,
    pub got_design: Signal<Out, Bit>,
    pub got_identity: Signal<Out, Bit>,
    pub got_mail: Wire<Out>,
    pub was_pattern: Wire<Out>,
    pub got_block: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,

    crc: CrcWord,
    k: Wire<Local>,
    errors: Wire<Local>,
    is_data: Signal<Local, Bit>,
    is_control: Signal<Local, Bit>,
    is_start: Signal<Local, Bit>,
    is_end: Signal<Local, Bit>,
    is_right: Signal<Local, Bit>,
    wants_second: DFF<Bit>,
    wants_check: DFF<Bit>,
    in_start: DFF<Bit>,
    in_status: DFF<Bit>,
    in_resume: DFF<Bit>,
    in_design: DFF<Bit>,
    in_identity: DFF<Bit>,
    message_byte: Reg,
    message_word: Reg,
    check: Reg,
    was_checked: DFF<Bit>,
    was_right: DFF<Bit>,
    was_malformed: DFF<Bit>,
    was_idle: Reg,

    kind: Kinds,
    at: [SymbolFields; 2],
    byte: Vec<Field>,
    counted: Field,
    after_byte: Field,
    seed: Const,
    is_mail: Field,
}

impl Parser {
    pub fn new(shape: LinkShape) -> Self {
        let (bytes, seed) = (shape.packet.bytes, Word::ones(BLOCK_CRC.bits()));
        Self {
            about: About::new(
                "parser",
                "Tells a link's received words apart, and checks its three-word blocks.",
            ),
            pair: wires(bytes / 2, PAIR_BITS),
            word: Wire::new(8 * bytes),
            message: Wire::new(MESSAGE_BITS),
            got_mail: Wire::new(shape.has_courier().into()),
            was_pattern: Wire::new(shape.has_tester.into()),
            was_idle: Reg::new(shape.has_tester.into()),
            is_mail: Field::new(IS_MAIL.offset(), shape.has_courier().into()),
            crc: CrcWord::new(BLOCK_CRC, BLOCK_CRC.bits()),
            k: Wire::new(bytes),
            errors: Wire::new(bytes),
            message_byte: Reg::new(8),
            message_word: Reg::new(16),
            check: Reg::starting_at(seed),
            at: [0, 1].map(SymbolFields::at),
            byte: side_by_side(bytes, 8),
            counted: Field::new(0, 16),
            after_byte: Field::new(8, 16),
            seed: seed.into(),
            ..Self::default()
        }
    }
}

impl Logic for Parser {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            wants_second,
            wants_check,
            in_start,
            in_status,
            in_resume,
            in_design,
            in_identity
        );
        dff_setup!(
            self,
            clock,
            message_byte,
            message_word,
            check,
            was_checked,
            was_right,
            was_malformed
        );
        self.word.next = 0.into();
        for b in 0..self.byte.len() {
            self.word.next = self.word.val()
                | ((self.pair[b / 2].val() >> self.at[b % 2].byte.val()) << self.byte[b].val());
            self.k.next = self
                .k
                .val()
                .replace_bit(b, (self.pair[b / 2].val() >> self.at[b % 2].k.val()).any());
            self.errors.next = self.errors.val().replace_bit(
                b,
                (self.pair[b / 2].val() >> self.at[b % 2].error.val()).any(),
            );
        }
        self.is_data.next = self.k.val() == 0;
        self.is_control.next = self.k.val() == 1;
        self.is_start.next = self.word.val() >> self.byte[0].val() == self.kind.start.val();
        self.is_end.next = self.word.val() >> self.byte[0].val() == self.kind.end.val();
        self.is_boundary.next = self.is_control.val() && (self.is_start.val() || self.is_end.val());
        self.is_header.next =
            self.is_data.val() && self.wants_second.q.val() && self.in_start.q.val();
        self.is_body.next =
            self.is_data.val() && !self.wants_second.q.val() && !self.wants_check.q.val();

        if self.is_control.val() {
            self.wants_second.d.next = !self.is_end.val();
            self.wants_check.d.next = false;
            self.in_start.d.next = self.is_start.val();
            self.in_status.d.next = self.word.val() >> self.byte[0].val() == self.kind.status.val();
            self.in_resume.d.next = self.word.val() >> self.byte[0].val() == self.kind.resume.val();
            self.in_design.d.next = self.word.val() >> self.byte[0].val() == self.kind.design.val();
            self.in_identity.d.next =
                self.word.val() >> self.byte[0].val() == self.kind.identity.val();
            self.message_byte.d.next = self.word.val() >> self.byte[1].val();
        } else if self.is_data.val() {
            self.wants_second.d.next = false;
            self.wants_check.d.next = self.wants_second.q.val();
        }
        if self.wants_second.q.val() {
            self.message_word.d.next = self.word.val() >> self.counted.val();
        }

        self.crc.state.next = self.check.q.val();
        self.crc.data.next = self.word.val() >> self.counted.val();
        if (self.is_control.val() && !self.is_end.val())
            || (self.is_data.val() && self.wants_second.q.val())
        {
            self.check.d.next = self.crc.result.val();
        } else if !self.k.val().all() {
            self.check.d.next = self.seed.val();
        }
        self.is_right.next = self.word.val() >> self.counted.val() == self.check.q.val();
        self.was_right.d.next = self.is_right.val();
        self.was_checked.d.next = self.is_data.val() && self.wants_check.q.val() && self.open.val();
        self.was_malformed.d.next = !self.open.val()
            || self.errors.val().any()
            || !(self.is_data.val()
                || self.k.val().all()
                || (self.is_control.val()
                    && !self.wants_second.q.val()
                    && !self.wants_check.q.val()));

        self.starts_packet.next = self.is_data.val()
            && self.wants_check.q.val()
            && self.in_start.q.val()
            && self.is_right.val();
        self.failed.next =
            self.was_malformed.q.val() || (self.was_checked.q.val() && !self.was_right.q.val());
        self.got_block.next =
            self.was_checked.q.val() && self.was_right.q.val() && !self.was_malformed.q.val();
        self.got_status.next = self.got_block.val() && self.in_status.q.val();
        self.got_resume.next = self.got_block.val() && self.in_resume.q.val();
        self.got_design.next = self.got_block.val() && self.in_design.q.val();
        self.got_identity.next = self.got_block.val()
            && self.in_identity.q.val()
            && !(self.message.val() >> self.is_mail.val()).any();
        self.got_mail.next = (self.got_block.val()
            && self.in_identity.q.val()
            && (self.message.val() >> self.is_mail.val()).any())
        .into();
        self.message.next =
            self.message_byte.q.val() | (self.message_word.q.val() << self.after_byte.val());

        dff_setup!(self, clock, was_idle);
        self.was_idle.d.next = self.k.val().all().into();
        self.was_pattern.next = (!self.was_idle.q.val().any()
            && !((self.in_design.q.val() || self.in_identity.q.val())
                && (self.wants_second.q.val()
                    || self.wants_check.q.val()
                    || self.was_checked.q.val())))
        .into();
    }
}

//! Passes a link's packets on as they arrive, and ends a damaged one with a mark.
//!
//! After any damage it takes nothing until a `RESUME` names the position that it has reached, and
//! flips `complaint` to ask for one.
//!
//! Ports: the inputs come from `Parser`. `push` has a bit for each virtual channel, whose buffer
//! takes `word`, `last` and `exit` unconditionally. The first word has the next hop's `vc`.
//! Timing: a word is pushed 2 cycles after it is on `parsed`, if the next follows at once.
//! Reset: by `failed`. `forget` sets the position back to zero.

use linkloom_verilog::dialect::*;

use super::format::{COUNT_BITS, LinkShape, MESSAGE_BITS};
use crate::packet::{Header, PACKET_CRC};
use crate::primitives::{CrcWord, GoodWords, index_bits};

#[derive(LogicBlock, Default)]
pub struct Receiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub forget: Signal<In, Bit>,
    pub parsed: Wire<In>,
    pub is_boundary: Signal<In, Bit>,
    pub is_header: Signal<In, Bit>,
    pub is_body: Signal<In, Bit>,
    pub starts_packet: Signal<In, Bit>,
    pub got_resume: Signal<In, Bit>,
    pub message: Wire<In>,
    pub failed: Signal<In, Bit>,
    /// The route of the last header, from a cycle after it.
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub push: Wire<Out>,
    pub word: Wire<Out>,
    pub last: Signal<Out, Bit>,
    pub exit: Wire<Out>,
    pub position: Wire<Out>,
    pub complaint: Signal<Out, Bit>,
    /// `position` or `complaint` is about to change.
    pub has_news: Signal<Out, Bit>,

    crc: CrcWord,
    accepted: GoodWords,
    remainder: Reg,
    in_step: DFF<Bit>,
    in_packet: DFF<Bit>,
    /// A word waits here until the next shows whether it was the last.
    held: Reg,
    is_held: DFF<Bit>,
    vc: Reg,
    count: Reg,
    length: Reg,
    is_at_position: DFF<Bit>,
    has_complained: DFF<Bit>,
    /// Trouble that this block has found itself.
    objects: DFF<Bit>,
    gives_up: Signal<Local, Bit>,
    opens: Signal<Local, Bit>,
    closes: Signal<Local, Bit>,
    pushes: Signal<Local, Bit>,
    is_right: Signal<Local, Bit>,
    out_valid: DFF<Bit>,
    out_data: Reg,
    out_last: DFF<Bit>,
    out_abandoned: DFF<Bit>,
    out_wrong: DFF<Bit>,
    out_output: Reg,
    is_marked: Signal<Local, Bit>,

    vcs: Int,
    header: Header,
    mark: Field,
    count_bits: Field,
    position_bits: Field,
    without_vc: Const,
    seed: Const,
    residue: Const,
    longest: Const,
}

impl Receiver {
    pub fn new(shape: LinkShape, output_bits: usize) -> Self {
        let (packet, seed) = (shape.packet, Word::ones(PACKET_CRC.bits()));
        let length_bits: usize = index_bits(packet.most_words() + 4);
        Self {
            about: About::new(
                "receiver",
                "Passes a link's packets on as they arrive, and ends a damaged one with a mark.",
            ),
            parsed: Wire::new(packet.width()),
            message: Wire::new(MESSAGE_BITS),
            next_output: Wire::new(output_bits),
            next_vc: Wire::new(index_bits(packet.vcs)),
            push: Wire::new(packet.vcs),
            word: Wire::new(packet.mark().end()),
            exit: Wire::new(output_bits),
            position: Wire::new(shape.position_bits()),
            crc: CrcWord::new(PACKET_CRC, packet.width()),
            accepted: GoodWords::new(shape.position_bits()),
            remainder: Reg::starting_at(seed),
            held: Reg::new(packet.width()),
            vc: Reg::new(index_bits(packet.vcs)),
            count: Reg::new(COUNT_BITS),
            length: Reg::new(length_bits),
            out_data: Reg::new(packet.width()),
            out_output: Reg::new(output_bits),
            vcs: Int(packet.vcs),
            header: packet.header(),
            mark: packet.mark(),
            count_bits: Field::new(0, COUNT_BITS),
            position_bits: Field::new(0, shape.position_bits()),
            without_vc: packet.without_vc(),
            seed: seed.into(),
            residue: PACKET_CRC.residue(),
            longest: Const::new(length_bits, packet.most_words()),
            ..Self::default()
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, remainder, in_step, in_packet, held, is_held, vc, count, length
        );
        dff_setup!(self, clock, is_at_position, has_complained, objects);
        dff_setup!(
            self,
            clock,
            out_valid,
            out_data,
            out_last,
            out_abandoned,
            out_wrong,
            out_output
        );
        self.crc.state.next = self.remainder.q.val();
        self.crc.data.next = self.parsed.val();
        if !self.in_packet.q.val() {
            self.crc.data.next = self.parsed.val() & self.without_vc.val();
        }
        if self.is_header.val() || self.is_body.val() {
            self.remainder.d.next = self.crc.result.val();
            self.held.d.next = self.parsed.val();
        }
        if self.is_boundary.val() {
            self.remainder.d.next = self.seed.val();
        }
        self.is_right.next = self.remainder.q.val() == self.residue.val();

        self.gives_up.next = self.failed.val() || self.objects.q.val();
        self.opens.next = self.starts_packet.val() && self.in_step.q.val() && !self.gives_up.val();
        self.closes.next = self.in_packet.q.val()
            && (self.is_boundary.val() || self.gives_up.val() || self.got_resume.val());
        self.pushes.next = self.in_packet.q.val() && self.is_body.val() && self.is_held.q.val();
        self.in_packet.d.next = self.opens.val() || (self.in_packet.q.val() && !self.closes.val());
        self.is_held.d.next =
            self.in_packet.q.val() && (self.is_held.q.val() || self.is_body.val());
        self.out_valid.d.next = self.opens.val() || self.pushes.val() || self.closes.val();
        self.out_last.d.next = self.closes.val();
        self.out_abandoned.d.next =
            self.in_packet.q.val() && (self.gives_up.val() || self.got_resume.val());
        self.out_wrong.d.next =
            self.in_packet.q.val() && self.is_boundary.val() && !self.is_right.val();
        self.out_data.d.next = self.held.q.val();
        self.out_output.d.next = self.next_output.val();
        if !self.in_packet.q.val() {
            self.out_data.d.next = (self.held.q.val() & self.without_vc.val())
                | (self.next_vc.val() << self.header.vc.val());
            self.vc.d.next = self.held.q.val() >> self.header.vc.val();
            self.length.d.next = 0.into();
        } else if self.is_body.val() {
            self.length.d.next = self.length.q.val() + 1;
        }

        // A packet that is too long, out of turn or on no channel is ended by this a cycle later.
        self.objects.d.next =
            (self.is_body.val() && !self.in_packet.q.val() && !self.got_resume.val())
                || (self.in_packet.q.val()
                    && self.length.q.val() & self.longest.val() == self.longest.val())
                || (self.in_packet.q.val()
                    && self.out_valid.q.val()
                    && !self.is_held.q.val()
                    && (self.message.val() >> self.count_bits.val() != self.count.q.val()
                        || self.vc.q.val() >= self.vcs.val()));
        self.is_marked.next = self.out_abandoned.q.val() || self.out_wrong.q.val();
        if self.out_last.q.val() {
            self.count.d.next = self.count.q.val() + 1;
        }

        // The position settles at least two cycles before a `RESUME` can follow a packet.
        self.is_at_position.d.next =
            self.message.val() >> self.position_bits.val() == self.accepted.settled.val();
        self.has_news.next = self.out_last.q.val()
            || (self.in_step.q.val() && self.gives_up.val())
            || self.got_resume.val();
        if self.gives_up.val() || (self.out_wrong.q.val() && !self.out_abandoned.q.val()) {
            self.in_step.d.next = false;
            self.has_complained.d.next = self.has_complained.q.val() ^ self.in_step.q.val();
        }
        if self.got_resume.val() {
            self.in_step.d.next = self.is_at_position.q.val();
            self.has_complained.d.next = self.has_complained.q.val() == self.is_at_position.q.val();
        }
        if !self.in_step.q.val() || self.out_abandoned.q.val() || self.got_resume.val() {
            self.count.d.next = 0.into();
        }
        if self.rst.val() {
            self.in_step.d.next = false;
            self.in_packet.d.next = false;
            self.out_valid.d.next = false;
        }

        clock!(self, clock, accepted);
        self.accepted.restart.next = self.forget.val();
        self.accepted.step.next = self.out_valid.q.val();
        self.accepted.is_last.next = self.out_last.q.val();
        self.accepted.is_marked.next = self.is_marked.val();
        self.position.next = self.accepted.settled.val();
        self.complaint.next = self.has_complained.q.val();
        for v in 0..self.push.width() {
            self.push.next = self
                .push
                .val()
                .replace_bit(v, self.out_valid.q.val() && self.vc.q.val() == v);
        }
        self.word.next = self.out_data.q.val() | (self.is_marked.val() << self.mark.val());
        self.last.next = self.out_last.q.val();
        self.exit.next = self.out_output.q.val();
    }
}

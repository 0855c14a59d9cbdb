//! The vendor's CRC option: one word's worth of CRC follows each frame's last byte.
//!
//! Adding a word's worth of bytes adds one word, which has the `tkeep` of the old last word.
//!
//! Timing: `CrcAppender` takes 1 cycle, and holds its input back for one more each frame.
//! `CrcChecker` holds each word until the next, then takes 1 cycle.
//! Reset: each forgets any open frame.

use linkloom_verilog::dialect::*;

use crate::primitives::{CrcKind, CrcStep};
use crate::stream::{AxisIn, AxisOut, BeatsIn, BeatsOut, Payload};

#[derive(LogicBlock, Default)]
pub struct CrcAppender {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: AxisIn,
    pub m_axis: AxisOut,

    step: CrcStep,
    crc: Reg,
    data: Reg,
    keep: Reg,
    is_valid: DFF<Bit>,
    /// The word held is the frame's last, and the CRC fills what it leaves.
    is_closing: DFF<Bit>,
    /// The rest of the CRC is going out.
    is_extra: DFF<Bit>,
    in_frame: DFF<Bit>,

    bytes: Int,
    ones: Const,
    all_bytes: Const,
    first_bytes: Vec<Field>,
}

impl CrcAppender {
    pub fn new(kind: CrcKind) -> Self {
        let payload: Payload = Payload::new(kind.bits(), true);
        Self {
            about: About::new(
                "crc_appender",
                "Puts a CRC straight after each frame's last byte.",
            ),
            s_axis: AxisIn::new(payload, 0),
            m_axis: AxisOut::new(payload, 0),
            step: CrcStep::new(kind),
            crc: Reg::new(kind.bits()),
            data: Reg::new(kind.bits()),
            keep: Reg::new(kind.bytes),
            bytes: Int(kind.bytes),
            ones: Word::ones(kind.bits()).into(),
            all_bytes: Word::ones(kind.bytes).into(),
            first_bytes: (0..=kind.bytes)
                .map(|bytes| Field::new(0, 8 * bytes))
                .collect(),
            ..Self::default()
        }
    }
}

impl Logic for CrcAppender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, crc, data, keep, is_valid, is_closing, is_extra, in_frame
        );
        self.step.state.next = self.ones.val();
        if self.in_frame.q.val() {
            self.step.state.next = self.crc.q.val();
        }
        self.step.data.next = self.s_axis.tdata.val();
        self.step.keep.next = self.all_bytes.val();
        if self.s_axis.tlast.val() {
            self.step.keep.next = self.s_axis.tkeep.val();
        }

        self.m_axis.tvalid.next = self.is_valid.q.val();
        self.m_axis.tlast.next = self.is_extra.q.val();
        self.m_axis.tkeep.next = self.keep.q.val();
        for kept in 0..self.first_bytes.len() {
            if kept == 0 || self.keep.q.val().get_bit(kept - 1) {
                self.m_axis.tdata.next = (self.data.q.val() >> self.first_bytes[kept].val())
                    | (!self.crc.q.val() << (8 * kept));
                if self.is_extra.q.val() {
                    self.m_axis.tdata.next = !self.crc.q.val() >> (8 * (self.bytes.val() - kept));
                }
            }
        }

        self.s_axis.tready.next =
            !self.is_valid.q.val() || (self.m_axis.tready.val() && !self.is_closing.q.val());
        if self.is_closing.q.val() && self.m_axis.tready.val() {
            self.is_closing.d.next = false;
            self.is_extra.d.next = true;
        }
        if self.s_axis.tready.val() {
            self.is_valid.d.next = self.s_axis.tvalid.val();
            self.is_closing.d.next = self.s_axis.tvalid.val() && self.s_axis.tlast.val();
            self.is_extra.d.next = false;
            self.data.d.next = self.s_axis.tdata.val();
            self.keep.d.next = self.step.keep.val();
            if self.s_axis.tvalid.val() {
                self.crc.d.next = self.step.result.val();
                self.in_frame.d.next = !self.s_axis.tlast.val();
            }
        }
        if self.rst.val() {
            self.is_valid.d.next = false;
            self.is_closing.d.next = false;
            self.in_frame.d.next = false;
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct CrcChecker {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: BeatsIn,
    pub m_axis: BeatsOut,

    step: CrcStep,
    crc: Reg,
    in_frame: DFF<Bit>,
    /// The latest word, then the one before it.
    words: [Reg; 2],
    keep: Reg,
    is_valid: DFF<Bit>,
    is_last: DFF<Bit>,
    is_damaged: DFF<Bit>,
    ones: Const,
    residue: Const,
}

impl CrcChecker {
    pub fn new(kind: CrcKind) -> Self {
        Self {
            about: About::new(
                "crc_checker",
                "Takes the CRC off each frame, and marks the frame if it is wrong.",
            ),
            s_axis: BeatsIn::new(kind.bytes),
            m_axis: BeatsOut::new(kind.bytes),
            step: CrcStep::new(kind),
            crc: Reg::new(kind.bits()),
            words: std::array::from_fn(|_| Reg::new(kind.bits())),
            keep: Reg::new(kind.bytes),
            ones: Word::ones(kind.bits()).into(),
            residue: kind.residue(),
            ..Self::default()
        }
    }
}

impl Logic for CrcChecker {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, crc, in_frame, words[0], words[1], keep, is_valid, is_last, is_damaged
        );
        self.step.state.next = self.ones.val();
        if self.in_frame.q.val() {
            self.step.state.next = self.crc.q.val();
        }
        self.step.data.next = self.s_axis.tdata.val();
        self.step.keep.next = self.s_axis.tkeep.val();
        if self.s_axis.tvalid.val() {
            self.crc.d.next = self.step.result.val();
            self.in_frame.d.next = !self.s_axis.tlast.val();
            self.words[0].d.next = self.s_axis.tdata.val();
            self.words[1].d.next = self.words[0].q.val();
        }
        // A frame of one word is nothing but CRC.
        self.is_valid.d.next =
            self.s_axis.tvalid.val() && (self.in_frame.q.val() || self.s_axis.tlast.val());
        self.is_damaged.d.next = self.s_axis.tuser.val() || !self.in_frame.q.val();
        self.is_last.d.next = self.s_axis.tlast.val();
        self.keep.d.next = self.s_axis.tkeep.val();
        if self.rst.val() {
            self.in_frame.d.next = false;
            self.is_valid.d.next = false;
        }

        self.m_axis.tdata.next = self.words[1].q.val();
        self.m_axis.tkeep.next = self.keep.q.val();
        self.m_axis.tvalid.next = self.is_valid.q.val();
        self.m_axis.tlast.next = self.is_last.q.val();
        self.m_axis.tuser.next = self.is_last.q.val()
            && (self.is_damaged.q.val() || self.crc.q.val() != self.residue.val());
    }
}

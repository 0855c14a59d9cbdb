//! 64-bit XGMII, for frames of whole words. Lane 0 is bits 7 to 0.

use linkloom_verilog::dialect::*;

use super::checksum::Checksum;
use crate::htoe::packet::WORD_BITS;
use crate::htoe::wiring::{ReceivedOut, SentIn};

const LANES: usize = 8;
const START: u64 = 0xfb;
const TERMINATE: u64 = 0xfd;
const IDLES: u64 = 0x0707_0707_0707_0707;
const PREAMBLE: u64 = 0xd555_5555_5555_5500 | START;

/// The control flags of a word with the FCS in its first half.
const CLOSING_FLAGS: usize = 0xf0;

#[derive(LogicInterface)]
pub struct XgmiiPort {
    pub txd: Wire<Out>,
    pub txc: Wire<Out>,
    pub rxd: Wire<In>,
    pub rxc: Wire<In>,
}

impl Default for XgmiiPort {
    fn default() -> Self {
        Self {
            txd: Wire::new(WORD_BITS),
            txc: Wire::new(LANES),
            rxd: Wire::new(WORD_BITS),
            rxc: Wire::new(LANES),
        }
    }
}

/// Adds the preamble, the FCS and a gap of 12 bytes.
///
/// Ports: frames must be long enough already, and have no pauses.
/// Timing: a word is on `txd` 2 cycles after it was taken.
/// Reset: cuts a frame short, with no terminate.
#[derive(LogicBlock, Default)]
pub struct XgmiiSender {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub frames: SentIn,
    pub txd: Wire<Out>,
    pub txc: Wire<Out>,
    checksum: Checksum,
    has_word: DFF<Bit>,
    word: Reg,
    /// One-hot: cycles since a frame's last word was taken.
    since_end: Reg,
    is_paused: DFF<Bit>,
    data: Reg,
    flags: Reg,
    idles: Const,
    preamble: Const,
    closing: Const,
    all_flags: Const,
    closing_flags: Const,
}

impl XgmiiSender {
    pub fn new() -> Self {
        Self {
            about: About::new("xgmii_sender", "Adds the preamble, the FCS and the gap."),
            txd: Wire::new(WORD_BITS),
            txc: Wire::new(LANES),
            checksum: Checksum::new(),
            word: Reg::new(WORD_BITS),
            since_end: Reg::new(2),
            data: Reg::starting_at(Word::new(WORD_BITS, IDLES)),
            flags: Reg::starting_at(Word::ones(LANES)),
            idles: Const::new(WORD_BITS, IDLES),
            preamble: Const::new(WORD_BITS, PREAMBLE),
            closing: Const::new(WORD_BITS, IDLES << 40 | TERMINATE << 32),
            all_flags: Word::ones(LANES).into(),
            closing_flags: Const::new(LANES, CLOSING_FLAGS),
            ..Self::default()
        }
    }
}

impl Logic for XgmiiSender {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, checksum, has_word, word, since_end, is_paused, data, flags
        );
        self.frames.ready.next = !self.is_paused.q.val();
        self.has_word.d.next =
            self.frames.valid.val() && !self.is_paused.q.val() && !self.rst.val();
        self.word.d.next = self.frames.word.val();
        self.checksum.valid.next = self.has_word.d.val();
        self.checksum.word.next = self.frames.word.val();
        self.since_end.d.next =
            (self.since_end.q.val() << 1) | (self.has_word.d.val() && self.frames.last.val());
        self.is_paused.d.next = self.since_end.d.val().any() || self.since_end.q.val().get_bit(1);

        self.data.d.next = self.idles.val();
        self.flags.d.next = self.all_flags.val();
        if self.has_word.q.val() {
            self.data.d.next = self.word.q.val();
            self.flags.d.next = 0.into();
        } else if self.since_end.q.val().get_bit(1) {
            self.data.d.next = self.closing.val() | self.checksum.fcs.val();
            self.flags.d.next = self.closing_flags.val();
        } else if self.has_word.d.val() {
            self.data.d.next = self.preamble.val();
            self.flags.d.next = 1.into();
        }
        self.txd.next = self.data.q.val();
        self.txc.next = self.flags.q.val();
    }
}

/// Takes off the preamble, and checks the FCS.
///
/// Ports: a frame may start in lane 0 or 4. One that is not of whole words comes out damaged.
/// Timing: a word comes out 4 cycles after the last of it came in.
/// Reset: waits for a start.
#[derive(LogicBlock, Default)]
pub struct XgmiiReceiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub rxd: Wire<In>,
    pub rxc: Wire<In>,
    pub frames: ReceivedOut,
    checksum: Checksum,
    is_shifted: DFF<Bit>,
    started_late: DFF<Bit>,
    /// The next word is the first after a preamble.
    begins: DFF<Bit>,
    late_data: Reg,
    late_flags: Reg,
    flags: Reg,
    /// By stage: a word, and whether it is of a frame.
    words: Vec<Reg>,
    is_data: Reg,
    is_terminated: DFF<Bit>,
    is_last: DFF<Bit>,
    is_damaged: DFF<Bit>,
    low: Field,
    high: Field,
    low_flags: Field,
    high_flags: Field,
    lane0: Field,
    lane4: Field,
    start: Const,
    terminate: Const,
    closing_flags: Const,
}

impl XgmiiReceiver {
    pub fn new() -> Self {
        let (low, low_flags) = (Field::new(0, 32), Field::new(0, 4));
        Self {
            about: About::new(
                "xgmii_receiver",
                "Takes off the preamble, and checks the FCS.",
            ),
            rxd: Wire::new(WORD_BITS),
            rxc: Wire::new(LANES),
            frames: ReceivedOut::new(),
            checksum: Checksum::new(),
            late_data: Reg::new(32),
            late_flags: Reg::new(4),
            flags: Reg::new(LANES),
            words: Reg::many(4, WORD_BITS),
            is_data: Reg::new(4),
            low,
            high: low.then(32),
            low_flags,
            high_flags: low_flags.then(4),
            lane0: Field::new(0, 8),
            lane4: Field::new(32, 8),
            start: Const::new(8, START),
            terminate: Const::new(8, TERMINATE),
            closing_flags: Const::new(LANES, CLOSING_FLAGS),
            ..Self::default()
        }
    }
}

impl Logic for XgmiiReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_shifted,
            started_late,
            begins,
            late_data,
            late_flags,
            flags
        );
        dff_setup!(self, clock, is_data, is_terminated, is_last, is_damaged);
        clock!(self, clock, checksum);
        self.started_late.d.next =
            self.rxc.val().get_bit(4) && (self.rxd.val() >> self.lane4.val()) == self.start.val();
        self.begins.d.next = self.started_late.q.val()
            || (self.rxc.val().get_bit(0)
                && (self.rxd.val() >> self.lane0.val()) == self.start.val());
        if self.begins.d.val() {
            self.is_shifted.d.next = self.started_late.q.val();
        }
        self.late_data.d.next = self.rxd.val() >> self.high.val();
        self.late_flags.d.next = self.rxc.val() >> self.high_flags.val();
        for s in 0..self.words.len() {
            clock!(self, clock, words[s]);
            self.words[s].d.next = self.rxd.val();
            if s > 0 {
                self.words[s].d.next = self.words[s - 1].q.val();
            }
        }
        self.flags.d.next = self.rxc.val();
        if self.is_shifted.q.val() {
            self.words[0].d.next =
                self.late_data.q.val() | ((self.rxd.val() >> self.low.val()) << self.high.val());
            self.flags.d.next = self.late_flags.q.val()
                | ((self.rxc.val() >> self.low_flags.val()) << self.high_flags.val());
        }
        self.is_data.d.next = (self.is_data.q.val() << 1)
            | ((self.begins.q.val() || self.is_data.q.val().get_bit(0))
                && !self.flags.d.val().any()
                && !self.rst.val());
        self.checksum.valid.next = self.is_data.q.val().get_bit(0);
        self.checksum.word.next = self.words[0].q.val();

        // When the last word is in stage 2, the one that closed the frame is in stage 1.
        self.is_terminated.d.next = self.flags.q.val() == self.closing_flags.val()
            && (self.words[0].q.val() >> self.lane4.val()) == self.terminate.val();
        self.is_last.d.next = !self.is_data.q.val().get_bit(1);
        self.is_damaged.d.next = self.is_last.d.val()
            && !(self.is_terminated.q.val()
                && (self.words[1].q.val() >> self.low.val()) == self.checksum.fcs.val());
        self.frames.valid.next = self.is_data.q.val().get_bit(3);
        self.frames.word.next = self.words[3].q.val();
        self.frames.last.next = self.is_last.q.val();
        self.frames.damaged.next = self.is_damaged.q.val();
    }
}

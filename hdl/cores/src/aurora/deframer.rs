//! Finds the frames among received pairs, wherever in a word they start and end.
//!
//! A frame ends at /ECP/ or, marked with `tuser`, at the first damage; the rest of it is skipped.
//! A frame whose /SCP/ is damaged or missing gives one marked word.
//!
//! Ports: `frame_error` is high for each frame that ends marked, and for one that is skipped
//! because its data or its marked word shared a cycle with an earlier frame's.
//! Timing: see `Packer`. With several pairs a cycle, add 1 more.
//! Reset: drops any open frame.

use linkloom_verilog::dialect::*;

use super::classifier::SortedIn;
use super::packer::Packer;
use crate::stream::BeatsOut;

#[derive(LogicBlock, Default)]
pub struct Deframer {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub sorted: SortedIn,
    pub m_axis: BeatsOut,
    pub frame_error: Signal<Out, Bit>,

    packer: Packer,
    in_frame: DFF<Bit>,
    /// The last frame's /ECP/ has passed, so data or /ECP/ now is a new frame's.
    between_frames: DFF<Bit>,
    after_pad: DFF<Bit>,
    had_error: DFF<Bit>,
    /// The packer spends this cycle on the last frame's end, so another end must wait for the next.
    ended_last: DFF<Bit>,
    /// A frame whose data shared a cycle with an earlier frame's is being skipped.
    was_crowded: DFF<Bit>,
    bytes: Reg,
    adds: Reg,
    pads: Reg,
    closes: Reg,
    damages: Reg,

    // These follow the pairs of one cycle, in order.
    is_open: Signal<Local, Bit>,
    is_between: Signal<Local, Bit>,
    is_padded: Signal<Local, Bit>,
    is_good: Signal<Local, Bit>,
    breaks: Signal<Local, Bit>,
    adding: Wire<Local>,
    closing: Wire<Local>,
    breaking: Wire<Local>,
    is_crowded: Signal<Local, Bit>,
    skipped: Signal<Local, Bit>,
    taken: Wire<Local>,
    ends_first: Signal<Local, Bit>,
    first_is_damaged: Signal<Local, Bit>,
    ends_last: Signal<Local, Bit>,
    last_is_damaged: Signal<Local, Bit>,
    pad_taken: Signal<Local, Bit>,

    is_wide: Flag,
}

impl Deframer {
    pub fn new(pairs: usize) -> Self {
        let stage = |width: usize| Reg::stage(width, pairs > 1);
        Self {
            about: About::new(
                "deframer",
                "Finds the frames among received pairs, and marks those that are damaged.",
            ),
            sorted: SortedIn::new(pairs),
            m_axis: BeatsOut::new(2 * pairs),
            packer: Packer::new(pairs),
            bytes: stage(16 * pairs),
            adds: stage(pairs),
            pads: stage(pairs),
            closes: stage(pairs),
            damages: stage(pairs),
            adding: Wire::new(pairs),
            closing: Wire::new(pairs),
            breaking: Wire::new(pairs),
            taken: Wire::new(pairs),
            is_wide: Flag::new(pairs > 1),
            ..Self::default()
        }
    }
}

impl Logic for Deframer {
    #[hdl_gen]
    fn update(&mut self) {
        // First, what each pair does to the frame that it is in.
        dff_setup!(self, clock, in_frame, between_frames, after_pad);
        self.is_open.next = self.in_frame.q.val();
        self.is_between.next = self.between_frames.q.val();
        self.is_padded.next = self.after_pad.q.val();
        for p in 0..self.taken.width() {
            self.is_good.next = !self.sorted.bad.val().get_bit(p);
            self.breaks.next = (self.is_open.val()
                && (!self.is_good.val()
                    || self.sorted.start.val().get_bit(p)
                    || (self.is_padded.val() && self.sorted.data.val().get_bit(p))))
                || (self.is_between.val()
                    && self.is_good.val()
                    && self.sorted.data.val().get_bit(p))
                || (!self.sorted.foreign.val().get_bit(p)
                    && ((self.is_between.val() && self.sorted.end.val().get_bit(p))
                        || (!self.is_good.val() && self.sorted.start.val().get_bit(p))));
            self.breaking.next = self.breaking.val().replace_bit(p, self.breaks.val());
            self.closing.next = self.closing.val().replace_bit(
                p,
                self.breaks.val() || (self.is_open.val() && self.sorted.end.val().get_bit(p)),
            );
            // Not in terms of `breaks`, which would lengthen the path to the data's enable.
            self.adding.next = self.adding.val().replace_bit(
                p,
                self.is_open.val()
                    && self.is_good.val()
                    && self.sorted.data.val().get_bit(p)
                    && !self.is_padded.val(),
            );

            self.is_padded.next = self.sorted.padded.val().get_bit(p)
                || (self.is_padded.val() && !self.sorted.start.val().get_bit(p));
            self.is_open.next = (self.is_good.val() && self.sorted.start.val().get_bit(p))
                || (self.is_open.val() && !self.breaks.val() && !self.sorted.end.val().get_bit(p));
            self.is_between.next = (self.sorted.end.val() & !self.sorted.foreign.val()).get_bit(p)
                || (self.is_between.val()
                    && !(self.sorted.foreign.val() | self.sorted.start.val()).get_bit(p)
                    && !(self.is_good.val() && self.sorted.data.val().get_bit(p)));
        }
        self.in_frame.d.next = self.is_open.val();
        self.between_frames.d.next = self.is_between.val();
        self.after_pad.d.next = self.is_padded.val();
        dff_setup!(self, clock, bytes, adds, pads, closes, damages);
        self.bytes.d.next = self.sorted.bytes.val();
        self.adds.d.next = self.adding.val();
        self.pads.d.next = self.sorted.padded.val();
        self.closes.d.next = self.closing.val();
        self.damages.d.next = self.breaking.val();

        // Then, what the cycle's pairs come to: one frame's data, with an end before it or after.
        dff_setup!(self, clock, had_error, ended_last, was_crowded);
        self.taken.next = 0.into();
        self.ends_first.next = false;
        self.first_is_damaged.next = false;
        self.ends_last.next = false;
        self.last_is_damaged.next = false;
        self.pad_taken.next = false;
        self.skipped.next = false;
        self.is_crowded.next = self.is_wide.val() && self.was_crowded.q.val();
        for p in 0..self.taken.width() {
            if self.adds.q.val().get_bit(p) && !self.is_crowded.val() {
                if self.ends_last.val() {
                    self.is_crowded.next = true;
                    self.skipped.next = true;
                } else {
                    self.taken.next = self.taken.val().replace_bit(p, true);
                    self.pad_taken.next = self.pads.q.val().get_bit(p);
                }
            }
            if self.closes.q.val().get_bit(p) {
                if self.is_wide.val() && self.is_crowded.val() {
                    self.is_crowded.next = false;
                } else if self.ends_last.val() || (self.ends_first.val() && !self.taken.val().any())
                {
                    self.skipped.next = true;
                } else if self.is_wide.val() && (self.taken.val().any() || self.ended_last.q.val())
                {
                    self.ends_last.next = true;
                    self.last_is_damaged.next =
                        self.damages.q.val().get_bit(p) || !self.taken.val().any();
                } else {
                    self.ends_first.next = true;
                    self.first_is_damaged.next = self.damages.q.val().get_bit(p);
                }
            }
        }
        self.ended_last.d.next = self.ends_last.val();
        self.was_crowded.d.next = self.is_crowded.val();
        if self.rst.val() {
            self.ended_last.d.next = false;
            self.was_crowded.d.next = false;
            self.in_frame.d.next = false;
            self.between_frames.d.next = false;
            if self.is_wide.val() {
                self.adds.d.next = 0.into();
                self.closes.d.next = 0.into();
            }
        }

        clock!(self, clock, packer);
        self.packer.rst.next = self.rst.val();
        self.packer.bytes.next = self.bytes.q.val();
        self.packer.taken.next = self.taken.val();
        self.packer.padded.next = self.pad_taken.val();
        self.packer.ends_first.next = self.ends_first.val();
        self.packer.first_is_damaged.next = self.first_is_damaged.val();
        self.packer.ends_last.next = self.ends_last.val();
        self.packer.last_is_damaged.next = self.last_is_damaged.val();
        BeatsOut::link(&mut self.m_axis, &mut self.packer.m_axis);
        self.had_error.d.next =
            self.skipped.val() || (self.m_axis.tvalid.val() && self.m_axis.tuser.val());
        self.frame_error.next = self.had_error.q.val();
    }
}

//! Finds the frames among received pairs, wherever in a word they start and end.
//!
//! A frame ends at /ECP/ or, marked with `tuser`, at the first damage; the rest of it is skipped.
//! A frame whose /SCP/ is damaged or missing gives one marked word.
//!
//! Ports: `frame_error` is high for each frame that ends marked, and for one that is skipped
//! because its data or its marked word shared a cycle with an earlier frame's.
//! Timing: see `Packer`. With several pairs a cycle, add 1.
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

    // These follow the pairs of one cycle, in order.
    is_open: Signal<Local, Bit>,
    is_between: Signal<Local, Bit>,
    is_padded: Signal<Local, Bit>,
    is_good: Signal<Local, Bit>,
    breaks: Signal<Local, Bit>,
    crowds: Signal<Local, Bit>,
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
        Self {
            about: About::new(
                "deframer",
                "Finds the frames among received pairs, and marks those that are damaged.",
            ),
            sorted: SortedIn::new(pairs),
            m_axis: BeatsOut::new(2 * pairs),
            packer: Packer::new(pairs),
            taken: Wire::new(pairs),
            is_wide: Flag::new(pairs > 1),
            ..Self::default()
        }
    }
}

impl Logic for Deframer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, between_frames, after_pad, had_error);
        dff_setup!(self, clock, ended_last);
        self.is_open.next = self.in_frame.q.val();
        self.is_between.next = self.between_frames.q.val();
        self.is_padded.next = self.after_pad.q.val();
        self.taken.next = 0.into();
        self.ends_first.next = false;
        self.first_is_damaged.next = false;
        self.ends_last.next = false;
        self.last_is_damaged.next = false;
        self.pad_taken.next = false;
        self.skipped.next = false;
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
            self.crowds.next =
                self.is_open.val() && self.ends_last.val() && self.sorted.data.val().get_bit(p);
            if self.breaks.val() || (self.is_open.val() && self.sorted.end.val().get_bit(p)) {
                if self.ends_last.val() || (self.ends_first.val() && !self.taken.val().any()) {
                    self.skipped.next = true;
                } else if self.is_wide.val() && (self.taken.val().any() || self.ended_last.q.val())
                {
                    self.ends_last.next = true;
                    self.last_is_damaged.next = self.breaks.val() || !self.taken.val().any();
                } else {
                    self.ends_first.next = true;
                    self.first_is_damaged.next = self.breaks.val();
                }
            }
            // Not in terms of `breaks`, which would lengthen the path to the data's enable.
            if self.is_open.val()
                && self.is_good.val()
                && self.sorted.data.val().get_bit(p)
                && !self.is_padded.val()
                && !self.crowds.val()
            {
                self.taken.next = self.taken.val().replace_bit(p, true);
                self.pad_taken.next = self.sorted.padded.val().get_bit(p);
            }
            self.skipped.next = self.skipped.val() || self.crowds.val();

            self.is_padded.next = self.sorted.padded.val().get_bit(p)
                || (self.is_padded.val() && !self.sorted.start.val().get_bit(p));
            self.is_open.next = (self.is_good.val() && self.sorted.start.val().get_bit(p))
                || (self.is_open.val()
                    && !self.breaks.val()
                    && !self.crowds.val()
                    && !self.sorted.end.val().get_bit(p));
            self.is_between.next = (self.sorted.end.val() & !self.sorted.foreign.val()).get_bit(p)
                || (self.is_between.val()
                    && !(self.sorted.foreign.val() | self.sorted.start.val()).get_bit(p)
                    && !(self.is_good.val() && self.sorted.data.val().get_bit(p)));
        }
        self.in_frame.d.next = self.is_open.val();
        self.between_frames.d.next = self.is_between.val();
        self.after_pad.d.next = self.is_padded.val();
        self.ended_last.d.next = self.ends_last.val();
        if self.rst.val() {
            self.ended_last.d.next = false;
            self.in_frame.d.next = false;
            self.between_frames.d.next = false;
        }

        clock!(self, clock, packer);
        self.packer.rst.next = self.rst.val();
        self.packer.bytes.next = self.sorted.bytes.val();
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

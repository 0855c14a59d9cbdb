//! Receives the one endless frame of streaming mode.
//!
//! Ports: any word that is not all control symbols is delivered, so a damaged word keeps its place.
//! `tuser` marks a word that is damaged, and the next one; after a restart, it marks the first.
//! Timing: combinational.
//! Reset: waits for /SCP/ again, as it does after each restart.

use linkloom_verilog::dialect::*;

use super::classifier::SortedIn;
use crate::stream::BeatsOut;

#[derive(LogicBlock, Default)]
pub struct StreamReceiver {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub open: Signal<In, Bit>,
    pub sorted: SortedIn,
    pub m_axis: BeatsOut,

    started: DFF<Bit>,
    is_bad: Signal<Local, Bit>,
    /// An error can show as late as the next word, and a word before it may be missing.
    after_damage: DFF<Bit>,
    all_bytes: Const,
}

impl StreamReceiver {
    pub fn new(pairs: usize) -> Self {
        Self {
            about: About::new(
                "stream_receiver",
                "Delivers the words of an endless frame, and marks those near damage.",
            ),
            sorted: SortedIn::new(pairs),
            m_axis: BeatsOut::new(2 * pairs),
            all_bytes: Word::ones(2 * pairs).into(),
            ..Self::default()
        }
    }
}

impl Logic for StreamReceiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, started, after_damage);
        self.is_bad.next = (self.sorted.bad.val() | self.sorted.padded.val()).any()
            || (self.sorted.data.val().any() && !self.sorted.data.val().all());
        self.m_axis.tdata.next = self.sorted.bytes.val();
        self.m_axis.tkeep.next = self.all_bytes.val();
        self.m_axis.tvalid.next = self.started.q.val() && !self.sorted.control.val().all();
        self.m_axis.tlast.next = false;
        self.m_axis.tuser.next = self.is_bad.val() || self.after_damage.q.val();

        // Damage before /SCP/ may have been /SCP/, and no other will come.
        if (self.sorted.start.val() | (self.sorted.bad.val() & !self.sorted.foreign.val())).any() {
            self.started.d.next = true;
        }
        if self.m_axis.tvalid.val() {
            self.after_damage.d.next = false;
        }
        if self.is_bad.val() && (self.started.q.val() || !self.sorted.foreign.val().any()) {
            self.after_damage.d.next = true;
        }
        if !self.open.val() {
            self.started.d.next = false;
            if self.started.q.val() {
                self.after_damage.d.next = true;
            }
        }
        if self.rst.val() {
            self.started.d.next = false;
            self.after_damage.d.next = false;
        }
    }
}

//! The host's open requests, by UnitID and SrcTag, and the sweep that answers those no peer will.
//!
//! The sweep finds requests that were never sent or whose link has gone down, and flushes. For a
//! flush it has every link that has carried a posted write flush its peer. When it has no work it
//! waits at the newest entry, so a lone request is found at once.
//!
//! Ports: `lap` marks each pass over the UnitIDs that the host has used.
//! Timing: 4 cycles an entry.
//! Reset: `wipe_address` must pass over every entry.

use linkloom_verilog::dialect::*;

use super::packet::{TAG_BITS, error};
use super::shape::Shape;
use super::ticket::{IDENTITY_BITS, Ticket};
use super::wiring::{IssueIn, VerdictOut};
use crate::primitives::{Ram, RamStyle};

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Sweep {
    Parked,
    Asking,
    Fetching,
    Judging,
    Deciding,
    StartingFlush,
    GatheringFlush,
    Flushing,
    Answering,
    Leaving,
}

#[derive(LogicBlock, Default)]
pub struct Requests {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub wipe_address: Wire<In>,
    pub issue: IssueIn,
    pub closes: Signal<In, Bit>,
    pub closed: Wire<In>,
    /// A bit for each link, as are the next three.
    pub settled: Wire<In>,
    pub wants_sweep: Wire<In>,
    pub flush_busy: Wire<In>,
    pub flush_failed: Wire<In>,
    pub flush_starts: Signal<Out, Bit>,
    pub lap: Signal<Out, Bit>,
    pub verdict: VerdictOut,
    pub verdict_done: Signal<In, Bit>,

    entries: Ram,
    /// An issue has the write port first. The host's credits leave a gap before the next close.
    close_due: DFF<Bit>,
    close_address: Reg,
    write: DFF<Bit>,
    write_address: Reg,
    write_entry: Reg,
    adds_local: Signal<Local, Bit>,
    /// The entries that only the sweep can answer.
    locals: Reg,
    local_step: Wire<Local>,
    added_local: DFF<Bit>,
    ended_local: DFF<Bit>,
    has_work: DFF<Bit>,
    units_used: Reg,
    used: Wire<Local>,

    state: DFF<Sweep>,
    pointer: Reg,
    /// The entry was read at the edge that wrote it, and must be read again.
    collided: DFF<Bit>,
    fetched: Reg,
    entry: Reg,
    is_doomed: DFF<Bit>,
    error: Reg,
    is_flushing: DFF<Bit>,
    is_answering: DFF<Bit>,
    is_starting: DFF<Bit>,
    has_lapped: DFF<Bit>,

    ticket: Ticket,
    size: Field,
    is_open: Field,
    is_local: Field,
    is_mapped: Field,
    is_flush: Field,
    link: Field,
    all_tags: Const,
    minus_one: Const,
    poison: Const,
    master_abort: Const,
}

impl Requests {
    pub fn new(shape: &Shape) -> Self {
        let size: Field = Field::new(0, Ticket::default().size.width());
        let is_open: Field = size.then(1);
        let is_local: Field = is_open.then(1);
        let is_mapped: Field = is_local.then(1);
        let is_flush: Field = is_mapped.then(1);
        let link: Field = is_flush.then(shape.link_bits());
        Self {
            about: About::new(
                "requests",
                "The host's open requests, and the sweep that answers those no peer will.",
            ),
            wipe_address: Wire::new(IDENTITY_BITS),
            issue: IssueIn::new(shape),
            closed: Wire::new(IDENTITY_BITS),
            settled: Wire::new(shape.peers),
            wants_sweep: Wire::new(shape.peers),
            flush_busy: Wire::new(shape.peers),
            flush_failed: Wire::new(shape.peers),
            verdict: VerdictOut::new(),
            entries: Ram::new(1 << IDENTITY_BITS, link.end(), RamStyle::Block),
            close_address: Reg::new(IDENTITY_BITS),
            write_address: Reg::new(IDENTITY_BITS),
            write_entry: Reg::new(link.end()),
            locals: Reg::new(IDENTITY_BITS + 1),
            local_step: Wire::new(IDENTITY_BITS + 1),
            units_used: Reg::new(TAG_BITS),
            used: Wire::new(IDENTITY_BITS),
            pointer: Reg::new(IDENTITY_BITS),
            fetched: Reg::new(link.end()),
            entry: Reg::new(link.end()),
            error: Reg::new(2),
            size,
            is_open,
            is_local,
            is_mapped,
            is_flush,
            link,
            all_tags: Word::ones(TAG_BITS).into(),
            minus_one: Word::ones(IDENTITY_BITS + 1).into(),
            poison: Const::new(2, error::POISON),
            master_abort: Const::new(2, error::MASTER_ABORT),
            ..Self::default()
        }
    }
}

impl Logic for Requests {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            close_due,
            close_address,
            write,
            write_address,
            write_entry
        );
        dff_setup!(
            self,
            clock,
            locals,
            added_local,
            ended_local,
            has_work,
            units_used,
            state
        );
        dff_setup!(
            self,
            clock,
            pointer,
            fetched,
            entry,
            is_doomed,
            error,
            is_flushing
        );
        dff_setup!(self, clock, is_answering, is_starting, has_lapped, collided);
        clock!(self, clock, entries);

        self.close_due.d.next =
            self.closes.val() || (self.close_due.q.val() && self.issue.valid.val());
        if !self.close_due.q.val() {
            self.close_address.d.next = self.closed.val();
        }
        self.write.d.next = self.issue.valid.val() || self.close_due.q.val() || self.rst.val();
        self.write_address.d.next = self.close_address.q.val();
        if self.issue.valid.val() {
            self.write_address.d.next = self.issue.ticket.val() >> self.ticket.identity.val();
            self.units_used.d.next =
                self.units_used.q.val() | (self.issue.ticket.val() >> self.ticket.unit.val());
        }
        if self.rst.val() {
            self.write_address.d.next = self.wipe_address.val();
        }
        self.adds_local.next = !(self.issue.is_mapped.val() && self.issue.is_sent.val());
        self.write_entry.d.next = (self.issue.ticket.val() >> self.ticket.size.val())
            | ((self.issue.valid.val() && !self.rst.val()) << self.is_open.val())
            | (self.adds_local.val() << self.is_local.val())
            | (self.issue.is_mapped.val() << self.is_mapped.val())
            | (self.issue.is_flush.val() << self.is_flush.val())
            | (self.issue.link.val() << self.link.val());
        self.entries.write.next = self.write.q.val();
        self.entries.write_address.next = self.write_address.q.val();
        self.entries.write_data.next = self.write_entry.q.val();

        self.added_local.d.next = self.issue.valid.val() && self.adds_local.val();
        self.ended_local.d.next =
            self.verdict_done.val() && (self.entry.q.val() >> self.is_local.val()).any();
        self.local_step.next = 1.into();
        if self.ended_local.q.val() {
            self.local_step.next = self.minus_one.val();
        }
        if self.added_local.q.val() != self.ended_local.q.val() {
            self.locals.d.next = self.locals.q.val() + self.local_step.val();
        }
        self.has_work.d.next = self.locals.q.val().any() || self.wants_sweep.val().any();

        self.entries.read.next = true.into();
        self.entries.read_address.next = self.pointer.q.val();
        self.fetched.d.next = self.entries.read_data.val();
        self.used.next = self.all_tags.val() | (self.units_used.q.val() << self.ticket.unit.val());
        self.is_flushing.d.next = self.flush_busy.val().any();
        self.is_starting.d.next = false;
        self.has_lapped.d.next = false;
        self.collided.d.next =
            self.write.q.val() && self.write_address.q.val() == self.pointer.q.val();
        match self.state.q.val() {
            Sweep::Parked => {
                if self.added_local.q.val() {
                    self.pointer.d.next = self.write_address.q.val();
                }
                if self.added_local.q.val() || self.has_work.q.val() {
                    self.state.d.next = Sweep::Asking;
                }
            }
            Sweep::Asking => {
                self.state.d.next = Sweep::Fetching;
            }
            Sweep::Fetching => {
                if !self.collided.q.val() {
                    self.state.d.next = Sweep::Judging;
                }
            }
            Sweep::Judging => {
                self.entry.d.next = self.fetched.q.val();
                self.is_doomed.d.next = (self.fetched.q.val() >> self.is_open.val()).any()
                    && ((self.fetched.q.val() >> self.is_local.val()).any()
                        || self
                            .settled
                            .val()
                            .get_bit(self.fetched.q.val() >> self.link.val()));
                self.state.d.next = Sweep::Deciding;
            }
            Sweep::Deciding => {
                self.error.d.next = self.master_abort.val();
                if (self.entry.q.val() >> self.is_mapped.val()).any() {
                    self.error.d.next = self.poison.val();
                }
                if !self.is_doomed.q.val() {
                    self.pointer.d.next =
                        ((self.pointer.q.val() | !self.used.val()) + 1) & self.used.val();
                    self.has_lapped.d.next = (self.pointer.q.val() | !self.used.val()).all();
                    self.state.d.next = Sweep::Parked;
                    if self.has_work.q.val() {
                        self.state.d.next = Sweep::Asking;
                    }
                } else if (self.entry.q.val() >> self.is_flush.val()).any() {
                    self.is_starting.d.next = true;
                    self.state.d.next = Sweep::StartingFlush;
                } else {
                    self.is_answering.d.next = true;
                    self.state.d.next = Sweep::Answering;
                }
            }
            Sweep::StartingFlush => {
                self.state.d.next = Sweep::GatheringFlush;
            }
            Sweep::GatheringFlush => {
                self.state.d.next = Sweep::Flushing;
            }
            Sweep::Flushing => {
                self.error.d.next = 0.into();
                if self.flush_failed.val().any() {
                    self.error.d.next = self.poison.val();
                }
                if !self.is_flushing.q.val() {
                    self.is_answering.d.next = true;
                    self.state.d.next = Sweep::Answering;
                }
            }
            Sweep::Answering => {
                self.is_doomed.d.next = false;
                if self.verdict_done.val() {
                    self.is_answering.d.next = false;
                    self.state.d.next = Sweep::Leaving;
                }
            }
            Sweep::Leaving => {
                if !self.ended_local.q.val() {
                    self.state.d.next = Sweep::Deciding;
                }
            }
        }
        if self.rst.val() {
            self.state.d.next = Sweep::Parked;
            self.locals.d.next = 0.into();
            self.units_used.d.next = 0.into();
            self.is_answering.d.next = false;
        }
        self.flush_starts.next = self.is_starting.q.val();
        self.lap.next = self.has_lapped.q.val();
        self.verdict.valid.next = self.is_answering.q.val();
        self.verdict.ticket.next = self.pointer.q.val()
            | ((self.entry.q.val() >> self.size.val()) << self.ticket.size.val());
        self.verdict.error.next = self.error.q.val();
    }
}

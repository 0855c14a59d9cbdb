//! Go-back-N over one link's ring: how far it has been written, sent and acknowledged.
//!
//! Ports: the link goes back to what was acknowledged when the peer flips `complaint`, or after a
//! time with no progress. It waits until the framer is not serving it.
//! Reset: `clear`.

use linkloom_verilog::dialect::*;

use crate::htoe::shape::Shape;
use crate::htoe::timers::{RETRY_TICKS, Watch};

#[derive(LogicBlock, Default)]
pub struct Ring {
    about: About,
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub is_up: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub writes: Signal<In, Bit>,
    pub is_served: Signal<In, Bit>,
    pub sends: Signal<In, Bit>,
    pub got_status: Signal<In, Bit>,
    pub acknowledged: Wire<In>,
    pub complaint: Signal<In, Bit>,
    pub written: Wire<Out>,
    pub sent: Wire<Out>,
    pub has_words: Signal<Out, Bit>,
    pub replays: Signal<Out, Bit>,

    write_position: Reg,
    send_position: Reg,
    safe_position: Reg,
    last_complaint: DFF<Bit>,
    /// Compared a cycle after the status came, to keep that off its path.
    earlier_position: Reg,
    earlier_complaint: DFF<Bit>,
    is_content: DFF<Bit>,
    waiting: Watch,
    rewind_due: DFF<Bit>,
    rewinds: Signal<Local, Bit>,
    has_rewound: DFF<Bit>,
}

impl Ring {
    pub fn new(shape: &Shape) -> Self {
        let bits: usize = shape.position_bits();
        Self {
            about: About::new("ring", "Go-back-N over one virtual link's words."),
            acknowledged: Wire::new(bits),
            written: Wire::new(bits),
            sent: Wire::new(bits),
            write_position: Reg::new(bits),
            send_position: Reg::new(bits),
            safe_position: Reg::new(bits),
            earlier_position: Reg::new(bits),
            waiting: Watch::new(RETRY_TICKS),
            ..Self::default()
        }
    }
}

impl Logic for Ring {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            write_position,
            send_position,
            safe_position,
            last_complaint,
            earlier_position,
            earlier_complaint,
            is_content,
            rewind_due,
            has_rewound
        );
        clock!(self, clock, waiting);
        if self.writes.val() {
            self.write_position.d.next = self.write_position.q.val() + 1;
        }
        if self.got_status.val() {
            self.safe_position.d.next = self.acknowledged.val();
            self.last_complaint.d.next = self.complaint.val();
        }
        self.earlier_position.d.next = self.safe_position.q.val();
        self.earlier_complaint.d.next = self.last_complaint.q.val();
        self.is_content.d.next = self.safe_position.q.val() == self.send_position.q.val()
            || self.safe_position.q.val() != self.earlier_position.q.val();
        self.waiting.restart.next = self.is_content.q.val() || self.rewind_due.q.val();
        self.waiting.tick.next = self.tick.val();

        self.rewinds.next = self.rewind_due.q.val() && !self.is_served.val();
        self.rewind_due.d.next = self.is_up.val()
            && !self.rewinds.val()
            && (self.rewind_due.q.val()
                || self.waiting.expired.val()
                || self.last_complaint.q.val() != self.earlier_complaint.q.val());
        self.has_rewound.d.next = self.rewinds.val();
        if self.sends.val() {
            self.send_position.d.next = self.send_position.q.val() + 1;
        }
        if self.rewinds.val() {
            self.send_position.d.next = self.safe_position.q.val();
        }
        if self.clear.val() {
            self.write_position.d.next = 0.into();
            self.send_position.d.next = 0.into();
            self.safe_position.d.next = 0.into();
            self.last_complaint.d.next = false;
        }
        self.written.next = self.write_position.q.val();
        self.sent.next = self.send_position.q.val();
        self.has_words.next = self.write_position.q.val() != self.send_position.q.val();
        self.replays.next = self.has_rewound.q.val();
    }
}

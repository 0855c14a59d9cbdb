//! The steps from reset to a channel that is up, for all lanes together.
//!
//! | Step | Sends | Ends when | Then set |
//! |---|---|---|---|
//! | Reset | /SP/ | A round trip has passed | `listening` |
//! | Align | /SP/ | Every lane has heard four /SP/ or /SPA/ with no error between | `aligned` |
//! | Acknowledge | /SPA/ | Every lane has heard four /SPA/ | `acknowledged` |
//! | | /SPA/ | Over eight more have been sent | `lanes_up` |
//! | Bond | idles | The lanes are deskewed; skipped for one lane | `bonded` |
//! | Verify | /V/ | Every lane has heard four /V/ | `verified` |
//! | | /V/ | Eight have been sent in all | `up` |
//!
//! Waiting out a round trip lets the partner see the restart, and empties the cable of what it sent
//! before. Without that, two ends can answer each other's stale /SPA/ and restart for ever.
//!
//! Ports: `failure` restarts from any step after Align. A lane that aligns with swapped wires has
//! its bit of `rx_invert` flipped, which also restarts.
//! Timing: steps change on even cycles, so that an ordered set is never cut.
//! Reset: restarts, and clears `rx_invert`.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

/// The values of a channel's `status`, in order.
pub const STEP_NAMES: [&str; 6] = ["reset", "align", "acknowledge", "bond", "verify", "up"];

/// The values of `status`, for a module's header.
pub fn step_legend() -> String {
    let steps: Vec<String> = STEP_NAMES
        .iter()
        .enumerate()
        .map(|(code, name)| format!("{code} {name}"))
        .collect();
    steps.join(", ")
}

/// Verification needs eight ticks, and a partner needs sixteen /SP/ to notice a restart.
const FEWEST_RESET_TICKS: usize = 16;

/// Where each flag lies in `progress`. A flag stays set through all later steps.
#[derive(LogicInterface)]
pub struct Reached {
    pub listening: Int,
    pub aligned: Int,
    pub acknowledged: Int,
    pub lanes_up: Int,
    pub bonded: Int,
    pub verified: Int,
    pub up: Int,
}

pub const PROGRESS_BITS: usize = 7;

impl Default for Reached {
    fn default() -> Self {
        let [
            listening,
            aligned,
            acknowledged,
            lanes_up,
            bonded,
            verified,
            up,
        ] = std::array::from_fn(Int);
        Self {
            listening,
            aligned,
            acknowledged,
            lanes_up,
            bonded,
            verified,
            up,
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct BringUp {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub odd_cycle: Signal<In, Bit>,
    pub tick: Signal<In, Bit>,
    pub heard: Wire<In>,
    pub inverted: Wire<In>,
    pub deskewed: Signal<In, Bit>,
    pub failure: Signal<In, Bit>,
    pub progress: Wire<Out>,
    /// The last cycle of a step.
    pub step_ends: Signal<Out, Bit>,
    /// `progress` is cleared at the next edge.
    pub restarting: Signal<Out, Bit>,
    pub rx_invert: Wire<Out>,
    pub status: Wire<Out>,

    /// A one is shifted in at the end of each step.
    reached: Reg,
    ticks: Reg,
    is_done: Signal<Local, Bit>,
    must_invert: Signal<Local, Bit>,
    advance: DFF<Bit>,
    restart: DFF<Bit>,
    polarity: Reg,

    at: Reached,
    reset_over: Int,
    is_bonded: Flag,
}

impl BringUp {
    pub fn new(lanes: usize, round_trip_ticks: usize) -> Self {
        // The first tick may come at once, so one more is waited for.
        let reset_over: usize = index_bits(FEWEST_RESET_TICKS.max(round_trip_ticks + 2));
        let summary: String = format!(
            "Brings a channel up. `progress` gains a bit at each step: listening, aligned, acknowledged, \
             lanes up, bonded, verified, up. `status` is: {}.",
            step_legend()
        );
        Self {
            about: About::new("bring_up", summary),
            heard: Wire::new(lanes),
            inverted: Wire::new(lanes),
            progress: Wire::new(PROGRESS_BITS),
            rx_invert: Wire::new(lanes),
            status: Wire::new(index_bits(STEP_NAMES.len())),
            reached: Reg::new(PROGRESS_BITS),
            ticks: Reg::new(reset_over + 1),
            polarity: Reg::new(lanes),
            reset_over: Int(reset_over),
            is_bonded: Flag::new(lanes > 1),
            ..Self::default()
        }
    }
}

impl Logic for BringUp {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, reached, ticks, advance, restart, polarity);
        if !self.reached.q.val().get_bit(self.at.listening.val()) {
            self.status.next = 0.into();
            self.is_done.next = self.ticks.q.val().get_bit(self.reset_over.val());
        } else if !self.reached.q.val().get_bit(self.at.aligned.val()) {
            self.status.next = 1.into();
            self.is_done.next = self.heard.val().all();
        } else if !self.reached.q.val().get_bit(self.at.acknowledged.val()) {
            self.status.next = 2.into();
            self.is_done.next = self.heard.val().all();
        } else if !self.reached.q.val().get_bit(self.at.lanes_up.val()) {
            self.status.next = 2.into();
            self.is_done.next = self.ticks.q.val().get_bit(1);
        } else if self.is_bonded.val() && !self.reached.q.val().get_bit(self.at.bonded.val()) {
            // Starting on a tick puts a whole period before the first /V/, as the pattern has it.
            // The partner then cannot finish before four of its own have arrived.
            self.status.next = 3.into();
            self.is_done.next = self.deskewed.val() && self.tick.val();
        } else if !self.reached.q.val().get_bit(self.at.verified.val()) {
            self.status.next = 4.into();
            self.is_done.next = self.heard.val().all();
        } else if !self.reached.q.val().get_bit(self.at.up.val()) {
            self.status.next = 4.into();
            self.is_done.next = self.ticks.q.val().get_bit(3);
        } else {
            self.status.next = 5.into();
            self.is_done.next = false;
        }

        self.advance.d.next = self.is_done.val() && !self.odd_cycle.val() && !self.restart.q.val();
        if self.tick.val() {
            self.ticks.d.next = self.ticks.q.val() + 1;
        }
        if self.advance.q.val() {
            self.reached.d.next = (self.reached.q.val() << 1) | 1;
            if !self.is_bonded.val() {
                self.reached.d.next = ((self.reached.q.val() << 1) | 1).replace_bit(
                    self.at.bonded.val(),
                    self.reached.q.val().get_bit(self.at.acknowledged.val()),
                );
            }
            self.ticks.d.next = 0.into();
        }

        self.must_invert.next = self.advance.q.val()
            && self.reached.q.val().get_bit(self.at.listening.val())
            && !self.reached.q.val().get_bit(self.at.aligned.val())
            && self.inverted.val().any();
        if self.must_invert.val() {
            self.polarity.d.next = self.polarity.q.val() ^ self.inverted.val();
        }
        self.restart.d.next = self.rst.val()
            || self.must_invert.val()
            || (self.failure.val() && self.reached.q.val().get_bit(self.at.aligned.val()));
        self.restarting.next = self.rst.val() || self.restart.q.val();
        if self.restarting.val() {
            self.reached.d.next = 0.into();
            self.ticks.d.next = 0.into();
        }
        if self.rst.val() {
            self.polarity.d.next = 0.into();
        }

        self.progress.next = self.reached.q.val();
        self.step_ends.next = self.advance.q.val();
        self.rx_invert.next = self.polarity.q.val();
    }
}

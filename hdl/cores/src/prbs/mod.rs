//! The stand-alone pattern generator and checker.
//!
//! Ports: `tx_data` is valid at all times, and moves on when `tx_ready` is high. `rx_data` is taken
//! when `rx_valid` is. The counts cover exactly the words taken while `locked` is high. `inverted`
//! says that the locked line is the complement of `tx_data`'s pattern. `snapshot` copies all counts
//! to `held_*` on one edge, and `clear` zeroes them.
//! Timing: a word shows in the counts [`Checker::latency`] + 3 cycles after it was taken.
//! Reset: restarts the pattern, unlocks and clears. `held_*` stay.

mod checker;
mod lock;
mod pattern;
mod sequence;
mod tally;

use linkloom_verilog::dialect::*;

pub use checker::Checker;
pub use lock::Lock;
pub use pattern::Pattern;
pub use sequence::Sequence;
pub use tally::{COUNT_BITS, Counts, Tally};

#[derive(LogicBlock, Default)]
pub struct Prbs {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub tx_data: Wire<Out>,
    pub tx_ready: Signal<In, Bit>,
    pub rx_data: Wire<In>,
    pub rx_valid: Signal<In, Bit>,
    pub locked: Signal<Out, Bit>,
    pub inverted: Signal<Out, Bit>,
    pub bit_count: Wire<Out>,
    pub error_count: Wire<Out>,
    pub lock_losses: Wire<Out>,
    pub clear: Signal<In, Bit>,
    pub snapshot: Signal<In, Bit>,
    pub held: Counts,

    generator: Sequence,
    receiver: Checker,
    tally: Tally,
}

impl Prbs {
    pub fn new(pattern: Pattern, width: usize) -> Self {
        let summary: String = format!(
            "Sends and checks {width} bits a clock of {pattern}. Bit 0 is the earliest.\n\n\
             `tx_data` moves on when `tx_ready` is high. The counts cover the words taken while \
             `rx_valid` and `locked` are high, and saturate. `snapshot` copies them to `held_*`, and \
             `clear` zeroes them. `rst` is synchronous and active high."
        );
        Self {
            about: About::new("prbs", summary),
            tx_data: Wire::new(width),
            rx_data: Wire::new(width),
            bit_count: Wire::new(COUNT_BITS),
            error_count: Wire::new(COUNT_BITS),
            lock_losses: Wire::new(COUNT_BITS),
            generator: Sequence::new(&[pattern], width),
            receiver: Checker::new(&[pattern], width),
            tally: Tally::new(width),
            ..Self::default()
        }
    }
}

impl Logic for Prbs {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, generator, receiver, tally);
        self.generator.rst.next = self.rst.val();
        self.generator.pattern.next = 0.into();
        self.generator.flipped.next = false;
        self.generator.advance.next = self.tx_ready.val();
        self.generator.load.next = false;
        self.generator.load_word.next = 0.into();
        self.tx_data.next = self.generator.word.val();

        self.receiver.rst.next = self.rst.val();
        self.receiver.pattern.next = 0.into();
        self.receiver.valid.next = self.rx_valid.val();
        self.receiver.data.next = self.rx_data.val();
        self.locked.next = self.receiver.locked.val();
        self.inverted.next = self.receiver.inverted.val() && self.receiver.locked.val();

        self.tally.clear.next = self.rst.val() || self.clear.val();
        self.tally.snapshot.next = self.snapshot.val();
        self.tally.bits.next = self.receiver.bits.val();
        self.tally.errors.next = self.receiver.errors.val();
        self.tally.locked.next = self.receiver.locked.val();
        self.bit_count.next = self.tally.live.bit_count.val();
        self.error_count.next = self.tally.live.error_count.val();
        self.lock_losses.next = self.tally.live.lock_losses.val();
        Counts::link(&mut self.held, &mut self.tally.held);
    }
}

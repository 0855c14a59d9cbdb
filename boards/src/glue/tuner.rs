//! Chooses a transceiver's pre-emphasis: the design's, unless a register has been given another.
//!
//! Ports: `chosen` is `tuned` while `is_set` is high.
//! Timing: 1 cycle, so that the driver never sees a glitch.
//! Reset: none.

use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct Tuner {
    about: About,
    pub clock: Signal<In, Clock>,
    pub is_set: Signal<In, Bit>,
    pub tuned: Wire<In>,
    pub chosen: Wire<Out>,
    setting: Reg,
    designed: Const,
}

impl Tuner {
    pub fn new(designed: Word) -> Self {
        Self {
            about: About::new(
                "tuner",
                "The design's pre-emphasis, or the one in a register.",
            ),
            tuned: Wire::new(designed.width()),
            chosen: Wire::new(designed.width()),
            setting: Reg::starting_at(designed),
            designed: designed.into(),
            ..Self::default()
        }
    }
}

impl Logic for Tuner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, setting);
        self.setting.d.next = self.designed.val();
        if self.is_set.val() {
            self.setting.d.next = self.tuned.val();
        }
        self.chosen.next = self.setting.q.val();
    }
}

//! A register whose width is chosen at run time.

use rust_hdl::prelude::*;

use super::{Wire, Word, tag};

/// rust-hdl's `DFF` for a [`Word`]: `q` takes `d` at each rising edge of `clock`.
///
/// It has no reset of its own. A block resets it by assigning `d`, last, under `if rst`.
#[derive(Clone, Debug, Default, LogicBlock)]
pub struct Reg {
    pub d: Wire<In>,
    pub q: Wire<Out>,
    pub clock: Signal<In, Clock>,
    _is_wire: bool,
}

impl Reg {
    /// A register that powers up as zero.
    pub fn new(width: usize) -> Self {
        Self::starting_at(Word::new(width, 0))
    }

    /// A register as wide as `value`, which it powers up as. Some FPGAs can reset a flip-flop for
    /// free only to its power-up value, so make the two equal.
    pub fn starting_at(value: Word) -> Self {
        Self {
            d: Wire::new(value.width()),
            q: Wire::starting_at(value),
            ..Self::default()
        }
    }

    /// A pipeline stage that only some configurations need. Unless `is_registered`, it is a wire
    /// from `d` to `q`, so `d` must be assigned in every cycle.
    pub fn stage(width: usize, is_registered: bool) -> Self {
        Self {
            _is_wire: !is_registered,
            ..Self::new(width)
        }
    }

    /// `count` registers of one width.
    pub fn many(count: usize, width: usize) -> Vec<Self> {
        (0..count).map(|_| Self::new(width)).collect()
    }
}

impl Logic for Reg {
    fn update(&mut self) {
        if self._is_wire || self.clock.pos_edge() {
            self.q.next = self.d.val();
        }
    }
    fn connect(&mut self) {
        self.q.connect();
    }
    fn timing(&self) -> Vec<TimingInfo> {
        let mut timing: Vec<TimingInfo> = DFF::<Bit>::default().timing();
        if self._is_wire {
            timing[0].name = tag::UNREGISTERED.to_owned();
        }
        timing
    }
}

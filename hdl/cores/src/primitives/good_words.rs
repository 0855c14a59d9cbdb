//! Counts the words of packets, and takes back those of a packet that ends marked.
//!
//! Ports: `step` is a word; `is_last` and `is_marked` describe it. `running` includes the open
//! packet and `settled` does not. Both wrap.
//! Timing: both are registers.
//! Reset: `restart` sets both to `origin`.

use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct GoodWords {
    about: About,
    pub clock: Signal<In, Clock>,
    pub restart: Signal<In, Bit>,
    pub step: Signal<In, Bit>,
    pub is_last: Signal<In, Bit>,
    /// Only beside `is_last`.
    pub is_marked: Signal<In, Bit>,
    pub running: Wire<Out>,
    pub settled: Wire<Out>,

    so_far: Reg,
    whole: Reg,
    following: Wire<Local>,
    origin: Const,
}

impl GoodWords {
    pub fn new(bits: usize) -> Self {
        Self::starting_at(Word::new(bits, 0))
    }

    pub fn starting_at(origin: Word) -> Self {
        Self {
            about: About::new(
                "good_words",
                "Counts the words of packets, and takes back those of a packet that ends marked.",
            ),
            running: Wire::new(origin.width()),
            settled: Wire::new(origin.width()),
            so_far: Reg::starting_at(origin),
            whole: Reg::starting_at(origin),
            following: Wire::new(origin.width()),
            origin: origin.into(),
            ..Self::default()
        }
    }
}

impl Logic for GoodWords {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, so_far, whole);
        self.following.next = self.so_far.q.val() + 1;
        if self.step.val() {
            self.so_far.d.next = self.following.val();
            if self.is_marked.val() {
                self.so_far.d.next = self.whole.q.val();
            } else if self.is_last.val() {
                self.whole.d.next = self.following.val();
            }
        }
        if self.restart.val() {
            self.so_far.d.next = self.origin.val();
            self.whole.d.next = self.origin.val();
        }
        self.running.next = self.so_far.q.val();
        self.settled.next = self.whole.q.val();
    }
}

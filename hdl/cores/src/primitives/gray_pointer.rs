//! A counter that another clock domain can read, because it crosses as a Gray code.
//!
//! Ports: `count` goes up at each edge of `source_clk` where `advance` is high, and wraps. `seen`,
//! on `clock`, is a value that `count` has had.
//! Timing: `seen` is 3 edges of `clock` behind.
//! Reset: none, since a jump could not cross safely. It starts at 0.

use linkloom_verilog::dialect::*;

use super::Synchroniser;

#[derive(LogicBlock, Default)]
pub struct GrayPointer {
    about: About,
    pub source_clk: Signal<In, Clock>,
    pub advance: Signal<In, Bit>,
    pub count: Wire<Out>,
    pub clock: Signal<In, Clock>,
    pub seen: Wire<Out>,

    binary: Reg,
    gray: Reg,
    crossing: Synchroniser,
    decoded: Reg,
    following: Wire<Local>,
    from_gray: Wire<Local>,
}

impl GrayPointer {
    pub fn new(width: usize) -> Self {
        Self {
            about: About::new(
                "gray_pointer",
                format!("A {width}-bit counter on `source_clk` that can be read on `clk`."),
            ),
            count: Wire::new(width),
            seen: Wire::new(width),
            binary: Reg::new(width),
            gray: Reg::new(width),
            crossing: Synchroniser::new(width),
            decoded: Reg::new(width),
            following: Wire::new(width),
            from_gray: Wire::new(width),
            ..Self::default()
        }
    }
}

impl Logic for GrayPointer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, source_clk, binary, gray);
        self.following.next = self.binary.q.val() + 1;
        if self.advance.val() {
            self.binary.d.next = self.following.val();
            self.gray.d.next = self.following.val() ^ (self.following.val() >> 1);
        }
        self.count.next = self.binary.q.val();

        clock!(self, clock, crossing, decoded);
        self.crossing.unsettled.next = self.gray.q.val();
        for bit in 0..self.seen.width() {
            self.from_gray.next = self
                .from_gray
                .val()
                .replace_bit(bit, (self.crossing.settled.val() >> bit).xor());
        }
        self.decoded.d.next = self.from_gray.val();
        self.seen.next = self.decoded.q.val();
    }
}

//! Streams of frames: AXI4-Stream at the edge of a core, and plain words inside it.
//!
//! 1. A word moves in each cycle in which valid and ready are both high.
//! 2. Once valid is high, it and the word stay as they are until the word moves.
//! 3. Valid never waits for ready.
//! 4. Last marks the end of a frame.

use linkloom_verilog::dialect::*;

/// Where `tdata` and `tkeep` lie in the word that carries both.
#[derive(Clone, Copy, LogicInterface, Default)]
pub struct Payload {
    pub data: Field,
    pub keep: Field,
}

impl Payload {
    pub fn new(width: usize, has_keep: bool) -> Self {
        let data: Field = Field::new(0, width);
        Self {
            data,
            keep: data.then(if has_keep { width / 8 } else { 0 }),
        }
    }

    pub fn width(self) -> usize {
        self.keep.end()
    }
}

/// An AXI4-Stream input. `tdest` is constant within a frame.
#[derive(LogicInterface, Default)]
pub struct AxisIn {
    pub tdata: Wire<In>,
    pub tkeep: Wire<In>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tdest: Wire<In>,
}

impl AxisIn {
    pub fn new(payload: Payload, dest_bits: usize) -> Self {
        Self {
            tdata: Wire::new(payload.data.width()),
            tkeep: Wire::new(payload.keep.width()),
            tdest: Wire::new(dest_bits),
            ..Self::default()
        }
    }
}

/// An AXI4-Stream output.
#[derive(LogicInterface, Default)]
pub struct AxisOut {
    pub tdata: Wire<Out>,
    pub tkeep: Wire<Out>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tid: Wire<Out>,
}

impl AxisOut {
    pub fn new(payload: Payload, id_bits: usize) -> Self {
        Self {
            tdata: Wire::new(payload.data.width()),
            tkeep: Wire::new(payload.keep.width()),
            tid: Wire::new(id_bits),
            ..Self::default()
        }
    }
}

/// Words going into a block. The block says what `tag` means.
#[derive(LogicInterface, Default)]
#[join = "WordsOut"]
pub struct WordsIn {
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub word: Wire<In>,
    pub last: Signal<In, Bit>,
    pub tag: Wire<In>,
}

impl WordsIn {
    pub fn new(width: usize, tag_bits: usize) -> Self {
        Self {
            word: Wire::new(width),
            tag: Wire::new(tag_bits),
            ..Self::default()
        }
    }
}

/// Words coming out of a block.
#[derive(LogicInterface, Default)]
#[join = "WordsIn"]
pub struct WordsOut {
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub word: Wire<Out>,
    pub last: Signal<Out, Bit>,
    pub tag: Wire<Out>,
}

impl WordsOut {
    pub fn new(width: usize, tag_bits: usize) -> Self {
        Self {
            word: Wire::new(width),
            tag: Wire::new(tag_bits),
            ..Self::default()
        }
    }
}

macro_rules! beats {
    ($(#[$doc:meta])* $name:ident, $direction:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub tdata: Wire<$direction>,
            pub tkeep: Wire<$direction>,
            pub tvalid: Signal<$direction, Bit>,
            pub tlast: Signal<$direction, Bit>,
            /// Beside `tlast`: the frame is damaged or cut short.
            pub tuser: Signal<$direction, Bit>,
        }

        impl $name {
            pub fn new(bytes: usize) -> Self {
                Self { tdata: Wire::new(8 * bytes), tkeep: Wire::new(bytes), ..Self::default() }
            }
        }
    };
}

beats!(
    /// An AXI4-Stream input that cannot push back.
    BeatsIn, In, "BeatsOut"
);
beats!(
    /// An AXI4-Stream output that does not wait.
    BeatsOut, Out, "BeatsIn"
);

//! The two ends of a stream that a block inside a core can borrow.

use linkloom_verilog::dialect::*;

use crate::endpoint::FramesOut;
use crate::stream::{AxisIn, Payload};

/// Every width of word is a whole number of these, so borrowers work in pairs of bytes.
pub const PAIR_BITS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamShape {
    /// In a word: an even number.
    pub bytes: usize,
    /// Of `tdest` and `tid`: none between just two ends.
    pub node_bits: usize,
}

impl StreamShape {
    pub fn width(self) -> usize {
        8 * self.bytes
    }

    pub fn axis_in(self) -> AxisIn {
        AxisIn::new(Payload::new(self.width(), true), self.node_bits)
    }

    pub fn frames_out(self) -> FramesOut {
        FramesOut {
            tdata: Wire::new(self.width()),
            tkeep: Wire::new(self.bytes),
            tid: Wire::new(self.node_bits),
            ..FramesOut::default()
        }
    }
}

/// What drives an `AxisIn`.
#[derive(LogicInterface, Default)]
#[join = "AxisIn"]
pub struct AxisSource {
    pub tdata: Wire<Out>,
    pub tkeep: Wire<Out>,
    pub tvalid: Signal<Out, Bit>,
    pub tready: Signal<In, Bit>,
    pub tlast: Signal<Out, Bit>,
    pub tdest: Wire<Out>,
}

impl AxisSource {
    pub fn new(shape: StreamShape) -> Self {
        Self {
            tdata: Wire::new(shape.width()),
            tkeep: Wire::new(shape.bytes),
            tdest: Wire::new(shape.node_bits),
            ..Self::default()
        }
    }
}

/// What takes a `FramesOut`.
#[derive(LogicInterface, Default)]
#[join = "FramesOut"]
pub struct FramesIn {
    pub tdata: Wire<In>,
    pub tkeep: Wire<In>,
    pub tvalid: Signal<In, Bit>,
    pub tready: Signal<Out, Bit>,
    pub tlast: Signal<In, Bit>,
    pub tid: Wire<In>,
    pub tuser: Signal<In, Bit>,
}

impl FramesIn {
    pub fn new(shape: StreamShape) -> Self {
        Self {
            tdata: Wire::new(shape.width()),
            tkeep: Wire::new(shape.bytes),
            tid: Wire::new(shape.node_bits),
            ..Self::default()
        }
    }
}

/// The borrower's end.
///
/// 1. It raises `wants`, and begins a frame only while that and `may_send` are high.
/// 2. It holds `is_busy` from the cycle after it begins a frame until the last word has moved.
/// 3. It is given frames while `may_receive` is high.
#[derive(LogicInterface, Default)]
#[join = "Lender"]
pub struct Borrower {
    pub wants: Signal<Out, Bit>,
    pub is_busy: Signal<Out, Bit>,
    pub may_send: Signal<In, Bit>,
    pub may_receive: Signal<In, Bit>,
    pub sent: AxisSource,
    pub received: FramesIn,
}

impl Borrower {
    pub fn new(shape: StreamShape) -> Self {
        Self {
            sent: AxisSource::new(shape),
            received: FramesIn::new(shape),
            ..Self::default()
        }
    }
}

/// The stream's end.
#[derive(LogicInterface, Default)]
pub struct Lender {
    pub wants: Signal<In, Bit>,
    pub is_busy: Signal<In, Bit>,
    pub may_send: Signal<Out, Bit>,
    pub may_receive: Signal<Out, Bit>,
    pub sent: AxisIn,
    pub received: FramesOut,
}

impl Lender {
    pub fn new(shape: StreamShape) -> Self {
        Self {
            sent: shape.axis_in(),
            received: shape.frames_out(),
            ..Self::default()
        }
    }
}

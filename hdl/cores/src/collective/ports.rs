//! The user's two streams. In a node without collectives they have no bits.

use linkloom_verilog::dialect::*;

use super::format::{EngineShape, OUTCOME_BITS, Order};

/// `tdest` is the tree, and `tuser` an `Order`. Both are constant within a request.
#[derive(LogicInterface, Default)]
pub struct RequestsIn {
    pub tdata: Wire<In>,
    pub tkeep: Wire<In>,
    pub tvalid: Wire<In>,
    pub tready: Wire<Out>,
    pub tlast: Wire<In>,
    pub tdest: Wire<In>,
    pub tuser: Wire<In>,
}

/// `tdest` is the tree, `tuser` the outcome, and `tid` the sender of a multicast frame.
#[derive(LogicInterface, Default)]
pub struct AnswersOut {
    pub tdata: Wire<Out>,
    pub tkeep: Wire<Out>,
    pub tvalid: Wire<Out>,
    pub tready: Wire<In>,
    pub tlast: Wire<Out>,
    pub tid: Wire<Out>,
    pub tdest: Wire<Out>,
    pub tuser: Wire<Out>,
}

impl RequestsIn {
    pub fn new(shape: Option<EngineShape>) -> Self {
        let (bit, bytes) = (
            usize::from(shape.is_some()),
            shape.map_or(0, |it| it.packet.bytes),
        );
        Self {
            tdata: Wire::new(8 * bytes),
            tkeep: Wire::new(bytes),
            tvalid: Wire::new(bit),
            tready: Wire::new(bit),
            tlast: Wire::new(bit),
            tdest: Wire::new(shape.map_or(0, EngineShape::tree_bits)),
            tuser: Wire::new(bit * Order::default().is_multicast.end()),
        }
    }
}

impl AnswersOut {
    pub fn new(shape: Option<EngineShape>) -> Self {
        let (bit, bytes) = (
            usize::from(shape.is_some()),
            shape.map_or(0, |it| it.packet.bytes),
        );
        Self {
            tdata: Wire::new(8 * bytes),
            tkeep: Wire::new(bytes),
            tvalid: Wire::new(bit),
            tready: Wire::new(bit),
            tlast: Wire::new(bit),
            tid: Wire::new(shape.map_or(0, |it| it.packet.node_bits)),
            tdest: Wire::new(shape.map_or(0, EngineShape::tree_bits)),
            tuser: Wire::new(bit * OUTCOME_BITS),
        }
    }
}

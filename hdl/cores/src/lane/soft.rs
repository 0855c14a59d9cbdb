//! A soft PCS for each lane of a channel.
//!
//! Ports, timing and reset are those of `Pcs`. It ignores `rx_align`, since one false comma never
//! moves it.

use linkloom_code8b10b::GROUP_BITS;
use linkloom_verilog::dialect::*;

use super::pair::side_by_side;
use super::{ChannelShape, TransceiverSide};
use crate::pcs::Pcs;

/// The most that the PCS at both ends adds to a channel's delay.
pub const SOFT_PCS_CYCLES: usize = 24;

/// One lane's line bits, the earliest in bit 0.
#[derive(LogicInterface, Default)]
pub struct RawPort {
    pub tx_raw: Wire<Out>,
    pub rx_clk: Signal<In, Clock>,
    pub rx_raw: Wire<In>,
    pub rx_lost: Signal<In, Bit>,
}

impl RawPort {
    pub fn new(bytes: usize) -> Self {
        Self {
            tx_raw: Wire::new(GROUP_BITS * bytes),
            rx_raw: Wire::new(GROUP_BITS * bytes),
            ..Self::default()
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct SoftLanes {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub lanes: TransceiverSide,
    pub phy: Vec<RawPort>,

    pcs: Vec<Pcs>,
    data: Vec<Field>,
    flags: Vec<Field>,
}

impl SoftLanes {
    pub fn new(shape: ChannelShape) -> Self {
        let ChannelShape { bytes, lanes, .. } = shape;
        Self {
            about: About::new("soft_lanes", "A soft PCS for each lane."),
            lanes: TransceiverSide::new(shape),
            phy: (0..lanes).map(|_| RawPort::new(bytes)).collect(),
            pcs: (0..lanes).map(|_| Pcs::new(bytes)).collect(),
            data: side_by_side(lanes, 8 * bytes),
            flags: side_by_side(lanes, bytes),
            ..Self::default()
        }
    }
}

impl Logic for SoftLanes {
    #[hdl_gen]
    fn update(&mut self) {
        self.lanes.rx_data.next = 0.into();
        self.lanes.rx_k.next = 0.into();
        self.lanes.rx_error.next = 0.into();
        for l in 0..self.pcs.len() {
            clock!(self, clock, pcs[l]);
            self.pcs[l].rst.next = self.rst.val();
            self.pcs[l].tx_data.next = self.lanes.tx_data.val() >> self.data[l].val();
            self.pcs[l].tx_k.next = self.lanes.tx_k.val() >> self.flags[l].val();
            self.pcs[l].rx_invert.next = self.lanes.rx_invert.val().get_bit(l);
            self.lanes.rx_data.next =
                self.lanes.rx_data.val() | (self.pcs[l].rx_data.val() << self.data[l].val());
            self.lanes.rx_k.next =
                self.lanes.rx_k.val() | (self.pcs[l].rx_k.val() << self.flags[l].val());
            self.lanes.rx_error.next =
                self.lanes.rx_error.val() | (self.pcs[l].rx_error.val() << self.flags[l].val());
            self.lanes.fault.next = self
                .lanes
                .fault
                .val()
                .replace_bit(l, self.pcs[l].fault.val());

            self.phy[l].tx_raw.next = self.pcs[l].tx_raw.val();
            self.pcs[l].rx_clk.next = self.phy[l].rx_clk.val();
            self.pcs[l].rx_raw.next = self.phy[l].rx_raw.val();
            self.pcs[l].rx_lost.next = self.phy[l].rx_lost.val();
        }
    }
}

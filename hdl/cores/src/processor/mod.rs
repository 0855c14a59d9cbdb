//! A processor's way in: a slave on its bus, which is a master of the register bus.
//!
//! Ports: the design has `s_axi` or `plb`, each with its own reset, and perhaps its own clock.
//! `irq` is `wants_attention` on that clock.
//! Timing: as the slave and `Teller`.
//! Reset: `rst` makes accesses fail, and leaves the slave alone, so it cannot hang a processor.

mod axi;
mod mailbox;
mod plb;
mod teller;

use linkloom_verilog::dialect::*;

use crate::control::bus::RequestOut;
use crate::control::{BusKind, ControlShape};
use crate::primitives::Synchroniser;
pub use axi::AxiLite;
use axi::AxiSlave;
pub use mailbox::Mailbox;
pub use plb::Plb;
use plb::{PlbSlave, words_wide};
pub use teller::PATIENCE_BITS;
use teller::Teller;

/// The interrupt line, which only a design with frames has.
pub fn irq(control: Option<ControlShape>) -> Wire<Out> {
    Wire::new(control.is_some_and(|it| it.has_frames()).into())
}

#[derive(LogicBlock, Default)]
pub struct Processor {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axi: AxiLite,
    pub plb: Plb,
    pub wants_attention: Wire<In>,
    pub irq: Wire<Out>,
    pub hub: RequestOut,

    bus_clk: Signal<Local, Clock>,
    axi_slave: Vec<AxiSlave>,
    plb_slave: Vec<PlbSlave>,
    teller: Teller,
    attention: Vec<Synchroniser>,
    crosses: Flag,
}

impl Processor {
    /// `None` if the design has no bus.
    pub fn new(shape: &ControlShape) -> Option<Self> {
        let is_axi: bool = shape.bus? == BusKind::Axi4Lite;
        let crosses: bool = shape.has_bus_clock || !is_axi;
        Some(Self {
            about: About::new("processor", "A processor's way to the registers."),
            s_axi: AxiLite::of(Some(*shape)),
            plb: Plb::of(Some(*shape)),
            wants_attention: Wire::new(shape.has_frames().into()),
            irq: irq(Some(*shape)),
            axi_slave: optional(is_axi.then(AxiSlave::new)),
            plb_slave: optional((!is_axi).then(|| PlbSlave::new(words_wide(shape.bus)))),
            teller: Teller::new(crosses),
            attention: optional((crosses && shape.has_frames()).then(|| Synchroniser::new(1))),
            crosses: Flag::new(crosses),
            ..Self::default()
        })
    }
}

impl Logic for Processor {
    #[hdl_gen]
    fn update(&mut self) {
        self.bus_clk.next = self.clock.val();
        if self.crosses.val() {
            self.bus_clk.next = (self.s_axi.aclk.val() | self.plb.clk.val()).any().into();
        }
        clock!(self, clock, teller);
        self.teller.bus_clk.next = self.bus_clk.val();
        self.teller.rst.next = self.rst.val();
        RequestOut::link(&mut self.hub, &mut self.teller.hub);
        for only in 0..self.axi_slave.len() {
            clock!(self, bus_clk, axi_slave[only]);
            AxiLite::link(&mut self.s_axi, &mut self.axi_slave[only].s_axi);
            RequestOut::join(&mut self.axi_slave[only].bus, &mut self.teller.slave);
        }
        for only in 0..self.plb_slave.len() {
            clock!(self, bus_clk, plb_slave[only]);
            Plb::link(&mut self.plb, &mut self.plb_slave[only].plb);
            RequestOut::join(&mut self.plb_slave[only].bus, &mut self.teller.slave);
        }
        self.irq.next = self.wants_attention.val();
        for only in 0..self.attention.len() {
            clock!(self, bus_clk, attention[only]);
            self.attention[only].unsettled.next = self.wants_attention.val();
            self.irq.next = self.attention[only].settled.val();
        }
    }
}

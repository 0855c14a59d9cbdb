//! An AXI4-Lite slave, with one access at a time.
//!
//! Ports: reads and writes take turns. An access that fails gets SLVERR, and so does a write of
//! less than a word, which is not made. The low two bits of an address are ignored.
//! Timing: an address is accepted only when its access is over. Every output is a register.
//! Reset: `s_axi.aresetn`, which is synchronous.

use linkloom_registers::{ADDRESS_BITS, WORD_BYTES};
use linkloom_verilog::dialect::*;

use crate::control::bus::{DATA_BITS, RequestOut, WORD_ADDRESS_BITS};
use crate::control::{BusKind, ControlShape};

/// A design without this bus has none of its bits.
#[derive(LogicInterface, Default)]
pub struct AxiLite {
    /// Only if the bus is not on `clock`.
    pub aclk: Wire<In>,
    pub aresetn: Wire<In>,
    pub awaddr: Wire<In>,
    pub awvalid: Wire<In>,
    pub awready: Wire<Out>,
    pub wdata: Wire<In>,
    pub wstrb: Wire<In>,
    pub wvalid: Wire<In>,
    pub wready: Wire<Out>,
    pub bresp: Wire<Out>,
    pub bvalid: Wire<Out>,
    pub bready: Wire<In>,
    pub araddr: Wire<In>,
    pub arvalid: Wire<In>,
    pub arready: Wire<Out>,
    pub rdata: Wire<Out>,
    pub rresp: Wire<Out>,
    pub rvalid: Wire<Out>,
    pub rready: Wire<In>,
}

impl AxiLite {
    pub fn of(control: Option<ControlShape>) -> Self {
        let control = control.filter(|it| it.bus == Some(BusKind::Axi4Lite));
        Self::new(
            control.is_some(),
            control.is_some_and(|it| it.has_bus_clock),
        )
    }

    fn new(exists: bool, has_clock: bool) -> Self {
        let one: usize = exists.into();
        Self {
            aclk: Wire::new(has_clock.into()),
            aresetn: Wire::new(one),
            awaddr: Wire::new(one * ADDRESS_BITS),
            awvalid: Wire::new(one),
            awready: Wire::new(one),
            wdata: Wire::new(one * DATA_BITS),
            wstrb: Wire::new(one * WORD_BYTES as usize),
            wvalid: Wire::new(one),
            wready: Wire::new(one),
            bresp: Wire::new(one * 2),
            bvalid: Wire::new(one),
            bready: Wire::new(one),
            araddr: Wire::new(one * ADDRESS_BITS),
            arvalid: Wire::new(one),
            arready: Wire::new(one),
            rdata: Wire::new(one * DATA_BITS),
            rresp: Wire::new(one * 2),
            rvalid: Wire::new(one),
            rready: Wire::new(one),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct AxiSlave {
    about: About,
    pub clock: Signal<In, Clock>,
    pub s_axi: AxiLite,
    pub bus: RequestOut,

    /// While idle, it flips in every cycle.
    is_write: DFF<Bit>,
    is_busy: DFF<Bit>,
    requests: DFF<Bit>,
    is_refused: DFF<Bit>,
    takes_write: DFF<Bit>,
    takes_read: DFF<Bit>,
    has_response: DFF<Bit>,
    has_data: DFF<Bit>,
    is_error: DFF<Bit>,

    word_address: Field,
    slave_error: Field,
}

impl AxiSlave {
    pub fn new() -> Self {
        Self {
            about: About::new(
                "axi_slave",
                "An AXI4-Lite slave, with one access at a time.",
            ),
            s_axi: AxiLite::new(true, false),
            word_address: Field::new(ADDRESS_BITS - WORD_ADDRESS_BITS, WORD_ADDRESS_BITS),
            slave_error: Field::new(1, 1),
            ..Self::default()
        }
    }
}

impl Logic for AxiSlave {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_write,
            is_busy,
            requests,
            is_refused,
            takes_write,
            takes_read
        );
        dff_setup!(self, clock, has_response, has_data, is_error);
        self.is_refused.d.next = false;
        if !self.is_busy.q.val() {
            if self.is_write.q.val() {
                self.is_busy.d.next =
                    self.s_axi.awvalid.val().any() && self.s_axi.wvalid.val().any();
                self.is_refused.d.next = self.is_busy.d.val() && !self.s_axi.wstrb.val().all();
            } else {
                self.is_busy.d.next = self.s_axi.arvalid.val().any();
            }
            self.requests.d.next = self.is_busy.d.val() && !self.is_refused.d.val();
        }
        self.bus.request.next = self.requests.q.val();
        self.bus.write.next = self.is_write.q.val();
        self.bus.write_data.next = self.s_axi.wdata.val();
        self.bus.address.next = self.s_axi.araddr.val() >> self.word_address.val();
        if self.is_write.q.val() {
            self.bus.address.next = self.s_axi.awaddr.val() >> self.word_address.val();
        }

        self.takes_write.d.next = false;
        self.takes_read.d.next = false;
        if (self.requests.q.val() && self.bus.done.val()) || self.is_refused.q.val() {
            self.requests.d.next = false;
            self.takes_write.d.next = self.is_write.q.val();
            self.takes_read.d.next = !self.is_write.q.val();
            self.is_error.d.next = self.is_refused.q.val() || self.bus.failed.val();
        }
        self.has_response.d.next = self.takes_write.q.val()
            || (self.has_response.q.val() && !self.s_axi.bready.val().any());
        self.has_data.d.next =
            self.takes_read.q.val() || (self.has_data.q.val() && !self.s_axi.rready.val().any());
        if (self.has_response.q.val() && self.s_axi.bready.val().any())
            || (self.has_data.q.val() && self.s_axi.rready.val().any())
        {
            self.is_busy.d.next = false;
        }
        if !self.is_busy.d.val() {
            self.is_write.d.next = !self.is_write.q.val();
        }
        if !self.s_axi.aresetn.val().any() {
            self.is_busy.d.next = false;
            self.requests.d.next = false;
            self.is_refused.d.next = false;
            self.takes_write.d.next = false;
            self.takes_read.d.next = false;
            self.has_response.d.next = false;
            self.has_data.d.next = false;
        }

        self.s_axi.awready.next = self.takes_write.q.val().into();
        self.s_axi.wready.next = self.takes_write.q.val().into();
        self.s_axi.bvalid.next = self.has_response.q.val().into();
        self.s_axi.bresp.next = self.is_error.q.val() << self.slave_error.val();
        self.s_axi.arready.next = self.takes_read.q.val().into();
        self.s_axi.rvalid.next = self.has_data.q.val().into();
        self.s_axi.rresp.next = self.is_error.q.val() << self.slave_error.val();
        self.s_axi.rdata.next = self.bus.read_data.val();
    }
}

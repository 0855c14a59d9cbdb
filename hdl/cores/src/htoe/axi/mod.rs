//! AXI4 in place of HyperTransport: a host that turns each into the other.
//!
//! Ports: `s_axi` reaches other nodes' memory, and they reach this node's through `m_axi`. No output
//! depends on an input in the same cycle.
//! Reset: abandons all bursts, so reset both buses with it.

mod alu;
mod collector;
mod completer;
mod executor;
mod gatherer;
mod job;
mod ports;
mod slave;

use linkloom_verilog::dialect::*;

use super::credits::{Granter, Purse};
use super::packet::{CHANNELS, NODE_ADDRESS_BITS, WORD_BITS};
use super::wiring::{PacketsIn, PacketsOut};
use collector::ResponsesOut;
use completer::Completer;
use executor::{Executor, QUEUED_PACKETS};
pub use ports::{AxiMasterPort, AxiSlavePort};
use slave::AxiSlave;

#[derive(LogicBlock, Default)]
pub struct AxiHost {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axi: AxiSlavePort,
    pub m_axi: AxiMasterPort,
    pub sent: PacketsOut,
    pub received: PacketsIn,

    slave: AxiSlave,
    executor: Executor,
    completer: Completer,
    granters: Vec<Granter>,
    request_credits: Purse,
    response_credits: Purse,
    /// Each side has credit. These catch up while its packet is sent.
    may_ask: DFF<Bit>,
    may_answer: DFF<Bit>,
    answered_last: DFF<Bit>,
    is_free: Signal<Local, Bit>,
    out_valid: DFF<Bit>,
    out_word: Reg,
}

impl AxiHost {
    pub fn slave_port(id_bits: usize) -> AxiSlavePort {
        AxiSlave::port(id_bits)
    }

    pub fn master_port() -> AxiMasterPort {
        AxiMasterPort::new(1, NODE_ADDRESS_BITS, false)
    }

    pub fn new(id_bits: usize) -> Self {
        Self {
            about: About::new("axi_host", "AXI4 in place of HyperTransport."),
            s_axi: Self::slave_port(id_bits),
            m_axi: Self::master_port(),
            slave: AxiSlave::new(id_bits),
            executor: Executor::new(),
            completer: Completer::new(),
            granters: (0..CHANNELS)
                .map(|_| Granter::new(QUEUED_PACKETS))
                .collect(),
            request_credits: Purse::new(),
            response_credits: Purse::new(),
            out_word: Reg::new(WORD_BITS),
            ..Self::default()
        }
    }
}

impl Logic for AxiHost {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            slave,
            executor,
            completer,
            request_credits,
            response_credits
        );
        dff_setup!(
            self,
            clock,
            may_ask,
            may_answer,
            answered_last,
            out_valid,
            out_word
        );
        self.slave.rst.next = self.rst.val();
        AxiSlavePort::link(&mut self.s_axi, &mut self.slave.axi);
        ResponsesOut::join(&mut self.executor.responses, &mut self.slave.responses);

        self.executor.rst.next = self.rst.val();
        self.executor.valid.next = self.received.valid.val();
        self.executor.data.next = self.received.data.val();
        for c in 0..self.granters.len() {
            clock!(self, clock, granters[c]);
            self.granters[c].rst.next = self.rst.val();
            self.granters[c].freed.next = self.executor.freed.val().get_bit(c);
            self.granters[c].may_grant.next = true;
            self.received.credit.next = self
                .received
                .credit
                .val()
                .replace_bit(c, self.granters[c].credit.val());
        }
        self.executor.has_room.next = self.completer.has_room.val();
        self.executor.is_idle.next = self.completer.is_idle.val();
        self.executor.old.next = self.completer.old.val();
        self.executor.has_failed.next = self.completer.has_failed.val();
        self.completer.rst.next = self.rst.val();
        self.completer.has_job.next = self.executor.has_job.val();
        self.completer.job.next = self.executor.job.val();

        self.m_axi.awid.next = 0.into();
        self.m_axi.awaddr.next = self.executor.address.val();
        self.m_axi.awlen.next = self.executor.len.val();
        self.m_axi.awsize.next = 3.into();
        self.m_axi.awburst.next = 1.into();
        self.m_axi.awuser.next = 0.into();
        self.m_axi.awvalid.next = self.executor.awvalid.val();
        self.executor.awready.next = self.m_axi.awready.val();
        self.m_axi.wdata.next = self.executor.wdata.val();
        self.m_axi.wstrb.next = self.executor.wstrb.val();
        self.m_axi.wlast.next = self.executor.wlast.val();
        self.m_axi.wvalid.next = self.executor.wvalid.val();
        self.executor.wready.next = self.m_axi.wready.val();
        self.completer.bresp.next = self.m_axi.bresp.val();
        self.completer.bvalid.next = self.m_axi.bvalid.val();
        self.m_axi.bready.next = self.completer.bready.val();
        self.m_axi.arid.next = 0.into();
        self.m_axi.araddr.next = self.executor.address.val();
        self.m_axi.arlen.next = self.executor.len.val();
        self.m_axi.arsize.next = 3.into();
        self.m_axi.arburst.next = 1.into();
        self.m_axi.arvalid.next = self.executor.arvalid.val();
        self.executor.arready.next = self.m_axi.arready.val();
        self.completer.rdata.next = self.m_axi.rdata.val();
        self.completer.rresp.next = self.m_axi.rresp.val();
        self.completer.rlast.next = self.m_axi.rlast.val();
        self.completer.rvalid.next = self.m_axi.rvalid.val();
        self.m_axi.rready.next = self.completer.rready.val();

        self.request_credits.rst.next = self.rst.val();
        self.request_credits.credit.next = self.sent.credit.val().get_bit(1);
        self.request_credits.spends.next = self.slave.granted.val();
        self.response_credits.rst.next = self.rst.val();
        self.response_credits.credit.next = self.sent.credit.val().get_bit(2);
        self.response_credits.spends.next = self.completer.granted.val();
        self.may_ask.d.next = self.request_credits.has_credit.val() && !self.rst.val();
        self.may_answer.d.next = self.response_credits.has_credit.val() && !self.rst.val();
        self.is_free.next = !self.slave.is_busy.val() && !self.completer.is_busy.val();
        self.slave.granted.next = self.is_free.val()
            && self.may_ask.q.val()
            && self.slave.wants.val()
            && (self.answered_last.q.val()
                || !(self.may_answer.q.val() && self.completer.wants.val()));
        self.completer.granted.next = self.is_free.val()
            && self.may_answer.q.val()
            && self.completer.wants.val()
            && !self.slave.granted.val();
        if !self.is_free.val() {
            self.answered_last.d.next = self.completer.is_busy.val();
        }
        self.out_valid.d.next = !self.is_free.val() && !self.rst.val();
        self.out_word.d.next = self.slave.word.val() | self.completer.word.val();
        self.sent.valid.next = self.out_valid.q.val();
        self.sent.data.next = self.out_word.q.val();
    }
}

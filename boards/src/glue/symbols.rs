//! Registers between a lane and a transceiver that does 8b/10b, which may lie far apart.
//!
//! Ports: `is_ready` may be asynchronous. `fault` is high if a bit of it is low, or one of `alarms`
//! is high.
//! Timing: 1 cycle each way.
//! Reset: none. `fault` is high after configuration.

use linkloom_cores::primitives::Synchroniser;
use linkloom_verilog::dialect::*;

#[derive(LogicBlock, Default)]
pub struct SymbolStage {
    about: About,
    pub clock: Signal<In, Clock>,
    pub tx_data: Wire<In>,
    pub tx_k: Wire<In>,
    pub rx_data: Wire<Out>,
    pub rx_k: Wire<Out>,
    pub rx_error: Wire<Out>,
    pub fault: Wire<Out>,
    pub sent_data: Wire<Out>,
    pub sent_k: Wire<Out>,
    pub heard_data: Wire<In>,
    pub heard_k: Wire<In>,
    pub bad_code: Wire<In>,
    pub bad_disparity: Wire<In>,
    pub alarms: Wire<In>,
    /// The sender, and the receiver.
    pub is_ready: Wire<In>,

    ready: Synchroniser,
    outgoing: Reg,
    outgoing_k: Reg,
    incoming: Reg,
    incoming_k: Reg,
    errors: Reg,
    faulty: Reg,
}

impl SymbolStage {
    pub fn new(bytes: usize, alarms: usize) -> Self {
        Self {
            about: About::new(
                "symbol_stage",
                "A register each way between a lane and its transceiver. Gathers errors and faults.",
            ),
            clock: Signal::default(),
            tx_data: Wire::new(8 * bytes),
            tx_k: Wire::new(bytes),
            rx_data: Wire::new(8 * bytes),
            rx_k: Wire::new(bytes),
            rx_error: Wire::new(bytes),
            fault: Wire::new(1),
            sent_data: Wire::new(8 * bytes),
            sent_k: Wire::new(bytes),
            heard_data: Wire::new(8 * bytes),
            heard_k: Wire::new(bytes),
            bad_code: Wire::new(bytes),
            bad_disparity: Wire::new(bytes),
            alarms: Wire::new(alarms),
            is_ready: Wire::new(2),
            ready: Synchroniser::new(2),
            outgoing: Reg::new(8 * bytes),
            outgoing_k: Reg::new(bytes),
            incoming: Reg::new(8 * bytes),
            incoming_k: Reg::new(bytes),
            errors: Reg::new(bytes),
            faulty: Reg::starting_at(Word::ones(1)),
        }
    }
}

impl Logic for SymbolStage {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ready, outgoing, outgoing_k);
        clock!(self, clock, incoming, incoming_k, errors, faulty);
        self.outgoing.d.next = self.tx_data.val();
        self.outgoing_k.d.next = self.tx_k.val();
        self.sent_data.next = self.outgoing.q.val();
        self.sent_k.next = self.outgoing_k.q.val();

        self.ready.unsettled.next = self.is_ready.val();
        self.incoming.d.next = self.heard_data.val();
        self.incoming_k.d.next = self.heard_k.val();
        self.errors.d.next = self.bad_code.val() | self.bad_disparity.val();
        self.faulty.d.next = (self.alarms.val().any() || !self.ready.settled.val().all()).into();
        self.rx_data.next = self.incoming.q.val();
        self.rx_k.next = self.incoming_k.q.val();
        self.rx_error.next = self.errors.q.val();
        self.fault.next = self.faulty.q.val();
    }
}

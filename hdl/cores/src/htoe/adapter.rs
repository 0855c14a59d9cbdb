//! Remote memory with its host side, its carrier and its registers: the `htoe` core, or part of a node.
//!
//! Ports: one host side, `s_ht` and `m_ht` or `s_axi_mem` and `m_axi_mem`. One carrier: `m_axis` and
//! `s_axis`, `xgmii`, or `leaving` and `arriving` on a node's endpoint. In a node, the registers are
//! on `bus`. `node_id` chooses the tables that the design gives this adapter.
//! Timing: a frame's first word is valid 3 cycles after a request's header. No output of the `htoe`
//! core depends on an input in the same cycle.
//! Reset: abandons all that is under way, so reset the host and the MAC with it.

use linkloom_verilog::dialect::*;

use super::axi::{AxiHost, AxiMasterPort, AxiSlavePort};
use super::cluster::ClusterCarrier;
use super::engine::Engine;
use super::ethernet::{Addresses, XgmiiPort, XgmiiReceiver, XgmiiSender};
use super::frame::STATE_NAMES;
use super::link::PeerState;
use super::packet::WORD_BITS;
use super::registers::Registers;
use super::shape::{Carrier, Shape};
use super::wiring::*;
use crate::control::bus::{AccessIn, AccessOut};
use crate::control::mail::UartPins;
use crate::control::{Control, ControlShape, ViewShape, state_up};
use crate::processor::{AxiLite, Plb};
use crate::stream::{AxisOut, BeatsIn, Payload};
use crate::takeover::{AxisSource, FramesIn};

#[derive(LogicBlock, Default)]
pub struct Adapter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node_id: Wire<In>,
    pub s_ht: Maybe<PacketsIn>,
    pub m_ht: Maybe<PacketsOut>,
    pub s_axi_mem: Maybe<AxiSlavePort>,
    pub m_axi_mem: Maybe<AxiMasterPort>,
    pub m_axis: Maybe<AxisOut>,
    pub s_axis: Maybe<BeatsIn>,
    pub xgmii: Maybe<XgmiiPort>,
    pub leaving: Maybe<AxisSource>,
    pub arriving: Maybe<FramesIn>,
    pub table: TableIn,
    pub table_ready: Signal<Out, Bit>,
    pub warm_reset: Wire<In>,
    pub cold_reset: Wire<In>,
    pub peer_up: Wire<Out>,
    pub peer: Vec<PeerState>,
    pub event: EventsOut,
    pub bus: Maybe<AccessIn>,
    pub uart: UartPins,
    pub s_axi: AxiLite,
    pub plb: Plb,

    engine: Engine,
    axi: Vec<AxiHost>,
    addresses: Vec<Addresses>,
    sender: Vec<XgmiiSender>,
    receiver: Vec<XgmiiReceiver>,
    cluster: Vec<ClusterCarrier>,
    registers: Vec<Registers>,
    control: Vec<Control>,
    has_axi: Flag,
    has_streams: Flag,
    has_bus: Flag,
    all_bytes: Const,
    state_up: Const,
    count: Vec<Field>,
}

impl Adapter {
    /// `control` is for the `htoe` core, which is its own way to its registers.
    pub fn new(shape: &Shape, control: Option<ControlShape>) -> Self {
        let (peers, id_bits) = (shape.peers, shape.host.id_bits());
        let (ethertype, stream) = match shape.carrier {
            Carrier::Stream { ethertype } | Carrier::Xgmii { ethertype } => (Some(ethertype), None),
            Carrier::Endpoint { stream, .. } => (None, Some(stream)),
        };
        let has_streams: bool = matches!(shape.carrier, Carrier::Stream { .. });
        let is_xgmii: bool = matches!(shape.carrier, Carrier::Xgmii { .. });
        let has_bus: bool = shape.has_registers && control.is_none();

        let states: Vec<String> = (STATE_NAMES.iter().enumerate())
            .map(|(code, name)| format!("{code} {name}"))
            .collect();
        let summary: String = format!(
            "Remote memory, over {peers} virtual links.\n\n\
             Strap `node_id`, and the links come up after reset. A peer's `state` is: {}. `rst` is \
             synchronous and active high. Tie `table_*`, `warm_reset` and `cold_reset` low if unused.",
            states.join(", "),
        );
        Self {
            about: About::new("remote_memory", summary),
            node_id: Wire::new(shape.node_bits()),
            s_ht: Maybe::new(id_bits.is_none().then(PacketsIn::default)),
            m_ht: Maybe::new(id_bits.is_none().then(PacketsOut::default)),
            s_axi_mem: Maybe::new(id_bits.map(AxiHost::slave_port)),
            m_axi_mem: Maybe::new(id_bits.map(|_| AxiHost::master_port())),
            m_axis: Maybe::new(has_streams.then(|| AxisOut::new(Payload::new(WORD_BITS, true), 0))),
            s_axis: Maybe::new(has_streams.then(|| BeatsIn::new(WORD_BITS / 8))),
            xgmii: Maybe::new(is_xgmii.then(XgmiiPort::default)),
            leaving: Maybe::new(stream.map(AxisSource::new)),
            arriving: Maybe::new(stream.map(FramesIn::new)),
            table: TableIn::new(),
            warm_reset: Wire::new(peers),
            cold_reset: Wire::new(peers),
            peer_up: Wire::new(peers),
            peer: (0..peers).map(|_| PeerState::new(shape)).collect(),
            event: EventsOut::new(),
            bus: Maybe::new(has_bus.then(AccessIn::default)),
            uart: UartPins::of(control),
            s_axi: AxiLite::of(control),
            plb: Plb::of(control),
            engine: Engine::new(shape),
            axi: optional(id_bits.map(AxiHost::new)),
            addresses: optional(ethertype.map(|ethertype| Addresses::new(shape, ethertype))),
            sender: optional(is_xgmii.then(XgmiiSender::new)),
            receiver: optional(is_xgmii.then(XgmiiReceiver::new)),
            cluster: optional(stream.map(|stream| ClusterCarrier::new(shape, stream))),
            registers: optional(
                shape
                    .has_registers
                    .then(|| Registers::new(shape, shape.blocks())),
            ),
            control: optional(control.map(|it| Control::new(&it, ViewShape::default(), 0))),
            has_axi: Flag::new(id_bits.is_some()),
            has_streams: Flag::new(has_streams),
            has_bus: Flag::new(has_bus),
            state_up: state_up(),
            all_bytes: Word::ones(WORD_BITS / 8).into(),
            count: (0..5).map(|bit| Field::new(bit, 1)).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Adapter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, engine);
        self.engine.rst.next = self.rst.val();
        self.engine.node_id.next = self.node_id.val();
        TableIn::link(&mut self.table, &mut self.engine.table);
        self.table_ready.next = !self.engine.loading.val();
        self.engine.warm_reset.next = self.warm_reset.val();
        self.engine.cold_reset.next = self.cold_reset.val();
        self.peer_up.next = self.engine.peer_up.val();
        for p in 0..self.peer.len() {
            PeerState::link(&mut self.peer[p], &mut self.engine.peer[p]);
        }
        EventsOut::link(&mut self.event, &mut self.engine.event);

        if !self.has_axi.val() {
            PacketsIn::link(&mut self.s_ht.present, &mut self.engine.s_ht);
            PacketsOut::link(&mut self.m_ht.present, &mut self.engine.m_ht);
        }
        for only in 0..self.axi.len() {
            clock!(self, clock, axi[only]);
            self.axi[only].rst.next = self.rst.val();
            AxiSlavePort::link(&mut self.s_axi_mem.present, &mut self.axi[only].s_axi);
            AxiMasterPort::link(&mut self.m_axi_mem.present, &mut self.axi[only].m_axi);
            PacketsOut::join(&mut self.axi[only].sent, &mut self.engine.s_ht);
            PacketsOut::join(&mut self.engine.m_ht, &mut self.axi[only].received);
        }

        for only in 0..self.addresses.len() {
            clock!(self, clock, addresses[only]);
            self.addresses[only].rst.next = self.engine.clears_tables.val();
            TableOut::join(&mut self.engine.tables, &mut self.addresses[only].table);
            self.engine.enabled.next = self.addresses[only].enabled.val();
            self.addresses[only].destination.next = self.engine.destination.val();
            self.engine.lead.next = self.addresses[only].lead.val();
            self.addresses[only].word.next = self.engine.received.word.val();
            self.addresses[only].at_word.next = self.engine.at_word.val();
            self.engine.is_from_peer.next = self.addresses[only].is_from_peer.val();
            self.engine.sender.next = self.addresses[only].sender.val();
        }
        if self.has_streams.val() {
            self.m_axis.present.tdata.next = self.engine.sent.word.val();
            self.m_axis.present.tkeep.next = self.all_bytes.val();
            self.m_axis.present.tvalid.next = self.engine.sent.valid.val();
            self.m_axis.present.tlast.next = self.engine.sent.last.val();
            self.m_axis.present.tid.next = 0.into();
            self.engine.sent.ready.next = self.m_axis.present.tready.val();
            self.engine.received.valid.next = self.s_axis.present.tvalid.val();
            self.engine.received.word.next = self.s_axis.present.tdata.val();
            self.engine.received.last.next = self.s_axis.present.tlast.val();
            self.engine.received.damaged.next = self.s_axis.present.tlast.val()
                && (self.s_axis.present.tuser.val() || !self.s_axis.present.tkeep.val().all());
        }
        for only in 0..self.sender.len() {
            clock!(self, clock, sender[only], receiver[only]);
            self.sender[only].rst.next = self.engine.loading.val();
            SentOut::join(&mut self.engine.sent, &mut self.sender[only].frames);
            self.xgmii.present.txd.next = self.sender[only].txd.val();
            self.xgmii.present.txc.next = self.sender[only].txc.val();
            self.receiver[only].rst.next = self.engine.loading.val();
            self.receiver[only].rxd.next = self.xgmii.present.rxd.val();
            self.receiver[only].rxc.next = self.xgmii.present.rxc.val();
            ReceivedOut::join(&mut self.receiver[only].frames, &mut self.engine.received);
        }
        for only in 0..self.cluster.len() {
            clock!(self, clock, cluster[only]);
            self.cluster[only].rst.next = self.engine.loading.val();
            self.cluster[only].node_id.next = self.node_id.val();
            self.engine.enabled.next = self.cluster[only].enabled.val();
            self.cluster[only].destination.next = self.engine.destination.val();
            self.engine.lead.next = self.cluster[only].lead.val();
            self.engine.is_from_peer.next = self.cluster[only].is_from_peer.val();
            self.engine.sender.next = self.cluster[only].sender.val();
            SentOut::join(&mut self.engine.sent, &mut self.cluster[only].sent);
            ReceivedOut::join(&mut self.cluster[only].received, &mut self.engine.received);
            AxisSource::link(&mut self.leaving.present, &mut self.cluster[only].leaving);

            FramesIn::link(&mut self.arriving.present, &mut self.cluster[only].arriving);
        }

        for only in 0..self.registers.len() {
            clock!(self, clock, registers[only]);
            self.registers[only].rst.next = self.rst.val();
            self.registers[only].loading.next = self.engine.loading.val();
            TableOut::join(&mut self.engine.tables, &mut self.registers[only].seen);
            if self.registers[only].table.write.val() {
                TableOut::join(&mut self.registers[only].table, &mut self.engine.table);
                self.table_ready.next = false;
            }
            self.engine.warm_reset.next =
                self.warm_reset.val() | self.registers[only].warm_reset.val();
            self.engine.cold_reset.next =
                self.cold_reset.val() | self.registers[only].cold_reset.val();
            for p in 0..self.peer.len() {
                self.registers[only].peer[p].state.next = self.peer[p].state.val();
                self.registers[only].peer[p].writes_lost.next = self.peer[p].writes_lost.val();
                self.registers[only].peer[p].unconfirmed.next = self.peer[p].unconfirmed.val();
                self.registers[only].peer[p].restarted.next = self.peer[p].restarted.val();
            }
            self.registers[only].events.next = (self.event.replay.val() << self.count[0].val())
                | (self.event.frame_dropped.val() << self.count[1].val())
                | (self.event.refused.val() << self.count[2].val())
                | (self.event.unmapped.val() << self.count[3].val())
                | (self.event.host_error.val() << self.count[4].val());
            if self.has_bus.val() {
                AccessIn::link(&mut self.bus.present, &mut self.registers[only].bus);
            }
        }
        for only in 0..self.control.len() {
            clock!(self, clock, control[only]);
            self.control[only].rst.next = self.rst.val();
            UartPins::link(&mut self.uart, &mut self.control[only].uart);
            AxiLite::link(&mut self.s_axi, &mut self.control[only].s_axi);
            Plb::link(&mut self.plb, &mut self.control[only].plb);
            // The one link block stands for the Ethernet port, which is up while any peer is.
            self.control[only].link[0].lane_is_up.next = self.peer_up.val().any();
            self.control[only].link[0].state.next = 0.into();
            if self.peer_up.val().any() {
                self.control[only].link[0].state.next = self.state_up.val();
            }
            self.control[only].link[0].fault.next = false;
            self.control[only].link[0].is_inverted.next = false;
            self.control[only].link[0].code_error.next = false;
            AccessOut::join(&mut self.control[only].slaves, &mut self.registers[0].bus);
        }
    }
}

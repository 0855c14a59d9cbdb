//! All that the cores' registers have in common: the ways in, the node and link blocks, and the
//! counters.
//!
//! Ports: `link` shows each link, and `counts` has amounts to add in this cycle. `slaves` is the
//! register bus, for the core's own blocks. A write that restarts links should take effect only
//! while `is_quiet`, so that its reply gets away first.
//! Timing: as `Hub` and the blocks.
//! Reset: clears the counters, and every register that is not `Kept`.

use linkloom_registers::node;
use linkloom_verilog::dialect::*;

use super::bus::{AccessOut, RequestOut};
use super::counters::counter;
use super::mail::{Mailroom, SerialPort, UartPins};
use super::tallies::{GROUP_COUNTERS, Rate, Rates};
use super::{
    ControlShape, Counters, Hub, LinkRegisters, MailPort, NodeRegisters, Numbering, Splitter,
    Tuning, ViewIn, ViewShape,
};
use crate::processor::{AxiLite, Mailbox, Plb, Processor, irq};

/// Amounts to count in this cycle.
#[derive(LogicInterface, Default)]
pub struct NodeCounts {
    pub frames_sent: Wire<In>,
    pub frames_received: Wire<In>,
    pub losses: Wire<In>,
    pub drops: Wire<In>,
    pub detours: Wire<In>,
    /// A bit for each of the traffic generator's counters, if there is one.
    pub traffic: Wire<In>,
}

#[derive(LogicBlock, Default)]
pub struct Control {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub uart: UartPins,
    pub node: Numbering,
    pub counts: NodeCounts,
    pub link: Vec<ViewIn>,
    pub mail: Vec<MailPort>,
    pub tuning: Vec<Tuning>,
    pub pattern: Wire<Out>,
    pub s_axi: AxiLite,
    pub plb: Plb,
    pub wants_attention: Wire<In>,
    pub irq: Wire<Out>,
    pub slaves: AccessOut,
    pub is_quiet: Signal<Out, Bit>,

    was_reset: DFF<Bit>,
    serial: Vec<SerialPort>,
    mailroom: Vec<Mailroom>,
    processor: Vec<Processor>,
    mailbox: Vec<Mailbox>,
    hub: Hub,
    splitter: Splitter,
    identity: NodeRegisters,
    links: LinkRegisters,
    counters: Counters,

    frames_sent: Int,
    frames_received: Int,
    losses: Int,
    drops: Int,
    detours: Int,
    bad_mail: Int,
    traffic_group: Int,
    mailbox_client: Int,
}

impl Control {
    /// `streams` is the number of the core's pairs of AXI4-Stream ports.
    pub fn new(shape: &ControlShape, view: ViewShape, streams: usize) -> Self {
        let routed: usize = streams * shape.node_bits.min(1);
        let detours: usize = usize::from(shape.is_adaptive) * shape.links;
        let rates: Rates =
            [streams, streams, routed, 2 * routed, 1, detours, 0, 0].map(Rate::each_cycle);
        let step = |register| Wire::new(rates[counter(register).0].step_bits());
        let clients: usize = shape.uart_divisor.iter().len() + usize::from(shape.has_mailbox());
        let has_mail: bool = shape.mail_links() + clients > 0;
        Self {
            about: About::new("control", "The registers, and the ways to them."),
            node: Numbering::new(shape.node_bits),
            counts: NodeCounts {
                frames_sent: step(node::FRAMES_SENT),
                frames_received: step(node::FRAMES_RECEIVED),
                losses: step(node::LOSSES),
                drops: step(node::DROPS),
                detours: step(node::DETOURS),
                traffic: Wire::new(usize::from(shape.traffic) * GROUP_COUNTERS),
            },
            link: (0..shape.links).map(|_| ViewIn::new(view)).collect(),
            mail: (0..shape.mail_links())
                .map(|_| MailPort::default())
                .collect(),
            tuning: shape.tuning_ports(),
            pattern: Wire::new(node::PATTERN.width),
            uart: UartPins::of(Some(*shape)),
            serial: optional(shape.uart_divisor.map(SerialPort::new)),
            mailroom: optional(has_mail.then(|| Mailroom::new(shape.mail_links(), clients))),
            s_axi: AxiLite::of(Some(*shape)),
            plb: Plb::of(Some(*shape)),
            wants_attention: Wire::new(shape.has_frames().into()),
            irq: irq(Some(*shape)),
            processor: optional(Processor::new(shape)),
            hub: Hub::new(shape.bus.is_some()),
            splitter: Splitter::new(4 + usize::from(shape.has_mailbox())),
            mailbox: optional(shape.has_mailbox().then(Mailbox::new)),
            mailbox_client: Int(shape.uart_divisor.iter().len()),
            identity: NodeRegisters::new(shape),
            links: LinkRegisters::new(shape, view),
            counters: Counters::new(
                &rates,
                &view.rates(),
                shape.links,
                shape.bus.is_some(),
                shape.traffic,
            ),
            frames_sent: counter(node::FRAMES_SENT),
            frames_received: counter(node::FRAMES_RECEIVED),
            losses: counter(node::LOSSES),
            drops: counter(node::DROPS),
            detours: counter(node::DETOURS),
            traffic_group: Int(1 + shape.links),
            bad_mail: counter(node::BAD_MAIL),
            ..Self::default()
        }
    }
}

impl Logic for Control {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_reset, hub, identity, links, counters);
        self.was_reset.d.next = self.rst.val();
        self.hub.rst.next = self.was_reset.q.val();
        for m in 0..self.hub.master.len() {
            self.hub.master[m].request.next = false;
            self.hub.master[m].write.next = false;
            self.hub.master[m].address.next = 0.into();
            self.hub.master[m].write_data.next = 0.into();
        }
        self.is_quiet.next = true;
        self.counters.step[0][self.bad_mail.val()].next = 0.into();
        for only in 0..self.mailroom.len() {
            clock!(self, clock, mailroom[only]);
            self.mailroom[only].rst.next = self.was_reset.q.val();
            RequestOut::join(&mut self.mailroom[only].bus, &mut self.hub.master[0]);
            for l in 0..self.mail.len() {
                MailPort::link(&mut self.mail[l], &mut self.mailroom[only].link[l]);
            }
            self.is_quiet.next = self.mailroom[only].is_quiet.val();
            self.counters.step[0][self.bad_mail.val()].next =
                self.mailroom[only].is_damaged.val().into();
        }
        for only in 0..self.serial.len() {
            clock!(self, clock, serial[only]);
            self.serial[only].rst.next = self.was_reset.q.val();
            UartPins::link(&mut self.uart, &mut self.serial[only].uart);
            MailPort::join(&mut self.serial[only].mail, &mut self.mailroom[0].client[0]);
        }

        for only in 0..self.processor.len() {
            clock!(self, clock, processor[only]);
            self.processor[only].rst.next = self.rst.val();
            AxiLite::link(&mut self.s_axi, &mut self.processor[only].s_axi);
            Plb::link(&mut self.plb, &mut self.processor[only].plb);
            self.processor[only].wants_attention.next = self.wants_attention.val();
            self.irq.next = self.processor[only].irq.val();
            RequestOut::join(&mut self.processor[only].hub, &mut self.hub.master[1]);
        }
        for only in 0..self.mailbox.len() {
            clock!(self, clock, mailbox[only]);
            self.mailbox[only].rst.next = self.was_reset.q.val();
            AccessOut::join(&mut self.splitter.slave[4], &mut self.mailbox[only].bus);
            MailPort::join(
                &mut self.mailbox[only].mail,
                &mut self.mailroom[0].client[self.mailbox_client.val()],
            );
        }

        AccessOut::join(&mut self.hub.slaves, &mut self.splitter.bus);
        AccessOut::join(&mut self.splitter.slave[0], &mut self.identity.bus);
        AccessOut::join(&mut self.splitter.slave[1], &mut self.links.bus);
        AccessOut::join(&mut self.splitter.slave[2], &mut self.counters.bus);
        AccessOut::link(&mut self.slaves, &mut self.splitter.slave[3]);

        self.identity.rst.next = self.was_reset.q.val();
        self.identity.is_quiet.next = self.is_quiet.val();
        Numbering::link(&mut self.node, &mut self.identity.node);
        self.pattern.next = self.identity.pattern.val();

        self.counters.rst.next = self.rst.val();
        self.counters.step[0][self.frames_sent.val()].next = self.counts.frames_sent.val();
        self.counters.step[0][self.frames_received.val()].next = self.counts.frames_received.val();
        self.counters.step[0][self.losses.val()].next = self.counts.losses.val();
        self.counters.step[0][self.drops.val()].next = self.counts.drops.val();
        self.counters.step[0][self.detours.val()].next = self.counts.detours.val();
        for c in 0..self.counts.traffic.width() {
            self.counters.step[self.traffic_group.val()][c].next =
                self.counts.traffic.val().get_bit(c).into();
        }

        self.links.rst.next = self.was_reset.q.val();
        self.links.is_quiet.next = self.is_quiet.val();
        for l in 0..self.link.len() {
            ViewIn::link(&mut self.link[l], &mut self.links.link[l]);
            for c in 0..self.links.step[0].len() {
                self.counters.step[l + 1][c].next = self.links.step[l][c].val();
            }
        }
        for l in 0..self.tuning.len() {
            Tuning::link(&mut self.tuning[l], &mut self.links.tuning[l]);
        }
    }
}

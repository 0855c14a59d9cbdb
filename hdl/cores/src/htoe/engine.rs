//! Remote memory over any carrier of frames: the host's packets, the tables and the virtual links.
//!
//! ```text
//! s_ht ─ Ingress ─ Framer ─ sent          a VirtualLink for each peer holds the pointers,
//! m_ht ─ Egress ── Parser ─ received      and Requests answers what no peer will
//! ```
//!
//! Ports: the carrier says which links are `enabled`, gives the `lead` of a frame to `destination`,
//! and says who sent each frame. It may keep entries of its own on `tables`.
//! Reset: loads the tables, and resets every link cold. The host gets no credit for requests until
//! all links are up or the dead-peer timeout has passed.

use linkloom_verilog::dialect::*;

use super::egress::Egress;
use super::frame::LEAD_BITS;
use super::framer::Framer;
use super::ingress::Ingress;
use super::link::{PeerState, VirtualLink};
use super::packet::CHANNELS;
use super::parser::Parser;
use super::requests::Requests;
use super::shape::Shape;
use super::tables::Loader;
use super::timers::{DEAD_TICKS, Timers, Watch};
use super::wiring::*;

#[derive(LogicBlock, Default)]
pub struct Engine {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node_id: Wire<In>,
    pub s_ht: PacketsIn,
    pub m_ht: PacketsOut,
    pub table: TableIn,
    pub warm_reset: Wire<In>,
    pub cold_reset: Wire<In>,
    pub peer_up: Wire<Out>,
    pub peer: Vec<PeerState>,
    pub event: EventsOut,
    /// It is still in reset, and takes no writes to its tables.
    pub loading: Signal<Out, Bit>,

    pub tables: TableOut,
    pub clears_tables: Signal<Out, Bit>,
    pub enabled: Wire<In>,
    pub destination: Wire<Out>,
    pub lead: Wire<In>,
    pub sent: SentOut,
    pub received: ReceivedIn,
    pub at_word: Wire<Out>,
    pub is_from_peer: Signal<In, Bit>,
    pub sender: Wire<In>,

    loader: Loader,
    timers: Timers,
    ingress: Ingress,
    framer: Framer,
    parser: Parser,
    egress: Egress,
    requests: Requests,
    links: Vec<VirtualLink>,
    patience: Watch,
    has_started: DFF<Bit>,
    has_room: Reg,
    has_replayed: DFF<Bit>,
    is_full: Wire<Local>,
    wanting: Wire<Local>,
    offers: Vec<Wire<Local>>,
    settled: Wire<Local>,
    wants_sweep: Wire<Local>,
    flush_due: Wire<Local>,
    flush_busy: Wire<Local>,
    flush_failed: Wire<Local>,
    response_channel: Field,
}

impl Engine {
    pub fn new(shape: &Shape) -> Self {
        let peers: usize = shape.peers;
        Self {
            about: About::new(
                "htoe_engine",
                format!("HyperTransport over {peers} virtual links, on any carrier of frames."),
            ),
            node_id: Wire::new(shape.node_bits()),
            table: TableIn::new(),
            warm_reset: Wire::new(peers),
            cold_reset: Wire::new(peers),
            peer_up: Wire::new(peers),
            peer: (0..peers).map(|_| PeerState::new(shape)).collect(),
            event: EventsOut::new(),
            tables: TableOut::new(),
            enabled: Wire::new(peers),
            destination: Wire::new(shape.link_bits()),
            lead: Wire::new(LEAD_BITS),
            received: ReceivedIn::new(),
            at_word: Wire::new(2),
            sender: Wire::new(shape.link_bits()),
            loader: Loader::new(shape),
            timers: Timers::new(shape.timeouts),
            ingress: Ingress::new(shape),
            framer: Framer::new(shape),
            parser: Parser::new(shape),
            egress: Egress::new(shape),
            requests: Requests::new(shape),
            links: (0..peers).map(|_| VirtualLink::new(shape)).collect(),
            patience: Watch::new(DEAD_TICKS),
            is_full: Wire::new(2),
            has_room: Reg::new(CHANNELS),
            wanting: Wire::new(peers),
            offers: wires(CHANNELS, peers),
            settled: Wire::new(peers),
            wants_sweep: Wire::new(peers),
            flush_due: Wire::new(peers),
            flush_busy: Wire::new(peers),
            flush_failed: Wire::new(peers),
            response_channel: Field::new(2, 1),
            ..Self::default()
        }
    }
}

impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, loader, timers, ingress, framer, parser, egress, requests, patience
        );
        dff_setup!(self, clock, has_started, has_replayed, has_room);
        self.loader.rst.next = self.rst.val();
        self.loader.node_id.next = self.node_id.val();
        TableIn::link(&mut self.table, &mut self.loader.user);
        TableOut::link(&mut self.tables, &mut self.loader.table);
        self.clears_tables.next = self.loader.clears.val();
        self.loading.next = self.loader.loading.val();
        self.timers.rst.next = self.loading.val();

        self.is_full.next = 0.into();
        self.has_replayed.d.next = false;
        for p in 0..self.links.len() {
            clock!(self, clock, links[p]);
            self.links[p].rst.next = self.loading.val();
            self.links[p].number.next = p.into();
            self.links[p].enabled.next = self.enabled.val().get_bit(p);
            self.links[p].warm_reset.next = self.warm_reset.val().get_bit(p);
            self.links[p].cold_reset.next = self.cold_reset.val().get_bit(p);
            TicksOut::join(&mut self.timers.ticks, &mut self.links[p].ticks);
            AdmissionOut::join(&mut self.ingress.admission, &mut self.links[p].admission);
            ServiceOut::join(&mut self.framer.service, &mut self.links[p].service);
            ArrivalOut::join(&mut self.parser.arrival, &mut self.links[p].arrival);
            TakingOut::join(&mut self.egress.taking, &mut self.links[p].taking);
            DeliveryOut::join(&mut self.egress.delivery, &mut self.links[p].delivery);
            self.links[p].lap.next = self.requests.lap.val();
            self.links[p].flush_starts.next = self.requests.flush_starts.val();
            PeerState::link(&mut self.peer[p], &mut self.links[p].peer);

            self.ingress.views[p].next = self.links[p].view.val();
            self.framer.views[p].next = self.links[p].view.val();
            self.parser.views[p].next = self.links[p].view.val();
            self.egress.views[p].next = self.links[p].view.val();
            self.is_full.next = self.is_full.val() | self.links[p].is_full.val();
            self.peer_up.next = self
                .peer_up
                .val()
                .replace_bit(p, self.links[p].is_accepting.val());
            self.wanting.next = self
                .wanting
                .val()
                .replace_bit(p, self.links[p].wants_frame.val());
            self.settled.next = self
                .settled
                .val()
                .replace_bit(p, self.links[p].is_settled.val());
            self.wants_sweep.next = self
                .wants_sweep
                .val()
                .replace_bit(p, self.links[p].wants_sweep.val());
            self.flush_due.next = self
                .flush_due
                .val()
                .replace_bit(p, self.links[p].flush_due.val());
            self.flush_busy.next = self
                .flush_busy
                .val()
                .replace_bit(p, self.links[p].flush_busy.val());
            self.flush_failed.next = self
                .flush_failed
                .val()
                .replace_bit(p, self.links[p].flush_failed.val());
            for c in 0..self.offers.len() {
                self.offers[c].next = self.offers[c]
                    .val()
                    .replace_bit(p, self.links[p].offers.val().get_bit(c));
            }
            if self.links[p].replays.val() {
                self.has_replayed.d.next = true;
            }
        }

        self.patience.restart.next = self.loading.val();
        self.patience.tick.next = self.timers.ticks.dead.val();
        self.has_started.d.next = !self.loading.val()
            && (self.has_started.q.val()
                || self.patience.expired.val()
                || (self.peer_up.val() | !self.enabled.val()).all());
        self.ingress.has_room.next = self.has_room.q.val();
        self.has_room.d.next = true << self.response_channel.val();
        if self.has_started.q.val() {
            self.has_room.d.next = !self.is_full.val() | (true << self.response_channel.val());
        }
        self.ingress.rst.next = self.loading.val();
        self.ingress.clears_credits.next = self.rst.val();
        self.ingress.clears_tables.next = self.clears_tables.val();
        TableOut::join(&mut self.loader.table, &mut self.ingress.table);
        PacketsIn::link(&mut self.s_ht, &mut self.ingress.host);
        self.ingress.accepting.next = self.peer_up.val();
        self.ingress.flush_due.next = self.flush_due.val();
        ClaimOut::join(&mut self.egress.claim, &mut self.ingress.claim);

        self.framer.rst.next = self.loading.val();
        StoreOut::join(&mut self.ingress.store, &mut self.framer.store);
        self.framer.store_last.next = self.ingress.store_last.val();
        self.framer.wanting.next = self.wanting.val();
        self.framer.has_hint.next = self.ingress.has_hint.val();
        self.framer.hint.next = self.ingress.hint.val();
        self.destination.next = self.framer.service.link.val();
        self.framer.lead.next = self.lead.val();
        SentOut::link(&mut self.sent, &mut self.framer.frames);

        self.parser.rst.next = self.loading.val();
        ReceivedIn::link(&mut self.received, &mut self.parser.frames);
        self.at_word.next = self.parser.at_word.val();
        self.parser.is_from_peer.next = self.is_from_peer.val();
        self.parser.sender.next = self.sender.val();

        self.egress.rst.next = self.loading.val();
        self.egress.clears_credits.next = self.rst.val();
        self.egress.clears_tables.next = self.clears_tables.val();
        TableOut::join(&mut self.loader.table, &mut self.egress.table);
        StoreOut::join(&mut self.parser.store, &mut self.egress.store);
        for c in 0..self.offers.len() {
            self.egress.offers[c].next = self.offers[c].val();
        }
        VerdictOut::join(&mut self.requests.verdict, &mut self.egress.verdict);
        self.egress.has_free_tag.next = self.ingress.has_free_tag.val();
        self.egress.free_tag.next = self.ingress.free_tag.val();
        self.egress.abort_taken.next = self.ingress.abort_taken.val();
        PacketsOut::link(&mut self.m_ht, &mut self.egress.host);

        self.requests.rst.next = self.loading.val();
        self.requests.wipe_address.next = self.loader.wipe_address.val();
        IssueOut::join(&mut self.ingress.issue, &mut self.requests.issue);
        self.requests.closes.next = self.egress.closes.val();
        self.requests.closed.next = self.egress.closed.val();
        self.requests.settled.next = self.settled.val();
        self.requests.wants_sweep.next = self.wants_sweep.val();
        self.requests.flush_busy.next = self.flush_busy.val();
        self.requests.flush_failed.next = self.flush_failed.val();
        self.requests.verdict_done.next = self.egress.verdict_done.val();

        self.event.replay.next = self.has_replayed.q.val();
        self.event.frame_dropped.next = self.parser.dropped.val();
        self.event.refused.next = self.egress.refused.val();
        self.event.unmapped.next = self.ingress.unmapped.val();
        self.event.host_error.next = self.ingress.host_error.val();
    }
}

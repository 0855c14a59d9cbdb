//! Remote memory on the register bus: its tables, its links and its counts.
//!
//! Ports: `seen` is every write that reaches the tables, of which this keeps a copy to read from.
//! Timing: as `Bank`. A table answers 2 cycles later, and not at all while `loading`.
//! Reset: clears the counts, and lets go of the links.

use linkloom_registers::memory::{counts, export, own_mac, peer, peer_mac, window};
use linkloom_registers::{Map, Placed};
use linkloom_verilog::dialect::*;

use super::shape::Shape;
use super::tables::{TABLE_ADDRESS_BITS, TABLE_DATA_BITS};
use super::wiring::{TableIn, TableOut};
use crate::control::bus::{AccessIn, AccessOut, field, narrow_field};
use crate::control::{Bank, Decoder, Splitter, word};
use crate::primitives::{Counter, Ram, RamStyle};

const EVENTS: usize = counts::BLOCK.registers.len();

/// How many of each block a design has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryBlocks {
    pub peers: usize,
    pub windows: usize,
    pub exports: usize,
    pub has_macs: bool,
}

impl MemoryBlocks {
    pub fn tables(self) -> Vec<Placed> {
        let macs: usize = self.has_macs.into();
        let mut tables: Map = vec![
            own_mac::BLOCK.times(macs),
            peer_mac::BLOCK.times(macs * self.peers),
            window::BLOCK.times(self.windows),
            export::BLOCK.times(self.exports),
        ];
        tables.retain(|placed| placed.count > 0);
        tables
    }

    pub fn map(self) -> Map {
        [
            self.tables(),
            vec![peer::BLOCK.times(self.peers), counts::BLOCK.times(1)],
        ]
        .concat()
    }
}

#[derive(LogicInterface, Default)]
pub struct PeerView {
    pub state: Wire<In>,
    pub writes_lost: Signal<In, Bit>,
    pub unconfirmed: Wire<In>,
    pub restarted: Signal<In, Bit>,
}

#[derive(LogicBlock, Default)]
pub struct Registers {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub loading: Signal<In, Bit>,
    pub table: TableOut,
    pub seen: TableIn,
    pub peer: Vec<PeerView>,
    pub warm_reset: Wire<Out>,
    pub cold_reset: Wire<Out>,
    /// A bit for each count, in the order of their registers.
    pub events: Wire<In>,

    splitter: Splitter,
    peers: Bank,
    counts: Bank,
    counters: Vec<Counter>,
    decoders: Vec<Decoder>,
    copy: Ram,
    /// One-hot: cycles since an access to a table was recognised.
    since_hit: Reg,
    is_hit: Signal<Local, Bit>,
    is_writing: DFF<Bit>,
    fetched: Reg,
    read_data: Reg,

    place: Field,
    status: Int,
    reset: Int,
    writes_lost: Field,
    restarted: Field,
    unconfirmed: Field,
    warm: Field,
    cold: Field,
}

impl Registers {
    pub fn new(shape: &Shape, blocks: MemoryBlocks) -> Self {
        let (peers, bits) = (shape.peers, shape.pointer_bits(0));
        let view = |_| PeerView {
            state: Wire::new(peer::STATE.width),
            unconfirmed: Wire::new(bits),
            ..PeerView::default()
        };
        Self {
            about: About::new("memory_bus", "Remote memory on the register bus."),
            table: TableOut::new(),
            seen: TableIn::new(),
            peer: (0..peers).map(view).collect(),
            warm_reset: Wire::new(peers),
            cold_reset: Wire::new(peers),
            events: Wire::new(EVENTS),
            splitter: Splitter::new(3),
            peers: Bank::new(peer::BLOCK.times(peers)),
            counts: Bank::new(counts::BLOCK.times(1)),
            counters: (0..EVENTS)
                .map(|_| Counter::new(TABLE_DATA_BITS, 1))
                .collect(),
            decoders: blocks.tables().into_iter().map(Decoder::new).collect(),
            copy: Ram::new(1 << TABLE_ADDRESS_BITS, TABLE_DATA_BITS, RamStyle::Block),
            since_hit: Reg::new(3),
            fetched: Reg::new(TABLE_DATA_BITS),
            read_data: Reg::new(TABLE_DATA_BITS),
            place: Field::new(0, TABLE_ADDRESS_BITS),
            status: word(peer::STATUS),
            reset: word(peer::RESET),
            writes_lost: field(peer::WRITES_LOST),
            restarted: field(peer::RESTARTED),
            unconfirmed: narrow_field(peer::UNCONFIRMED, bits),
            warm: field(peer::WARM),
            cold: field(peer::COLD),
            ..Self::default()
        }
    }
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, peers, counts, copy, since_hit, is_writing, fetched, read_data
        );
        AccessIn::link(&mut self.bus, &mut self.splitter.bus);
        AccessOut::join(&mut self.splitter.slave[0], &mut self.peers.bus);
        AccessOut::join(&mut self.splitter.slave[1], &mut self.counts.bus);
        self.peers.rst.next = self.rst.val();
        for p in 0..self.peer.len() {
            self.peers.shown[p][self.status.val()].next = self.peer[p].state.val()
                | (self.peer[p].writes_lost.val() << self.writes_lost.val())
                | (self.peer[p].restarted.val() << self.restarted.val())
                | (self.peer[p].unconfirmed.val() << self.unconfirmed.val());
            self.warm_reset.next = self.warm_reset.val().replace_bit(
                p,
                (self.peers.stored[p][self.reset.val()].val() >> self.warm.val()).any(),
            );
            self.cold_reset.next = self.cold_reset.val().replace_bit(
                p,
                (self.peers.stored[p][self.reset.val()].val() >> self.cold.val()).any(),
            );
        }
        self.counts.rst.next = self.rst.val();
        for e in 0..self.counters.len() {
            clock!(self, clock, counters[e]);
            self.counters[e].clear.next = self.loading.val();
            self.counters[e].step.next = self.events.val().get_bit(e).into();
            self.counters[e].snapshot.next = false;
            self.counts.shown[0][e].next = self.counters[e].count.val();
        }

        self.is_hit.next = false;
        for t in 0..self.decoders.len() {
            clock!(self, clock, decoders[t]);
            self.decoders[t].start.next = self.splitter.slave[2].start.val();
            self.decoders[t].by_mail.next = self.splitter.slave[2].by_mail.val();
            self.decoders[t].address.next = self.splitter.slave[2].address.val();
            if self.decoders[t].hit.val() {
                self.is_hit.next = !self.loading.val();
            }
        }
        self.since_hit.d.next = (self.since_hit.q.val() << 1) | self.is_hit.val();
        self.is_writing.d.next = self.is_hit.val() && self.splitter.slave[2].write.val();
        self.table.write.next = self.is_writing.q.val();
        self.table.address.next = self.splitter.slave[2].address.val() >> self.place.val();
        self.table.data.next = self.splitter.slave[2].write_data.val();
        self.copy.write.next = self.seen.write.val();
        self.copy.write_address.next = self.seen.address.val();
        self.copy.write_data.next = self.seen.data.val();
        self.copy.read.next = true.into();
        self.copy.read_address.next = self.table.address.val();
        self.fetched.d.next = self.copy.read_data.val();
        self.read_data.d.next = 0.into();
        if self.since_hit.q.val().get_bit(1) && !self.splitter.slave[2].write.val() {
            self.read_data.d.next = self.fetched.q.val();
        }
        self.splitter.slave[2].done.next = self.since_hit.q.val().get_bit(2);
        self.splitter.slave[2].read_data.next = self.read_data.q.val();
    }
}

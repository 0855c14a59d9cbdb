//! The global counter: every node counts the cycles of one master's clock.
//!
//! Each node follows the neighbour that its route to the master leads to, so the tree of followers
//! has no loop, and changes with the routes.
//!
//! Ports: `master` asks a route table, whose answer is on `toward_master`. While `global.valid`,
//! `global.count` rises by one in each cycle, or now and then by none or two. `stamp` is its low
//! bits while `stamp_is_shared`, and otherwise `own_time`, which never jumps.
//! Timing: all outputs are registers.
//! Reset: counts from zero, and is not valid unless this is the master.

mod count;
mod follower;
mod format;
mod stamper;

use linkloom_registers::time as map;
use linkloom_verilog::dialect::*;

use crate::control::bus::{AccessIn, DATA_BITS, field, narrow_field};
use crate::control::{Bank, word};
use crate::node::NodeShape;
use crate::primitives::value_bits;
pub use count::Count;
use follower::Follower;
use format::{COUNT_BITS, LOW_BITS};
pub use format::{Message, TimePort, TimeSlot};
pub use stamper::Stamper;

/// Without a global counter they have no bits.
#[derive(LogicInterface, Default)]
pub struct GlobalCount {
    pub count: Wire<Out>,
    pub valid: Wire<Out>,
}

impl GlobalCount {
    pub fn new(exists: bool) -> Self {
        Self {
            count: Wire::new(usize::from(exists) * COUNT_BITS),
            valid: Wire::new(exists.into()),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct GlobalCounter {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node: Wire<In>,
    pub master: Wire<Out>,
    pub toward_master: Wire<In>,
    pub bus: Vec<AccessIn>,
    pub link: Vec<TimePort>,
    pub global: GlobalCount,
    pub own_time: Wire<In>,
    pub stamp: Wire<Out>,
    pub stamp_is_shared: Signal<Out, Bit>,

    count: Count,
    follower: Follower,
    master_number: Reg,
    is_master: DFF<Bit>,
    /// A link, or their number.
    upstream: Reg,
    /// The same, one-hot.
    is_upstream: Reg,
    upstream_is_up: DFF<Bit>,
    has_asked: Signal<Local, Bit>,
    has_answer: Signal<Local, Bit>,
    answer: Wire<Local>,
    is_up: Signal<Local, Bit>,
    stamped: Reg,
    was_valid: DFF<Bit>,
    bank: Vec<Bank>,
    reads_low: Reg,
    /// For the processor, and for mail.
    held_high: Vec<Reg>,

    built_master: Const,
    first_link: Const,
    link_bits: Field,
    low_bits: Field,
    stamp_bits: Field,
    low_word: Field,
    high_word: Field,
    low_address: Int,
    at: Layout,
}

/// Where the registers' parts lie.
#[derive(Clone, Copy, Default, LogicInterface)]
struct Layout {
    count_low: Int,
    count_high: Int,
    lock: Int,
    is_valid: Field,
    is_master: Field,
    upstream: Field,
    exchange: Int,
    round_trip: Field,
    lead: Field,
    master: Int,
    master_number: Field,
    is_named: Field,
}

impl GlobalCounter {
    pub fn new(shape: &NodeShape, master: usize, stamp_bits: usize) -> Self {
        let (node_bits, links) = (shape.packet().node_bits, shape.links);
        let registers: usize = shape.control.is_some().into();
        Self {
            about: About::new(
                "global_counter",
                format!(
                    "Counts the cycles of node {master}'s clock, by following the neighbour on the way to it."
                ),
            ),
            node: Wire::new(node_bits),
            master: Wire::new(node_bits),
            toward_master: Wire::new(shape.tag_bits()),
            bus: optional(shape.control.map(|_| AccessIn::default())),
            link: (0..links).map(|_| TimePort::default()).collect(),
            global: GlobalCount::new(true),
            own_time: Wire::new(stamp_bits),
            stamp: Wire::new(stamp_bits),
            count: Count::new(),
            follower: Follower::new(shape.channel),
            master_number: Reg::new(node_bits),
            upstream: Reg::new(value_bits(links)),
            is_upstream: Reg::new(links),
            answer: Wire::new(Message::default().body.width()),
            stamped: Reg::new(stamp_bits),
            bank: optional(shape.control.map(|_| Bank::new(map::BLOCK.times(1)))),
            reads_low: Reg::new(registers),
            held_high: Reg::many(2 * registers, DATA_BITS),
            built_master: Const::new(node_bits, master),
            first_link: Const::new(links, 1),
            link_bits: Field::new(0, value_bits(links)),
            low_bits: Field::new(0, LOW_BITS),
            stamp_bits: Field::new(0, stamp_bits),
            low_word: Field::new(0, DATA_BITS),
            high_word: Field::new(DATA_BITS, DATA_BITS),
            low_address: Int((map::COUNT_LOW.address(0) / linkloom_registers::WORD_BYTES) as usize),
            at: Layout {
                count_low: word(map::COUNT_LOW),
                count_high: word(map::COUNT_HIGH),
                lock: word(map::LOCK),
                is_valid: field(map::IS_VALID),
                is_master: field(map::IS_MASTER),
                upstream: field(map::UPSTREAM),
                exchange: word(map::EXCHANGE),
                round_trip: field(map::ROUND_TRIP_CYCLES),
                lead: field(map::LEAD),
                master: word(map::MASTER),
                master_number: narrow_field(map::MASTER_NUMBER, node_bits),
                is_named: field(map::IS_NAMED),
            },
            ..Self::default()
        }
    }
}

impl Logic for GlobalCounter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, count, follower);
        dff_setup!(
            self,
            clock,
            master_number,
            is_master,
            upstream,
            is_upstream,
            upstream_is_up
        );
        dff_setup!(self, clock, stamped, was_valid, reads_low);
        self.master_number.d.next = self.built_master.val();
        self.master.next = self.master_number.q.val();
        self.is_master.d.next = self.node.val() == self.master_number.q.val();
        self.upstream.d.next = self.toward_master.val() >> self.link_bits.val();
        self.is_upstream.d.next = self.first_link.val() << self.upstream.q.val();

        self.has_asked.next = false;
        self.has_answer.next = false;
        self.answer.next = 0.into();
        self.is_up.next = false;
        for l in 0..self.link.len() {
            self.link[l].count.next = self.count.count.val();
            self.link[l].is_valid.next = self.follower.is_valid.val();
            self.link[l].is_upstream.next = self.is_upstream.q.val().get_bit(l);
            self.link[l].asks.next = self.follower.asks.val();
            self.link[l].part.next = self.follower.part.val();
            self.has_asked.next = self.has_asked.val() || self.link[l].has_asked.val();
            self.has_answer.next = self.has_answer.val() || self.link[l].has_answer.val();
            self.answer.next = self.answer.val() | self.link[l].answer.val();
            // A change of link passes for a fall.
            self.is_up.next = self.is_up.val()
                || (self.link[l].is_up.val()
                    && self.is_upstream.q.val().get_bit(l)
                    && self.upstream.q.val() == l);
        }
        self.upstream_is_up.d.next = self.is_up.val();
        self.follower.rst.next = self.rst.val();
        self.follower.is_master.next = self.is_master.q.val();
        self.follower.is_up.next = self.upstream_is_up.q.val();
        self.follower.has_asked.next = self.has_asked.val();
        self.follower.has_answer.next = self.has_answer.val();
        self.follower.answer.next = self.answer.val();
        self.follower.low.next = self.count.count.val() >> self.low_bits.val();
        self.count.rst.next = self.rst.val();
        self.count.step.next = self.follower.step.val();
        self.count.loads.next = self.follower.loads.val();
        self.count.upper.next = self.follower.upper.val();
        self.global.count.next = self.count.count.val();
        self.global.valid.next = self.follower.is_valid.val().into();

        self.was_valid.d.next = self.follower.is_valid.val();
        self.stamped.d.next = self.own_time.val();
        if self.follower.is_valid.val() {
            self.stamped.d.next = self.count.count.val() >> self.stamp_bits.val();
        }
        self.stamp.next = self.stamped.q.val();
        self.stamp_is_shared.next = self.was_valid.q.val();

        for only in 0..self.bank.len() {
            clock!(self, clock, bank[only]);
            self.bank[only].rst.next = self.rst.val();
            AccessIn::link(&mut self.bus[only], &mut self.bank[only].bus);
            // This is the cycle in which the bank takes the low word.
            self.reads_low.d.next = (self.bus[only].start.val()
                && self.bus[only].address.val() == self.low_address.val())
            .into();
            for m in 0..self.held_high.len() {
                dff_setup!(self, clock, held_high[m]);
                if self.reads_low.q.val().any() && self.bus[only].by_mail.val() == (m == 1) {
                    self.held_high[m].d.next = self.count.count.val() >> self.high_word.val();
                }
                if m == 0 || self.bus[only].by_mail.val() {
                    self.bank[only].shown[0][self.at.count_high.val()].next =
                        self.held_high[m].q.val();
                }
            }
            self.bank[only].shown[0][self.at.count_low.val()].next =
                self.count.count.val() >> self.low_word.val();
            self.bank[only].shown[0][self.at.lock.val()].next = (self.follower.is_valid.val()
                << self.at.is_valid.val())
                | (self.is_master.q.val() << self.at.is_master.val())
                | (self.upstream.q.val() << self.at.upstream.val());
            self.bank[only].shown[0][self.at.exchange.val()].next =
                (self.follower.round_trip.val() << self.at.round_trip.val())
                    | (self.follower.lead.val() << self.at.lead.val());
            if (self.bank[only].stored[0][self.at.master.val()].val() >> self.at.is_named.val())
                .any()
            {
                self.master_number.d.next = self.bank[only].stored[0][self.at.master.val()].val()
                    >> self.at.master_number.val();
            }
        }
    }
}

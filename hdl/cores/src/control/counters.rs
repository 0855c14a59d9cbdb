//! Every 64-bit counter of the node and link blocks, in one block RAM with one adder.
//!
//! A sweep adds each short count of `Tallies` to its total, half a total in each cycle. None can
//! fill: 64 bits of a 32 Gb/s line take 18 years.
//!
//! Ports: `step[g][c]` is added to counter `c` of group `g`. Group 0 is the node's, the links'
//! follow, and the traffic generator's is last. Reading a low word holds the high word, separately for mail and for the processor.
//! Timing: a low word is answered when the sweep comes by, within 16 cycles for each group.
//! Reset: all start again from zero.

use linkloom_registers::{Access, Block as RegisterBlock, link, node, traffic};
use linkloom_verilog::dialect::*;

use super::bus::{AccessIn, DATA_BITS, WORD_ADDRESS_BITS};
use super::tallies::{GROUP_COUNTERS, Rate, Rates, TURN_CYCLES, Tallies};
use crate::primitives::{Ram, RamStyle, index_bits};

/// The counters fill the upper half of each block, and the links' blocks follow the node's.
const _: () = assert!(
    link::BLOCK.base == node::BLOCK.stride
        && link::BLOCK.stride == node::BLOCK.stride
        && link::CODE_ERRORS.word() == TURN_CYCLES
        && traffic::BLOCK.stride == node::BLOCK.stride
        && traffic::SENT.word() == TURN_CYCLES
        && node::FRAMES_SENT.word() == TURN_CYCLES
);

/// Which counter of its group a register is.
pub const fn counter(register: linkloom_registers::Register) -> Int {
    Int((register.word() - TURN_CYCLES) / 2)
}

#[derive(LogicBlock, Default)]
pub struct Counters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub step: Vec<Vec<Wire<In>>>,
    pub bus: AccessIn,

    group: Vec<Tallies>,
    totals: Ram,
    was_reset: DFF<Bit>,
    begins: DFF<Bit>,
    /// The half total that is being read, then those one, two and three cycles further on.
    place: Vec<Reg>,
    /// What the RAM holds is from before reset.
    is_first_sweep: Reg,
    amounts: Wire<Local>,
    amount: Reg,
    total: Reg,
    /// Under its carry.
    sum: Reg,

    is_traffic: Signal<Local, Bit>,
    wanted_group: Reg,
    exists: DFF<Bit>,
    is_wanted: DFF<Bit>,
    sum_is_low: DFF<Bit>,
    sum_is_high: DFF<Bit>,
    wants_held: DFF<Bit>,
    held: Vec<Reg>,
    is_done: DFF<Bit>,
    read_data: Reg,

    half: Field,
    with_carry: Field,
    carry: Int,
    word_bits: Field,
    counter_bits: Field,
    upper_half_bit: Int,
    group_bits: Field,
    used_group_bits: Field,
    group_in_place: Field,
    groups: Int,
    links: Int,
    has_traffic: Flag,
    traffic_slot: Int,
    last_group: Const,
    node_counters: Int,
    has_processor: Flag,
}

fn counters_in(block: &RegisterBlock) -> usize {
    let registers = block.registers.iter();
    registers.filter(|it| it.access == Access::Counter).count()
}

impl Counters {
    pub fn new(
        of_node: &Rates,
        of_link: &Rates,
        links: usize,
        has_processor: bool,
        has_traffic: bool,
    ) -> Self {
        let of_traffic: Option<Rates> =
            has_traffic.then_some([Rate::each_cycle(1); GROUP_COUNTERS]);
        let groups: usize = 1 + links + usize::from(has_traffic);
        let rates = || {
            std::iter::once(of_node)
                .chain(std::iter::repeat_n(of_link, links))
                .chain(&of_traffic)
        };
        let sweep: usize = groups * TURN_CYCLES;
        // The first sweep after reset begins a little late.
        let group: Vec<Tallies> = rates()
            .map(|rates| Tallies::new(rates, sweep + 2))
            .collect();
        let amount_bits: usize = (group.iter().map(|it| it.amount.width())).fold(0, usize::max);
        let word_bits: Field = Field::new(0, index_bits(TURN_CYCLES));
        let group_bits: Field = word_bits
            .then(1)
            .then(WORD_ADDRESS_BITS - word_bits.end() - 1);
        Self {
            about: About::new(
                "counters",
                "Every 64-bit counter, in one block RAM. A sweep adds each short count to its total.",
            ),
            step: rates()
                .map(|rates| {
                    rates
                        .iter()
                        .map(|rate| Wire::new(rate.step_bits()))
                        .collect()
                })
                .collect(),
            group,
            totals: Ram::new(sweep.next_power_of_two(), DATA_BITS, RamStyle::Block),
            place: Reg::many(4, index_bits(sweep)),
            is_first_sweep: Reg::new(2),
            amounts: Wire::new(amount_bits),
            amount: Reg::new(amount_bits),
            total: Reg::new(DATA_BITS),
            sum: Reg::new(DATA_BITS + 1),
            held: Reg::many(1 + usize::from(has_processor), DATA_BITS),
            read_data: Reg::new(DATA_BITS),
            half: Field::new(0, DATA_BITS),
            with_carry: Field::new(0, DATA_BITS + 1),
            carry: Int(DATA_BITS),
            word_bits,
            counter_bits: Field::new(1, index_bits(GROUP_COUNTERS)),
            upper_half_bit: Int(word_bits.end()),
            group_bits,
            used_group_bits: Field::new(group_bits.offset(), index_bits(groups)),
            group_in_place: word_bits.then(index_bits(groups)),
            groups: Int(groups),
            links: Int(links),
            has_traffic: Flag::new(has_traffic),
            traffic_slot: Int((traffic::BLOCK.base / traffic::BLOCK.stride) as usize),
            last_group: Const::new(index_bits(groups), groups - 1),
            wanted_group: Reg::stage(index_bits(groups), has_traffic),
            has_processor: Flag::new(has_processor),
            node_counters: Int(counters_in(&node::BLOCK)),
            ..Self::default()
        }
    }
}

impl Logic for Counters {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            was_reset,
            begins,
            is_first_sweep,
            amount,
            total,
            sum
        );
        self.was_reset.d.next = self.rst.val();
        self.begins.d.next = self.was_reset.q.val() && !self.rst.val();
        self.amounts.next = 0.into();
        for g in 0..self.group.len() {
            clock!(self, clock, group[g]);
            self.group[g].rst.next = self.was_reset.q.val();
            for c in 0..self.group[0].step.len() {
                self.group[g].step[c].next = self.step[g][c].val();
            }
            if g == 0 {
                self.group[g].turn.next =
                    self.begins.q.val() || self.group[self.groups.val() - 1].next_turn.val();
            } else {
                self.group[g].turn.next = self.group[g - 1].next_turn.val();
            }
            self.amounts.next = self.amounts.val() | self.group[g].amount.val();
        }
        for p in 0..self.place.len() {
            dff_setup!(self, clock, place[p]);
            if p > 0 {
                self.place[p].d.next = self.place[p - 1].q.val();
            }
        }
        self.place[0].d.next = self.place[0].q.val() + 1;
        self.is_first_sweep.d.next =
            (self.is_first_sweep.q.val() << 1) | self.is_first_sweep.q.val().get_bit(0);
        if self.group[0].turn.val() {
            self.place[0].d.next = 0.into();
            self.is_first_sweep.d.next = (self.is_first_sweep.q.val() << 1) | self.begins.q.val();
        }

        clock!(self, clock, totals);
        self.totals.read.next = 1.into();
        self.totals.read_address.next = self.place[0].q.val();
        self.total.d.next = self.totals.read_data.val();
        if self.is_first_sweep.q.val().get_bit(1) {
            self.total.d.next = 0.into();
        }
        self.amount.d.next = self.amounts.val();
        // There is no amount beside a high half, so the carry can take its place.
        self.sum.d.next = (self.total.q.val() << self.with_carry.val())
            + (self.amount.q.val()
                | (self.sum.q.val().get_bit(self.carry.val()) && self.place[2].q.val().get_bit(0)));
        self.totals.write.next = true;
        self.totals.write_address.next = self.place[3].q.val();
        self.totals.write_data.next = self.sum.q.val() >> self.half.val();

        dff_setup!(
            self,
            clock,
            exists,
            is_wanted,
            sum_is_low,
            sum_is_high,
            wants_held
        );
        dff_setup!(self, clock, is_done, read_data);
        clock!(self, clock, wanted_group);
        self.is_traffic.next = self.has_traffic.val()
            && self.bus.address.val() >> self.group_bits.val() == self.traffic_slot.val();
        self.wanted_group.d.next = self.bus.address.val() >> self.used_group_bits.val();
        if self.is_traffic.val() {
            self.wanted_group.d.next = self.last_group.val();
        }
        self.exists.d.next = !self.bus.write.val()
            && self.bus.address.val().get_bit(self.upper_half_bit.val())
            && (self.bus.address.val() >> self.group_bits.val() <= self.links.val()
                || self.is_traffic.val())
            && (self.bus.address.val() >> self.group_bits.val() != 0
                || self.bus.address.val() >> self.counter_bits.val() < self.node_counters.val());
        self.sum_is_low.d.next = self.is_wanted.q.val()
            && self.place[2].q.val()
                == (self.bus.address.val() >> self.word_bits.val())
                    | (self.wanted_group.q.val() << self.group_in_place.val());
        self.sum_is_high.d.next = self.sum_is_low.q.val();
        self.wants_held.d.next =
            self.bus.start.val() && self.exists.q.val() && self.bus.address.val().get_bit(0);
        self.is_wanted.d.next = (self.is_wanted.q.val() && !self.sum_is_low.q.val())
            || (self.bus.start.val() && self.exists.q.val() && !self.bus.address.val().get_bit(0));
        if self.was_reset.q.val() {
            self.is_wanted.d.next = false;
        }
        self.read_data.d.next = 0.into();
        for r in 0..self.held.len() {
            dff_setup!(self, clock, held[r]);
            if !self.has_processor.val() || self.bus.by_mail.val() == (r == 0) {
                if self.sum_is_high.q.val() {
                    self.held[r].d.next = self.sum.q.val() >> self.half.val();
                }
                if self.wants_held.q.val() {
                    self.read_data.d.next = self.held[r].q.val();
                }
            }
        }
        if self.sum_is_low.q.val() {
            self.read_data.d.next = self.sum.q.val() >> self.half.val();
        }
        self.is_done.d.next = self.sum_is_low.q.val() || self.wants_held.q.val();
        self.bus.done.next = self.is_done.q.val();
        self.bus.read_data.next = self.read_data.q.val();
    }
}

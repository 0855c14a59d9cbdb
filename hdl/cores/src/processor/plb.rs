//! A slave of the Processor Local Bus, for single beats: 64 bits wide on v3.4, and 32 on v4.6.
//!
//! Ports: a vector has the same value as the bus's, whose bit 0 is the highest. `mbusy`, `mrderr`
//! and `mwrerr` have bit `m` for master `m`. The slave owns the 64 KiB whose addresses begin with
//! `base`. It ignores lines and bursts, which the arbiter then times out. A write of less than a
//! word, and any access to two words, gets an error and is not made.
//! Timing: `addrack` comes 2 cycles after `pavalid`. While it is busy, `rearbitrate` comes then, or
//! `wait` if `point_to_point`. Every output is a register, and zero unless it is answering.
//! Reset: `plb.rst`, which is synchronous.

use linkloom_registers::{ADDRESS_BITS, WORD_BYTES};
use linkloom_verilog::dialect::*;

use crate::control::bus::{DATA_BITS, RequestOut, WORD_ADDRESS_BITS};
use crate::control::{BusKind, ControlShape};
use crate::primitives::index_bits;

pub const MASTERS: usize = 16;
const BUS_ADDRESS_BITS: usize = 32;

/// A design without this bus has none of its bits.
#[derive(LogicInterface, Default)]
pub struct Plb {
    pub clk: Wire<In>,
    pub rst: Wire<In>,
    pub base: Wire<In>,
    pub point_to_point: Wire<In>,
    pub pavalid: Wire<In>,
    pub abort: Wire<In>,
    pub abus: Wire<In>,
    pub rnw: Wire<In>,
    pub be: Wire<In>,
    pub size: Wire<In>,
    pub transfer_type: Wire<In>,
    pub masterid: Wire<In>,
    pub wrdbus: Wire<In>,
    pub addrack: Wire<Out>,
    pub ssize: Wire<Out>,
    pub wait: Wire<Out>,
    pub rearbitrate: Wire<Out>,
    pub wrdack: Wire<Out>,
    pub wrcomp: Wire<Out>,
    pub rddbus: Wire<Out>,
    pub rddack: Wire<Out>,
    pub rdcomp: Wire<Out>,
    pub mbusy: Wire<Out>,
    pub mrderr: Wire<Out>,
    pub mwrerr: Wire<Out>,
}

/// Words side by side on the data bus: none if it is no PLB.
pub fn words_wide(bus: Option<BusKind>) -> usize {
    match bus {
        Some(BusKind::Plb34) => 2,
        Some(BusKind::Plb46) => 1,
        _ => 0,
    }
}

impl Plb {
    pub fn of(control: Option<ControlShape>) -> Self {
        let words: usize = words_wide(control.and_then(|it| it.bus));
        Self::new(words, words > 0)
    }

    fn new(words: usize, has_clock: bool) -> Self {
        let one: usize = words.min(1);
        Self {
            clk: Wire::new(has_clock.into()),
            rst: Wire::new(one),
            base: Wire::new(one * (BUS_ADDRESS_BITS - ADDRESS_BITS)),
            point_to_point: Wire::new(one),
            pavalid: Wire::new(one),
            abort: Wire::new(one),
            abus: Wire::new(one * BUS_ADDRESS_BITS),
            rnw: Wire::new(one),
            be: Wire::new(words * WORD_BYTES as usize),
            size: Wire::new(one * 4),
            transfer_type: Wire::new(one * 3),
            masterid: Wire::new(one * index_bits(MASTERS)),
            wrdbus: Wire::new(words * DATA_BITS),
            addrack: Wire::new(one),
            ssize: Wire::new(one * 2),
            wait: Wire::new(one),
            rearbitrate: Wire::new(one),
            wrdack: Wire::new(one),
            wrcomp: Wire::new(one),
            rddbus: Wire::new(words * DATA_BITS),
            rddack: Wire::new(one),
            rdcomp: Wire::new(one),
            mbusy: Wire::new(one * MASTERS),
            mrderr: Wire::new(one * MASTERS),
            mwrerr: Wire::new(one * MASTERS),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct PlbSlave {
    about: About,
    pub clock: Signal<In, Clock>,
    pub plb: Plb,
    pub bus: RequestOut,

    is_asked: Signal<Local, Bit>,
    is_hit: DFF<Bit>,
    acknowledges: DFF<Bit>,
    must_refuse: Signal<Local, Bit>,
    turns_away: DFF<Bit>,
    waits: DFF<Bit>,
    is_busy: DFF<Bit>,
    is_write: DFF<Bit>,
    address: Reg,
    /// The byte enables of the addressed word, and of the one beside it.
    own_bytes: Wire<Local>,
    other_bytes: Wire<Local>,
    is_allowed: DFF<Bit>,
    master: Reg,
    chosen: Wire<Local>,
    masters_busy: Reg,
    requests: DFF<Bit>,
    is_refused: DFF<Bit>,
    ends_read: DFF<Bit>,
    ends_write: DFF<Bit>,
    read_data: Reg,
    read_errors: Reg,
    write_errors: Reg,

    is_wide: Flag,
    word_address: Field,
    page: Field,
    /// The lower address is in the upper half.
    low_word: Field,
    high_word: Field,
    low_bytes: Field,
    high_bytes: Field,
}

impl PlbSlave {
    pub fn new(words: usize) -> Self {
        let word_address: Field = Field::new(ADDRESS_BITS - WORD_ADDRESS_BITS, WORD_ADDRESS_BITS);
        let (low_word, low_bytes) = (Field::new(0, DATA_BITS), Field::new(0, WORD_BYTES as usize));
        Self {
            about: About::new(
                "plb_slave",
                format!(
                    "A {}-bit slave of the PLB, for single beats.",
                    words * DATA_BITS
                ),
            ),
            plb: Plb::new(words, false),
            address: Reg::new(WORD_ADDRESS_BITS),
            own_bytes: Wire::new(low_bytes.width()),
            other_bytes: Wire::new(low_bytes.width()),
            master: Reg::new(index_bits(MASTERS)),
            chosen: Wire::new(MASTERS),
            masters_busy: Reg::new(MASTERS),
            read_data: Reg::new(DATA_BITS),
            read_errors: Reg::new(MASTERS),
            write_errors: Reg::new(MASTERS),
            is_wide: Flag::new(words > 1),
            word_address,
            page: word_address.then(BUS_ADDRESS_BITS - ADDRESS_BITS),
            low_word,
            high_word: low_word.then(DATA_BITS),
            low_bytes,
            high_bytes: low_bytes.then(low_bytes.width()),
            ..Self::default()
        }
    }
}

impl Logic for PlbSlave {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            is_hit,
            acknowledges,
            turns_away,
            waits,
            is_busy,
            is_write,
            address
        );
        dff_setup!(
            self,
            clock,
            is_allowed,
            master,
            masters_busy,
            requests,
            is_refused
        );
        dff_setup!(
            self,
            clock,
            ends_read,
            ends_write,
            read_data,
            read_errors,
            write_errors
        );

        // The address phase. A request is over in the cycle of its answer, or of its abort.
        self.is_asked.next = self.plb.pavalid.val().any()
            && !self.plb.abort.val().any()
            && !self.acknowledges.q.val()
            && !self.turns_away.q.val();
        self.is_hit.d.next = self.is_asked.val()
            && self.plb.abus.val() >> self.page.val() == self.plb.base.val()
            && !self.plb.size.val().any()
            && !self.plb.transfer_type.val().any();
        self.acknowledges.d.next =
            self.is_hit.q.val() && self.is_asked.val() && !self.is_busy.q.val();
        self.must_refuse.next = self.is_hit.q.val() && self.is_asked.val() && self.is_busy.q.val();
        self.turns_away.d.next = self.must_refuse.val() && !self.plb.point_to_point.val().any();
        self.waits.d.next = self.must_refuse.val() && self.plb.point_to_point.val().any();

        self.own_bytes.next = self.plb.be.val() >> self.low_bytes.val();
        self.other_bytes.next = 0.into();
        self.bus.write_data.next = self.plb.wrdbus.val() >> self.low_word.val();
        if self.is_wide.val() {
            self.other_bytes.next = self.plb.be.val() >> self.high_bytes.val();
            if !(self.plb.abus.val() >> self.word_address.val()).get_bit(0) {
                self.own_bytes.next = self.plb.be.val() >> self.high_bytes.val();
                self.other_bytes.next = self.plb.be.val() >> self.low_bytes.val();
            }
            if !self.address.q.val().get_bit(0) {
                self.bus.write_data.next = self.plb.wrdbus.val() >> self.high_word.val();
            }
        }
        if !self.is_busy.q.val() {
            self.is_write.d.next = !self.plb.rnw.val().any();
            self.address.d.next = self.plb.abus.val() >> self.word_address.val();
            self.master.d.next = self.plb.masterid.val();
            self.is_allowed.d.next = !self.other_bytes.val().any()
                && (self.plb.rnw.val().any() || self.own_bytes.val().all());
        }
        for m in 0..self.chosen.width() {
            self.chosen.next = self.chosen.val().replace_bit(m, self.master.q.val() == m);
        }

        // The data phase. The master holds its data until `wrdack`.
        self.is_refused.d.next = false;
        if self.acknowledges.q.val() && !self.plb.abort.val().any() {
            self.is_busy.d.next = true;
            self.masters_busy.d.next = self.chosen.val();
            self.requests.d.next = self.is_allowed.q.val();
            self.is_refused.d.next = !self.is_allowed.q.val();
        }
        self.bus.request.next = self.requests.q.val();
        self.bus.write.next = self.is_write.q.val();
        self.bus.address.next = self.address.q.val();
        self.ends_read.d.next = false;
        self.ends_write.d.next = false;
        if (self.requests.q.val() && self.bus.done.val()) || self.is_refused.q.val() {
            self.requests.d.next = false;
            self.ends_read.d.next = !self.is_write.q.val() && !self.plb.rst.val().any();
            self.ends_write.d.next = self.is_write.q.val() && !self.plb.rst.val().any();
        }
        self.read_data.d.next = 0.into();
        self.read_errors.d.next = 0.into();
        self.write_errors.d.next = 0.into();
        if self.is_refused.q.val() || self.bus.failed.val() {
            if self.ends_read.d.val() {
                self.read_errors.d.next = self.masters_busy.q.val();
            }
            if self.ends_write.d.val() {
                self.write_errors.d.next = self.masters_busy.q.val();
            }
        } else if self.ends_read.d.val() {
            self.read_data.d.next = self.bus.read_data.val();
        }
        if self.ends_read.q.val() || self.ends_write.q.val() || self.plb.rst.val().any() {
            self.is_busy.d.next = false;
            self.masters_busy.d.next = 0.into();
        }
        if self.plb.rst.val().any() {
            self.is_hit.d.next = false;
            self.acknowledges.d.next = false;
            self.requests.d.next = false;
            self.is_refused.d.next = false;
        }

        self.plb.addrack.next = self.acknowledges.q.val().into();
        self.plb.ssize.next = (self.is_wide.val() && self.acknowledges.q.val()).into();
        self.plb.wait.next = self.waits.q.val().into();
        self.plb.rearbitrate.next = self.turns_away.q.val().into();
        self.plb.wrdack.next = self.ends_write.q.val().into();
        self.plb.wrcomp.next = self.ends_write.q.val().into();
        self.plb.rddack.next = self.ends_read.q.val().into();
        self.plb.rdcomp.next = self.ends_read.q.val().into();
        self.plb.rddbus.next = self.read_data.q.val();
        if self.is_wide.val() {
            self.plb.rddbus.next =
                self.read_data.q.val() | (self.read_data.q.val() << self.high_word.val());
        }
        self.plb.mbusy.next = self.masters_busy.q.val();
        self.plb.mrderr.next = self.read_errors.q.val();
        self.plb.mwrerr.next = self.write_errors.q.val();
    }
}

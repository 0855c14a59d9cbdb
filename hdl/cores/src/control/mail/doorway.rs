//! Listens to one port at a time: the first on which a letter begins.
//!
//! Ports: the links come first, and then the clients. While `is_free`, a link's `OPEN` or a
//! client's `offer` chooses that port, whose number stays in `from` until `is_free` is high again.
//! `got` and `received` then give `OPEN` and the letter, up to its `CLOSE` or to `gives_up`. Other
//! links' letters are lost meanwhile; other clients wait. `is_free` must fall after the `OPEN`.
//! Timing: a link's symbols come at least 3 cycles apart. Inputs go into registers.
//! Reset: stops listening.

use linkloom_verilog::dialect::*;

use super::Symbol;
use crate::control::MAIL_BITS;
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Doorway {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    /// For each port: a link's `got`, or a client's `offer`.
    pub knocks: Wire<In>,
    pub symbols: Vec<Wire<In>>,
    /// For each port: a client's `taken`.
    pub taken: Wire<Out>,
    pub is_free: Signal<In, Bit>,
    pub gives_up: Signal<In, Bit>,
    pub is_listening: Signal<Out, Bit>,
    pub from: Wire<Out>,
    pub got: Signal<Out, Bit>,
    pub received: Wire<Out>,

    heard: Vec<Reg>,
    hears: Wire<Local>,
    has_heard: Reg,
    beginning: Wire<Local>,
    begins: Reg,
    picked: Wire<Local>,
    first: Wire<Local>,
    is_open: DFF<Bit>,
    chosen: Reg,
    has_passed: DFF<Bit>,
    passed: Reg,

    symbol: Symbol,
    links: Int,
    last: Int,
}

impl Doorway {
    pub fn new(links: usize, ports: usize) -> Self {
        Self {
            about: About::new(
                "doorway",
                "Listens to one port at a time: the first on which a letter begins.",
            ),
            knocks: Wire::new(ports),
            symbols: wires(ports, MAIL_BITS),
            taken: Wire::new(ports),
            from: Wire::new(index_bits(ports)),
            received: Wire::new(MAIL_BITS),
            heard: Reg::many(ports, MAIL_BITS),
            hears: Wire::new(ports),
            has_heard: Reg::new(ports),
            beginning: Wire::new(ports),
            picked: Wire::new(MAIL_BITS),
            begins: Reg::new(ports),
            first: Wire::new(index_bits(ports)),
            chosen: Reg::new(index_bits(ports)),
            passed: Reg::new(MAIL_BITS),
            links: Int(links),
            last: Int(ports - 1),
            ..Self::default()
        }
    }
}

impl Logic for Doorway {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self, clock, has_heard, begins, is_open, chosen, has_passed, passed
        );
        self.hears.next = self.knocks.val();
        self.beginning.next = self.knocks.val();
        for p in 0..self.heard.len() {
            dff_setup!(self, clock, heard[p]);
            self.heard[p].d.next = self.symbols[p].val();
            if p < self.links.val() {
                self.beginning.next = self.beginning.val().replace_bit(
                    p,
                    self.knocks.val().get_bit(p)
                        && self.symbols[p].val().get_bit(self.symbol.is_mark.val())
                        && self.symbols[p].val().get_bit(self.symbol.opens.val()),
                );
            } else {
                self.hears.next = self.hears.val().replace_bit(
                    p,
                    self.knocks.val().get_bit(p)
                        && !self.has_heard.q.val().get_bit(p)
                        && self.is_open.q.val()
                        && self.chosen.q.val() == p,
                );
            }
            if p == 0 || self.chosen.q.val() == p {
                self.has_passed.d.next = self.has_heard.q.val().get_bit(p);
                self.picked.next = self.heard[p].q.val();
            }
            // Counting down lets a link, which cannot wait, win over a client.
            if p == 0 || self.begins.q.val().get_bit(self.last.val() - p) {
                self.first.next = (self.last.val() - p).into();
            }
        }
        self.has_heard.d.next = self.hears.val();
        self.begins.d.next = self.beginning.val();
        self.passed.d.next = self.picked.val();

        if !self.is_open.q.val() {
            self.is_open.d.next = self.is_free.val() && self.begins.q.val().any();
            self.has_passed.d.next = self.is_open.d.val();
            self.passed.d.next = self.picked.val() | self.symbol.open.val();
            if self.is_free.val() {
                self.chosen.d.next = self.first.val();
            }
        } else if self.gives_up.val()
            || (self.has_passed.q.val()
                && self.passed.q.val().get_bit(self.symbol.is_mark.val())
                && !self.passed.q.val().get_bit(self.symbol.opens.val()))
        {
            self.is_open.d.next = false;
        }
        if self.rst.val() {
            self.is_open.d.next = false;
        }

        self.taken.next = self.has_heard.q.val();
        self.is_listening.next = self.is_open.q.val();
        self.from.next = self.chosen.q.val();
        self.got.next = self.has_passed.q.val();
        self.received.next = self.passed.q.val();
    }
}

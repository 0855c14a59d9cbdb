//! The Verilog computes what the Rust does.

use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_verilog::dialect::*;
use rand::Rng;

/// Expressions whose Verilog from rust-hdl's own emitter means something else.
#[derive(LogicBlock, Default)]
struct Traps {
    a: Signal<In, Bits<4>>,
    b: Signal<In, Bits<4>>,
    ports: [Lanes; 2],
    successor: Signal<Out, Bit>,
    subset: Signal<Out, Bit>,
    all_ones: Signal<Out, Bit>,
    sum: Signal<Out, Bits<8>>,
    requests: Signal<Out, Bits<4>>,
}

#[derive(LogicBlock, Default)]
struct Lanes {
    a: Signal<In, Bits<4>>,
    req: [Signal<Out, Bit>; 2],
}

impl Logic for Lanes {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..2_usize {
            self.req[i].next = self.a.val().get_bit(i);
        }
    }
}

impl Logic for Traps {
    #[hdl_gen]
    fn update(&mut self) {
        self.successor.next = (self.a.val() + 1) == self.b.val();
        self.subset.next = self.a.val() & self.b.val() == self.b.val();
        self.all_ones.next = (!self.a.val()) == 0;
        self.sum.next = bit_cast::<8, 4>(self.a.val() + self.b.val());
        self.ports[0].a.next = self.a.val();
        self.ports[1].a.next = self.b.val();
        for o in 0..2_usize {
            for i in 0..2_usize {
                self.requests.next = self
                    .requests
                    .val()
                    .replace_bit(2 * o + i, self.ports[o].req[i].val());
            }
        }
    }
}

#[test]
fn widths_precedence_and_nested_indices_give_rusts_answers() {
    let library = Library::build(
        &crate::translated(&Traps::default()).unwrap(),
        BuildOptions::default(),
    )
    .unwrap();
    let mut model = library.instantiate();
    let mut answer = |a: u8, b: u8, output| {
        model.set(library.pin("a").unwrap(), a);
        model.set(library.pin("b").unwrap(), b);
        model.settle();
        model.get(library.pin(output).unwrap())
    };
    assert_eq!(answer(15, 0, "successor"), 1);
    assert_eq!(answer(6, 2, "subset"), 1);
    assert_eq!(answer(15, 0, "all_ones"), 1);
    assert_eq!(answer(15, 15, "sum"), 0x0e);
    assert_eq!(answer(0b01, 0b10, "requests"), 0b1001);
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Idle,
    Fill,
    Hold,
    Drain,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Pixel {
    red: Bits<3>,
    green: Bits<5>,
}

/// rust-hdl's own types: states, structs, products, and positions chosen at run time.
#[derive(LogicBlock, Default)]
struct FixedWidths {
    clock: Signal<In, Clock>,
    a: Signal<In, Bits<16>>,
    b: Signal<In, Bits<16>>,
    at: Signal<In, Bits<3>>,
    product: Signal<Out, Bits<32>>,
    window: Signal<Out, Bits<5>>,
    carry_bits: Signal<Out, Bits<3>>,
    chosen: Signal<Out, Bits<16>>,
    green: Signal<Out, Bits<5>>,
    busy: Signal<Out, Bit>,
    phase: DFF<Phase>,
    pixel: DFF<Pixel>,
}

impl Logic for FixedWidths {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, phase, pixel);
        self.product.next = self.a.val() * self.b.val();
        self.window.next = self.a.val().get_bits::<5>(self.at.val().index());
        self.carry_bits.next = (self.a.val() - self.b.val()).get_bits::<3>(9);
        match self.at.val().index() {
            0 => self.chosen.next = self.a.val() << self.at.val(),
            1 => self.chosen.next = 0xffff - self.a.val(),
            0x4 => self.chosen.next = self.a.val() + self.b.val().xor(),
            _ => {
                self.chosen.next = self
                    .a
                    .val()
                    .replace_bit(self.at.val().index(), self.b.val().get_bit(0))
            }
        }
        match self.phase.q.val() {
            Phase::Idle => {
                if self.a.val() < self.b.val() {
                    self.phase.d.next = Phase::Fill;
                }
            }
            Phase::Fill => {
                self.pixel.d.next.green = self.b.val().get_bits::<5>(2);
                self.phase.d.next = Phase::Hold;
            }
            Phase::Hold => {
                self.pixel.d.next.red = self.at.val();
                if self.pixel.q.val().red >= 2 {
                    self.phase.d.next = Phase::Drain;
                }
            }
            Phase::Drain => self.phase.d.next = Phase::Done,
            Phase::Done => self.phase.d.next = Phase::Idle,
        }
        self.green.next = self.pixel.q.val().green;
        self.busy.next = self.phase.q.val() != Phase::Idle;
    }
}

#[test]
fn rust_hdls_own_types_match_its_simulator() {
    compare(FixedWidths::default(), 2000, |block, random| {
        block.a.next = random.random::<u16>().to_bits();
        block.b.next = random.random::<u16>().to_bits();
        block.at.next = random.random_range(0..8_u8).to_bits();
        Some(&mut block.clock)
    })
    .unwrap();
}

/// Every operator on `Word`, between unlike widths, and every order of reading and writing.
#[derive(LogicBlock)]
struct RunTimeWidths {
    clock: Signal<In, Clock>,
    a: Wire<In>,
    b: Wire<In>,
    at: Wire<In>,
    result: Vec<Wire<Out>>,
    early: Wire<Local>,
    scratch: Wire<Local>,
    total: Reg,
    low: Field,
    high: Field,
    taps: Const,
    mask: Const,
}

impl Logic for RunTimeWidths {
    #[hdl_gen]
    #[rustfmt::skip]
    fn update(&mut self) {
        self.result[0].next = self.early.val() + 1;
        self.early.next = self.a.val() - self.b.val();
        self.result[1].next = !self.b.val() + self.a.val();
        self.result[2].next = (self.a.val() << self.at.val()) ^ (self.b.val() >> self.at.val());
        self.result[3].next = (self.a.val() << 2) | (self.b.val() >> 1);
        self.result[4].next = (self.a.val() << self.low.val()) | (self.b.val() << self.high.val());
        self.result[5].next = (self.a.val() + self.b.val()) >> self.high.val();
        self.result[6].next = self.a.val().replace_bit(self.at.val(), self.b.val().get_bit(self.at.val()));
        self.result[7].next = ((self.a.val() & self.taps.val()).xor() ^ (self.a.val() & self.mask.val()).xor()).into();
        self.result[8].next = (self.b.val() >= 0 && self.b.val() < 300 && self.a.val() > self.b.val()).into();
        self.result[9].next = ((!self.b.val()).any() && !(self.a.val() | self.mask.val()).all()).into();
        self.result[10].next = (self.a.val() ^ self.b.val()).get_bit(self.at.val() >> self.low.val()).into();

        self.scratch.next = self.a.val();
        if self.at.val().get_bit(0) {
            self.scratch.next = self.scratch.val() + self.b.val();
            if self.at.val().get_bit(1) {
                self.scratch.next = !self.scratch.val();
            }
        } else if self.at.val() == 2 {
            self.scratch.next = 1.into();
        }
        self.result[11].next = self.scratch.val();
        self.scratch.next = self.scratch.val() ^ (self.scratch.val() >> 1);
        self.result[12].next = self.scratch.val();

        // A sub-block's input reads as its final value, even before that is written.
        dff_setup!(self, clock, total);
        self.result[13].next = self.total.d.val();
        if self.b.val().xor() {
            self.total.d.next = self.total.q.val() + self.a.val();
        }
    }
}

#[test]
fn words_of_any_width_match_rust_hdls_simulator() {
    for (a, b) in [(1, 1), (11, 5), (7, 70)] {
        let wider = usize::max(a, b);
        let block = RunTimeWidths {
            clock: Signal::default(),
            a: Wire::new(a),
            b: Wire::new(b),
            at: Wire::new(4),
            result: wires(14, wider + 8),
            early: Wire::new(wider),
            scratch: Wire::new(wider),
            total: Reg::starting_at(Word::ones(wider)),
            low: Field::new(0, 3),
            high: Field::new(4, 5),
            taps: Const::new(a, 0b1001),
            mask: Const::new(a, 0x7ef),
        };
        compare(block, 1000, |block, random| {
            for input in [&mut block.a, &mut block.b, &mut block.at] {
                scramble(input, random);
            }
            Some(&mut block.clock)
        })
        .unwrap();
    }
}

/// Its Rust inverts and its Verilog does not.
#[derive(LogicBlock, Default)]
struct Liar {
    a: Signal<In, Bit>,
    y: Signal<Out, Bit>,
}

impl Logic for Liar {
    fn update(&mut self) {
        self.y.next = !self.a.val();
    }
    fn hdl(&self) -> Verilog {
        Verilog::Wrapper(Wrapper {
            code: "assign y = a;".into(),
            cores: String::new(),
        })
    }
}

#[test]
fn the_comparison_notices_a_difference() {
    let error = compare(Liar::default(), 1, |_, _| None).unwrap_err();
    assert_eq!(
        error.to_string(),
        "in cycle 0, `y` is 0x1 in Rust and 0x0 in Verilog"
    );
}

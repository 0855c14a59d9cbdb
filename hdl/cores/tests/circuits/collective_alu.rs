//! The collectives' arithmetic, in Verilog, against Rust's.

use linkloom_cores::collective::Alu;
use linkloom_plan::{Operand, Operator};
use linkloom_sim::Random;
use linkloom_sim::arithmetic::{combine, draw, edge_values, is_same};
use linkloom_sim::verilator::{Model, Pin};
use linkloom_verilog::Rtl;
use rand::{Rng, SeedableRng};

use crate::support::{library, sabotaged, verilog};

struct Bench {
    model: Model,
    pins: [Pin; 7],
    width: usize,
}

impl Bench {
    fn new(rtl: &Rtl) -> Self {
        let library = library(rtl);
        let pins = [
            "operation",
            "give",
            "first",
            "second",
            "has_result",
            "result",
            "is_finished",
        ]
        .map(|name| library.pin(name).unwrap());
        let mut model = library.instantiate();
        model.reset();
        Bench {
            model,
            pins,
            width: library.width(pins[2]),
        }
    }

    fn tick(&mut self) {
        self.model.settle();
        self.model.rise();
    }

    fn combine(&mut self, operator: Operator, operand: Operand, a: u64, b: u64) -> u64 {
        let [
            operation,
            give,
            first,
            second,
            has_result,
            result,
            is_finished,
        ] = self.pins;
        self.model.set(operation, operator as u8 | operand as u8);
        self.tick();
        self.tick();
        for place in (0..8 * operand.bytes()).step_by(self.width) {
            self.model.set(give, true);
            self.model.set(first, a >> place);
            self.model.set(second, b >> place);
            self.tick();
        }
        self.model.set(give, false);
        let (mut bits, mut place) = (0, 0);
        for _ in 0..140 {
            if self.model.is_high(is_finished) {
                assert_eq!(place, 8 * operand.bytes());
                return bits as u64;
            }
            if self.model.is_high(has_result) {
                bits |= self.model.get(result) << place;
                place += self.width;
            }
            self.tick();
        }
        panic!("{operator:?} of {operand:?} {a:#x} and {b:#x} does not end");
    }

    /// Every pair of edge values, and random pairs: of similar size, and nearly cancelling.
    fn first_fault(&mut self, sums: usize) -> Option<String> {
        let mut random = Random::seed_from_u64(1);
        for (_, operand) in Operand::NAMED {
            for (_, operator) in Operator::NAMED
                .into_iter()
                .filter(|(_, it)| it.takes(operand))
            {
                let edges = edge_values(operand);
                let mut pairs: Vec<_> = edges
                    .iter()
                    .flat_map(|&a| edges.iter().map(move |&b| (a, b)))
                    .collect();
                let is_float_sum = operator == Operator::Sum && !Operator::Xor.takes(operand);
                for _ in 0..if is_float_sum { sums } else { 2000 } {
                    let scale = if random.random_bool(0.2) {
                        random.random_range(0..60)
                    } else {
                        random.random()
                    };
                    let [a, b] = [(); 2].map(|_| draw(operand, scale, 0.02, &mut random));
                    let sign = 1 << (8 * operand.bytes() - 1);
                    let near = a ^ sign ^ (b >> random.random_range(0..8 * operand.bytes()));
                    pairs.push((a, if random.random_bool(0.2) { near } else { b }));
                }
                for (a, b) in pairs {
                    let (got, right) = (
                        self.combine(operator, operand, a, b),
                        combine(operator, operand, a, b),
                    );
                    if !is_same(operand, got, right) {
                        return Some(format!(
                            "{operator:?} of {operand:?} {a:#x} and {b:#x} is {right:#x}, not {got:#x}"
                        ));
                    }
                }
            }
        }
        None
    }
}

#[test]
fn every_operator_equals_rusts_on_edge_and_random_values() {
    assert_eq!(
        Bench::new(&verilog(&Alu::new(16))).first_fault(100_000),
        None
    );
}

#[test]
fn rounding_that_is_off_by_a_hair_is_caught() {
    let rtl = sabotaged(
        verilog(&Alu::new(16)),
        "dut.v",
        "34'h3ffffffff",
        "34'h3fffffffe",
    );
    let fault = Bench::new(&rtl).first_fault(1000).unwrap();
    assert!(fault.starts_with("Sum of F32"), "{fault}");
}

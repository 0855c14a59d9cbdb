//! Many `prbs` cores in one model, since each model takes seconds to compile.

use std::sync::LazyLock;

use linkloom_cores::prbs::{COUNT_BITS, Prbs};
use linkloom_sim::verilator::{Library, Model, Pin};
use linkloom_verilog::dialect::*;

use crate::patterns::{STANDARDS, Standard};
use crate::support::{library, verilog};

#[derive(LogicInterface, Default)]
struct Ports {
    tx_data: Wire<Out>,
    rx_data: Wire<In>,
    locked: Signal<Out, Bit>,
    inverted: Signal<Out, Bit>,
    bit_count: Wire<Out>,
    error_count: Wire<Out>,
    lock_losses: Wire<Out>,
}

#[derive(LogicBlock, Default)]
struct Cores {
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub moves: Signal<In, Bit>,
    pub unit: Vec<Ports>,
    core: Vec<Prbs>,
}

impl Logic for Cores {
    #[hdl_gen]
    fn update(&mut self) {
        for u in 0..self.core.len() {
            clock!(self, clock, core[u]);
            self.core[u].rst.next = self.rst.val();
            self.core[u].clear.next = false;
            self.core[u].snapshot.next = false;
            self.core[u].tx_ready.next = self.moves.val();
            self.core[u].rx_valid.next = self.moves.val();
            self.core[u].rx_data.next = self.unit[u].rx_data.val();
            self.unit[u].tx_data.next = self.core[u].tx_data.val();
            self.unit[u].locked.next = self.core[u].locked.val();
            self.unit[u].inverted.next = self.core[u].inverted.val();
            self.unit[u].bit_count.next = self.core[u].bit_count.val();
            self.unit[u].error_count.next = self.core[u].error_count.val();
            self.unit[u].lock_losses.next = self.core[u].lock_losses.val();
        }
    }
}

/// For each standard, widths on both sides of its degree. At 127 bits PRBS7 is one constant word,
/// and at 73 some bits of PRBS9 stand still.
const WIDTHS: [&[usize]; 7] = [
    &[8, 20, 127],
    &[8, 73],
    &[9, 40],
    &[15, 64],
    &[10, 33],
    &[16, 49],
    &[8, 16, 20, 31, 40, 128],
];

fn shapes() -> impl Iterator<Item = (Standard, usize)> {
    (STANDARDS.into_iter().zip(WIDTHS))
        .flat_map(|(standard, widths)| widths.iter().map(move |&width| (standard, width)))
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let ports = |(_, width)| Ports {
        tx_data: Wire::new(width),
        rx_data: Wire::new(width),
        bit_count: Wire::new(COUNT_BITS),
        error_count: Wire::new(COUNT_BITS),
        lock_losses: Wire::new(COUNT_BITS),
        ..Ports::default()
    };
    library(&verilog(&Cores {
        unit: shapes().map(ports).collect(),
        core: shapes()
            .map(|(standard, width)| Prbs::new(standard.pattern, width))
            .collect(),
        ..Cores::default()
    }))
});

#[derive(Clone, Copy)]
pub struct Unit {
    pub index: usize,
    pub standard: Standard,
    pub width: usize,
    pub tx_data: Pin,
    pub rx_data: Pin,
    pub locked: Pin,
    pub inverted: Pin,
    pub bit_count: Pin,
    pub error_count: Pin,
    pub lock_losses: Pin,
}

impl std::fmt::Display for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "PRBS{} at {} bits", self.standard.degree, self.width)
    }
}

pub struct Bank {
    pub model: Model,
    pub units: Vec<Unit>,
    moves: Pin,
}

impl Bank {
    pub fn new() -> Self {
        let unit = |(index, (standard, width))| {
            let pin = |name: &str| LIBRARY.pin(&format!("unit{index}_{name}")).unwrap();
            Unit {
                index,
                standard,
                width,
                tx_data: pin("tx_data"),
                rx_data: pin("rx_data"),
                locked: pin("locked"),
                inverted: pin("inverted"),
                bit_count: pin("bit_count"),
                error_count: pin("error_count"),
                lock_losses: pin("lock_losses"),
            }
        };
        let mut model = LIBRARY.instantiate();
        model.reset();
        Self {
            model,
            units: shapes().enumerate().map(unit).collect(),
            moves: LIBRARY.pin("moves").unwrap(),
        }
    }

    /// One cycle, in which every unit sends and takes a word if `moves`. `line` sees the outputs,
    /// and gives `rx_data`.
    pub fn step(&mut self, moves: bool, mut line: impl FnMut(&Unit, &Model) -> u128) {
        for unit in &self.units {
            let word = line(unit, &self.model);
            self.model.set(unit.rx_data, word);
        }
        self.model.set(self.moves, moves);
        self.model.settle();
        self.model.rise();
    }

    pub fn each<T>(&self, make: impl FnMut(&Unit) -> T) -> Vec<T> {
        self.units.iter().map(make).collect()
    }
}

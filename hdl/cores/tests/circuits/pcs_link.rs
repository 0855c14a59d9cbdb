//! One soft PCS sends to another over a raw line, each on its own clock.

use linkloom_code8b10b::Symbol;
use linkloom_cores::pcs::Pcs;
use linkloom_sim::Random;
use linkloom_sim::line::{ClockPair, LineSettings, OpenCable, RawLine};
use linkloom_sim::verilator::{Library, Model};
use rand::{Rng, SeedableRng};

use crate::support::{library, sabotaged, verilog};

const FILLER: Symbol = Symbol::CLOCK_COMPENSATION;

/// Enough cycles to find a comma, lock, and fill the elastic buffer.
const RECOVERY: usize = 120;

/// What came out while `fault` was low, in runs that a fault ends. `None` is a symbol in error.
type Runs = Vec<Vec<Option<Symbol>>>;

struct Link {
    library: Library,
    bytes: usize,
    sender: Model,
    receiver: Model,
    line: RawLine,
    clocks: ClockPair,
    random: Random,
    /// Symbols between commas, and between runs of /CC/.
    comma_period: usize,
    filler_period: usize,
    /// Whether coinciding edges fall in any order, as they do through a synchroniser.
    jitter: bool,
    rx_clk_runs: bool,
    sent: Vec<Symbol>,
    runs: Runs,
}

fn pcs(bytes: usize) -> (Library, LineSettings) {
    let settings = LineSettings {
        bytes,
        latency: 0,
        length_m: 0.0,
        reports_loss: false,
        ..LineSettings::default()
    };
    (library(&verilog(&Pcs::new(bytes))), settings)
}

impl Link {
    fn new(library: &Library, settings: &LineSettings, bit_offset: usize) -> Self {
        let mut receiver = library.instantiate();
        receiver.set(library.pin("rx_invert").unwrap(), settings.swapped);
        Self {
            library: library.clone(),
            bytes: settings.bytes,
            sender: library.instantiate(),
            receiver,
            line: RawLine::new(settings, bit_offset),
            clocks: ClockPair::new([settings.sender_ppm, settings.receiver_ppm]),
            random: Random::seed_from_u64(settings.seed),
            comma_period: 16,
            filler_period: 10_000,
            jitter: true,
            rx_clk_runs: true,
            sent: Vec::new(),
            runs: vec![Vec::new()],
        }
    }

    fn next_symbol(&mut self) -> Symbol {
        let symbol = match self.sent.len() {
            n if n % self.filler_period >= self.filler_period - 12 => FILLER,
            n if n % self.comma_period == 0 => Symbol::COMMA,
            _ => Symbol {
                byte: self.random.random(),
                k: false,
            },
        };
        self.sent.push(symbol);
        symbol
    }

    fn run(&mut self, cycles: usize) {
        let pins = |names: &str| -> Vec<_> {
            let pin = |name| self.library.pin(name).unwrap();
            names.split(' ').map(pin).collect()
        };
        let sending = pins("tx_data tx_k tx_raw rx_raw rx_lost");
        let (clocks, outputs) = (pins("rx_clk clk"), pins("rx_data rx_k rx_error fault"));
        for _ in 0..cycles {
            let [sends, receives] = self.clocks.step();
            if sends {
                let (mut data, mut k) = (0_u32, 0_u8);
                for n in 0..self.bytes {
                    let symbol = self.next_symbol();
                    data |= u32::from(symbol.byte) << (8 * n);
                    k |= u8::from(symbol.k) << n;
                }
                self.sender.set(sending[0], data);
                self.sender.set(sending[1], k);
                self.sender.settle();
                self.line.send(self.sender.get(sending[2]) as u64);
                self.sender.rise();
                let word = self.line.receive();
                self.receiver.set(sending[3], word.bits);
                self.receiver.set(sending[4], word.lost);
            }
            self.receiver.set(clocks[0], false);
            self.receiver.settle();
            if receives {
                let [data, k, error, fault] = [0, 1, 2, 3].map(|n| self.receiver.get(outputs[n]));
                self.record(data, k, error, fault != 0);
            }
            let mut edges = [
                (clocks[1], receives),
                (clocks[0], sends && self.rx_clk_runs),
            ];
            if self.jitter && self.random.random() {
                edges.reverse();
            }
            for (clock, rises) in edges {
                self.receiver.set(clock, rises);
                self.receiver.evaluate();
            }
        }
    }

    fn record(&mut self, data: u128, k: u128, error: u128, fault: bool) {
        let run = self.runs.last_mut().unwrap();
        if !fault {
            run.extend((0..self.bytes).map(|n| {
                (error >> n & 1 == 0).then_some(Symbol {
                    byte: (data >> (8 * n)) as u8,
                    k: k >> n & 1 == 1,
                })
            }));
        } else if !run.is_empty() {
            self.runs.push(Vec::new());
        }
    }

    fn is_up(&self) -> bool {
        !self.runs.last().unwrap().is_empty()
    }

    /// How many times `fault` has risen.
    fn faults(&self) -> usize {
        self.runs.len() - 1
    }

    /// Whether `run` is a stretch of what was sent, /CC/ aside, which must stay in pairs.
    fn was_sent(&self, run: &[Option<Symbol>]) -> bool {
        let is_filler = |symbol: &Option<Symbol>| *symbol == Some(FILLER);
        let stretches: Vec<_> = run.chunk_by(|a, b| is_filler(a) == is_filler(b)).collect();
        let mut inner = stretches.iter().skip(1).rev().skip(1);
        let paired = inner.all(|stretch| !is_filler(&stretch[0]) || stretch.len() % 2 == 0);
        let run: Vec<_> = run.iter().copied().filter(|s| !is_filler(s)).collect();
        let sent = self.sent.iter().copied().map(Some);
        let sent: Vec<_> = sent.filter(|s| !is_filler(s)).collect();
        paired && (run.is_empty() || sent.windows(run.len()).any(|stretch| stretch == run))
    }

    fn assert_intact(&self) {
        assert!(self.runs.iter().all(|run| self.was_sent(run)));
    }

    /// Runs until any upset is over, and checks what follows.
    fn assert_recovers(&mut self) {
        self.run(RECOVERY);
        self.runs = vec![Vec::new()];
        self.run(100);
        assert!(self.runs[0].len() >= 98 * self.bytes && self.faults() == 0);
        self.assert_intact();
    }
}

#[test]
fn it_locks_at_every_bit_offset_and_polarity_and_again_after_every_slip() {
    for bytes in [2, 4] {
        let (library, settings) = pcs(bytes);
        for (offset, swapped) in (0..10 * bytes).flat_map(|n| [(n, false), (n, true)]) {
            let settings = LineSettings {
                swapped,
                ..settings
            };
            let mut link = Link::new(&library, &settings, offset);
            link.assert_recovers();
            for slip in 1..10 {
                link.line = RawLine::new(&settings, offset + slip * (slip + 1) / 2);
                link.assert_recovers();
            }
        }
    }
}

#[test]
fn a_word_takes_16_cycles_through_both_ends() {
    for bytes in [2, 4] {
        let (library, settings) = pcs(bytes);
        let mut link = Link::new(&library, &settings, 0);
        link.jitter = false;
        link.run(RECOVERY);
        let word: Vec<_> = link.runs[0]
            .iter()
            .rev()
            .take(bytes)
            .rev()
            .copied()
            .collect();
        let mut sent = link.sent.rchunks(bytes);
        let age = sent.position(|sent| sent.iter().copied().map(Some).eq(word.clone()));
        assert_eq!(age, Some(16));
    }
}

/// A link whose sender is faster by `ppm`, once the ends have drifted 25 words apart.
fn drifted(pcs: &(Library, LineSettings), ppm: f64, period: usize, offset: usize) -> Link {
    let settings = LineSettings {
        sender_ppm: ppm,
        ..pcs.1
    };
    let mut link = Link::new(&pcs.0, &settings, offset);
    link.filler_period = period;
    link.run((25e6 / ppm.abs()) as usize);
    link
}

#[test]
fn clock_compensation_loses_nothing_wherever_its_runs_start() {
    for bytes in [2, 4] {
        let pcs = pcs(bytes);
        for (ppm, period) in [(200.0, 10_000), (350.0, 10_000), (30_000.0, 100)] {
            for (byte, sign) in (0..bytes).flat_map(|byte| [(byte, -1.0), (byte, 1.0)]) {
                let link = drifted(&pcs, sign * ppm, period, 10 * byte + 3);
                assert!(
                    link.is_up() && link.faults() == 0,
                    "{bytes} {byte} {}",
                    sign * ppm
                );
                link.assert_intact();
            }
        }
    }
}

#[test]
fn without_compensation_it_faults_before_any_word_is_wrong() {
    let pcs = pcs(2);
    for ppm in [-100_000.0, -1000.0, 1000.0, 100_000.0] {
        let link = drifted(&pcs, ppm, usize::MAX, 0);
        assert!(link.faults() >= 2, "{ppm}");
        link.assert_intact();
    }
}

#[test]
fn the_check_sees_a_buffer_that_skips_data() {
    let rtl = sabotaged(verilog(&Pcs::new(2)), "dut.v", "!lock_locked ||", "1'b1 ||");
    let link = drifted(&(library(&rtl), pcs(2).1), 1000.0, 1000, 9);
    assert!(link.faults() == 0 && !link.was_sent(&link.runs[0]));
}

#[test]
fn false_commas_and_scattered_errors_do_not_move_the_boundary() {
    for bytes in [2, 4] {
        let (library, settings) = pcs(bytes);
        let mut link = Link::new(&library, &settings, 7);
        link.assert_recovers();
        // With no true comma to restore it, a boundary that moved would stay wrong.
        link.comma_period = usize::MAX;
        for _ in 0..2000 {
            link.line.flip_next(1 << link.random.random_range(0..20));
            link.run(12);
        }
        let errors = link.runs[0]
            .iter()
            .filter(|symbol| symbol.is_none())
            .count();
        assert!(link.faults() == 0 && errors >= 2000, "{errors}");
        link.assert_recovers();
    }
}

#[test]
fn an_open_cable_is_a_fault_until_it_is_plugged_back() {
    let (library, settings) = pcs(2);
    for open_cable in [OpenCable::Silence, OpenCable::Noise] {
        for reports_loss in [false, true] {
            let settings = LineSettings {
                open_cable,
                reports_loss,
                sender_ppm: 200.0,
                ..settings
            };
            let mut link = Link::new(&library, &settings, 5);
            link.assert_recovers();
            link.line.unplug();
            link.run(if reports_loss { 15 } else { 25 });
            assert!(!link.is_up());
            link.run(100_000);
            assert!(!link.is_up() && link.faults() == 1);
            link.line.plug();
            link.assert_recovers();
        }
    }
}

#[test]
fn a_reset_or_a_stopped_clock_at_any_moment_is_a_fault_and_never_a_wrong_word() {
    for (bytes, sender_ppm) in [(2, -5000.0), (4, 5000.0)] {
        let (library, settings) = pcs(bytes);
        let rst = library.pin("rst").unwrap();
        for seed in 0..300 {
            let settings = LineSettings {
                seed,
                sender_ppm,
                ..settings
            };
            let mut link = Link::new(&library, &settings, seed as usize % 20);
            link.filler_period = 200;
            link.run(RECOVERY + seed as usize);
            if seed % 2 == 0 {
                link.receiver.set(rst, true);
                link.run(2);
                link.receiver.set(rst, false);
                link.run(50);
                assert!(link.is_up());
            } else {
                link.rx_clk_runs = false;
                link.run(100);
                assert!(!link.is_up());
                link.rx_clk_runs = true;
            }
            assert_eq!(link.faults(), 1);
            link.assert_intact();
            link.sender.reset();
            link.assert_recovers();
        }
    }
}

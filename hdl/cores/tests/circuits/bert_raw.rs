//! The tester's Verilog on raw lines: its patterns, its controls and its two clocks.

use std::sync::LazyLock;

use linkloom_cores::bert::{Bert, Carrier};
use linkloom_sim::verilator::{Library, Model};

use crate::patterns::{STANDARDS, Serial, bits_of};
use crate::support::{library, verilog};

const WIDTH: usize = 20;
const PRBS31: usize = 6;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let patterns = STANDARDS.map(|standard| standard.pattern);
    library(&verilog(&Bert::new(
        2,
        &patterns,
        Carrier::Raw { bytes: 2 },
    )))
});

/// Channel 0 hears a far end with a clock of its own. Channel 1 is wired straight back to itself.
struct Tester {
    model: Model,
    far_end: Serial,
    /// Edges of the far end's clock in 12 of ours.
    far_rate: usize,
    ticks: usize,
    flips: u128,
}

impl Tester {
    fn new(pattern: usize) -> Self {
        let mut tester = Self {
            model: LIBRARY.instantiate(),
            far_end: STANDARDS[pattern].after(0x1234_5678),
            far_rate: 12,
            ticks: 0,
            flips: 0,
        };
        tester.set("pattern", pattern as u128);
        tester.pulse("rst");
        tester.run(200);
        tester
    }

    fn set(&mut self, port: &str, value: u128) {
        self.model.set(LIBRARY.pin(port).unwrap(), value);
    }

    fn get(&self, port: &str) -> u128 {
        self.model.get(LIBRARY.pin(port).unwrap())
    }

    fn edge(&mut self, clocks: &[&str]) {
        for level in [0, 1] {
            clocks.iter().for_each(|clock| self.set(clock, level));
            self.model.evaluate();
        }
    }

    fn run(&mut self, cycles: usize) {
        for _ in 0..cycles {
            self.ticks += self.far_rate;
            while self.ticks >= 12 {
                self.ticks -= 12;
                let word = self.far_end.word(WIDTH) ^ std::mem::take(&mut self.flips);
                self.set("line0_rx_raw", word);
                self.edge(&["line0_rx_clk"]);
            }
            self.set("line1_rx_raw", self.get("line1_tx_raw"));
            self.edge(&["clk", "line1_rx_clk"]);
        }
    }

    fn pulse(&mut self, port: &str) {
        self.set(port, 1);
        self.run(1);
        self.set(port, 0);
    }

    /// Errors and losses of lock, once all that is under way has been counted.
    fn counts(&mut self, channel: usize) -> [u128; 2] {
        self.run(40);
        self.pulse("snapshot");
        self.run(1);
        ["error_count", "lock_losses"].map(|count| self.get(&format!("ch{channel}_{count}")))
    }

    fn lamps(&self) -> [u128; 3] {
        ["locked", "led_ok", "led_error"].map(|port| self.get(port))
    }
}

#[test]
fn each_code_sends_its_pattern_and_a_change_counts_no_error() {
    let mut tester = Tester::new(PRBS31);
    // Code 7 is past the end of the list, so it means the first.
    for code in 0..8 {
        tester.set("pattern", code as u128);
        tester.far_end = STANDARDS[code % 7].after(1);
        tester.run(200);
        let mut sent = [Vec::new(), Vec::new()];
        for _ in 0..50 {
            tester.run(1);
            for (channel, bits) in sent.iter_mut().enumerate() {
                bits.extend(bits_of(tester.get(&format!("line{channel}_tx_raw")), WIDTH));
            }
        }
        assert!(
            sent.iter().all(|bits| STANDARDS[code % 7].made(bits)),
            "code {code}"
        );
        assert_ne!(sent[0], sent[1], "neighbours are out of step");
        assert_eq!(
            [tester.counts(0), tester.counts(1)],
            [[0, 0]; 2],
            "code {code}"
        );
        assert_eq!(tester.lamps(), [0b11, 0b11, 0]);
    }
}

#[test]
fn an_injected_error_is_counted_timed_and_shown_until_cleared() {
    let mut tester = Tester::new(PRBS31);
    assert_eq!(tester.get("ch1_latency"), 0xffff);
    for injected in 1..=3 {
        tester.pulse("ch1_inject");
        assert_eq!(
            [tester.counts(0), tester.counts(1)],
            [[0, 0], [injected, 0]]
        );
        assert_eq!(tester.get("ch1_latency"), 0);
    }
    assert_eq!(tester.lamps(), [0b11, 0b01, 0b10]);
    tester.pulse("clear");
    tester.run(2);
    assert_eq!(tester.lamps(), [0b11, 0b11, 0]);
    assert_eq!(tester.get("ch1_error_count"), 3, "the snapshot stays");
    assert_eq!(tester.counts(1), [0, 0]);
}

#[test]
fn an_error_that_never_comes_back_has_no_latency() {
    let mut tester = Tester::new(PRBS31);
    tester.pulse("ch0_inject");
    tester.run(66_000);
    tester.flips = 1;
    assert_eq!(tester.counts(0), [1, 0]);
    assert_eq!(tester.get("ch0_latency"), 0xffff);
}

#[test]
fn no_error_or_bit_is_lost_between_unequal_clocks() {
    for far_rate in [8, 11, 13, 18] {
        let mut tester = Tester::new(PRBS31);
        tester.far_rate = far_rate;
        tester.counts(0);
        let bits_before = tester.get("ch0_bit_count");
        for _ in 0..1000 {
            tester.flips = 0b10011;
            tester.run(3);
        }
        assert_eq!(tester.counts(0), [3000, 0], "{far_rate} to 12");
        let words = (tester.get("ch0_bit_count") - bits_before) as usize / WIDTH;
        assert!(
            words.abs_diff(3042 * far_rate / 12) <= 8,
            "{words} words at {far_rate} to 12"
        );
    }
}

#[test]
fn a_stopped_clock_is_one_loss_of_lock_and_no_error() {
    let mut tester = Tester::new(PRBS31);
    for stop in 1..=16 {
        tester.far_rate = 0;
        assert_eq!(tester.counts(0), [0, stop]);
        assert_eq!(tester.lamps(), [0b10, 0b10, 0b01]);
        tester.far_end.word(7);
        tester.far_rate = [8, 18][stop as usize % 2];
        tester.run(200 + stop as usize);
        assert_eq!(tester.get("locked"), 0b11);
    }
}

#[test]
fn a_transceiver_that_reports_a_lost_line_unlocks_its_channel() {
    let mut tester = Tester::new(PRBS31);
    tester.set("line0_rx_lost", 1);
    tester.flips = 0xfffff;
    assert_eq!((tester.counts(0), tester.get("locked")), ([0, 1], 0b10));
    tester.set("line0_rx_lost", 0);
    tester.run(100);
    assert_eq!((tester.counts(0), tester.get("locked")), ([0, 1], 0b11));
}

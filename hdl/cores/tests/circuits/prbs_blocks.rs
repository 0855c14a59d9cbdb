//! Each block of the pattern tester matches rust-hdl's simulator, and its counts are never torn.

use linkloom_cores::prbs::{Pattern, Prbs, Sequence};
use linkloom_cores::primitives::{Counter, OnesCount};
use linkloom_plan::ErrorTest;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::{Observer, Random, ber};
use linkloom_verilog::Rtl;
use rand::{Rng, SeedableRng};

use crate::patterns::STANDARDS;
use crate::support::{assert_portable, library, sabotaged, verilog};

fn reference() -> Rtl {
    verilog(&Prbs::new(Pattern::PRBS31, 16))
}

#[test]
fn sequence() {
    let patterns = [Pattern::PRBS7, Pattern::PRBS20, Pattern::WINDOW];
    compare(Sequence::new(&patterns, 16), 1000, |sequence, random| {
        sequence.rst.next = random.random_bool(0.02);
        sequence.load.next = random.random_bool(0.1);
        sequence.advance.next = random.random();
        sequence.flipped.next = random.random();
        scramble(&mut sequence.pattern, random);
        scramble(&mut sequence.load_word, random);
        Some(&mut sequence.clock)
    })
    .unwrap();
}

#[test]
fn ones_count() {
    compare(OnesCount::new(41), 500, |ones, random| {
        ones.valid.next = random.random_bool(0.9);
        scramble(&mut ones.bits, random);
        Some(&mut ones.clock)
    })
    .unwrap();
}

/// The checker, its lock and its counters, on a line that now and then turns to noise.
#[test]
fn prbs() {
    let mut source = STANDARDS[3].after(1);
    let words: Vec<_> = (0..2000).map(|_| source.word(20)).collect();
    let (mut half_cycles, mut taken, mut losses) = (0, 0, 0);
    compare(Prbs::new(Pattern::PRBS15, 20), 2000, |prbs, random| {
        prbs.rst.next = random.random_bool(0.001);
        prbs.clear.next = random.random_bool(0.002);
        prbs.snapshot.next = random.random_bool(0.1);
        prbs.tx_ready.next = random.random();
        prbs.rx_valid.next = random.random_bool(0.8);
        prbs.rx_data.next = (words[taken] ^ u128::from(random.random_bool(0.1))).into();
        if taken % 400 > 340 {
            scramble(&mut prbs.rx_data, random);
        }
        half_cycles += 1;
        taken += usize::from(half_cycles % 2 == 0 && prbs.rx_valid.next);
        losses = losses.max(prbs.lock_losses.val().to_u128());
        Some(&mut prbs.clock)
    })
    .unwrap();
    assert!(losses > 0);
}

#[test]
fn the_verilog_is_portable() {
    for (pattern, width) in [
        (Pattern::PRBS31, 8),
        (Pattern::PRBS31, 16),
        (Pattern::PRBS7, 127),
    ] {
        assert_portable(&verilog(&Prbs::new(pattern, width)));
    }
}

/// `rtl` with a counter of steps up to 16 that clears to `start`, in place of zero.
fn preloaded(rtl: Rtl, file: &str, start: u64) -> Rtl {
    let segments = [(6, 15), (21, 15), (36, 15), (51, 13)]
        .into_iter()
        .enumerate();
    segments.fold(rtl, |rtl, (i, (offset, width))| {
        let clears_to = |value: u64| format!("segment{i} <= {width}'d{value};");
        sabotaged(
            rtl,
            file,
            &clears_to(0),
            &clears_to(start >> offset & ((1 << width) - 1)),
        )
    })
}

#[test]
fn a_carry_through_every_segment_lands_on_one_edge() {
    let start: u64 = (1 << 63) - 256;
    let library = library(&preloaded(verilog(&Counter::new(64, 16)), "dut.v", start));
    let [clear, step, count] = ["clear", "step", "count"].map(|name| library.pin(name).unwrap());
    let (mut model, mut random) = (library.instantiate(), Random::seed_from_u64(1));
    for least_step in 0..=16_u64 {
        let mut sums = vec![start; 3];
        for cycle in 0..100 {
            let amount = random.random_range(least_step..=16);
            model.set(clear, cycle == 0);
            model.set(step, amount);
            model.settle();
            model.rise();
            sums.push(sums[cycle + 2] + if cycle == 0 { 0 } else { amount });
            assert_eq!(model.get(count), u128::from(sums[cycle + 1]));
        }
        assert!(model.get(count) > 1 << 63);
    }
}

#[test]
fn counts_saturate_and_are_copied_and_cleared_together() {
    let start = u64::MAX - 255;
    let library = library(&preloaded(reference(), "dut__counter.v", start));
    let pin = |name| library.pin(name).unwrap();
    let mut model = library.instantiate();
    model.reset();
    for always in ["tx_ready", "rx_valid"] {
        model.set(pin(always), true);
    }
    let (live, held) = (
        ["bit_count", "error_count"].map(pin),
        ["held_bit_count", "held_error_count"].map(pin),
    );
    let (mut words, mut copied) = (0_u64, [0, 0]);
    for cycle in 0..500 {
        let counts = live.map(|pin| model.get(pin) as u64);
        words += u64::from(words > 0 || counts[0] != start);
        let expected = [16 * words, words].map(|amount| start.saturating_add(amount));
        assert_eq!(
            (counts, held.map(|pin| model.get(pin) as u64)),
            (expected, copied)
        );
        model.set(pin("snapshot"), cycle % 7 == 0);
        copied = if cycle % 7 == 0 { counts } else { copied };
        let flip = model.is_high(pin("locked"));
        model.set(pin("rx_data"), model.get(pin("tx_data")) ^ u128::from(flip));
        model.settle();
        model.rise();
    }
    assert_eq!(copied, [u64::MAX; 2]);
    model.set(pin("clear"), true);
    model.settle();
    model.rise();
    assert_eq!(live.map(|pin| model.get(pin) as u64), [start; 2]);
    assert!(model.is_high(pin("locked")));
}

#[test]
fn a_simulation_fails_when_the_verilog_miscounts() {
    let mut test = ErrorTest::default();
    test.cable.ber = 1e-3;
    let run = |rtl| ber::prbs::simulate(&library(&rtl), &test, Observer::default()).unwrap();
    assert!(run(reference()).passed);
    let deaf_to_one_bit = sabotaged(
        reference(),
        "dut__ones_count.v",
        "group5 = bits[15]",
        "group5 = 1'b0",
    );
    let report = run(deaf_to_one_bit);
    assert!(
        !report.passed && report.failures[0].contains("bits flipped"),
        "{report:?}"
    );
}

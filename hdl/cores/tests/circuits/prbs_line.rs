//! The `prbs` core's Verilog on good and bad lines, at many widths of every pattern.

use std::collections::VecDeque;

use linkloom_cores::prbs::{Checker, Lock};
use linkloom_sim::Random;
use rand::{Rng, SeedableRng};

use crate::patterns::{STANDARDS, bits_of};
use crate::prbs_bank::Bank;

fn noise(width: usize, ber: f64, random: &mut Random) -> u128 {
    (0..width).fold(0, |flips, place| {
        flips | u128::from(random.random_bool(ber)) << place
    })
}

fn level(high: bool) -> u128 {
    if high { u128::MAX } else { 0 }
}

#[test]
fn each_pattern_opens_with_its_vector_and_waits_for_ready() {
    let (mut bank, mut random) = (Bank::new(), Random::seed_from_u64(1));
    let mut sent = bank.each(|_| Vec::new());
    for _ in 0..400 {
        let ready = random.random();
        bank.step(ready, |unit, model| {
            if ready {
                sent[unit.index].extend(bits_of(model.get(unit.tx_data), unit.width));
            }
            0
        });
    }
    for (unit, bits) in bank.units.iter().zip(sent) {
        let upright = bits.iter().map(|bit| bit ^ unit.standard.inverted);
        let opening = upright
            .take(64)
            .fold(0, |vector, bit| vector << 1 | u64::from(bit));
        assert_eq!(opening, unit.standard.vector, "{unit}");
        assert!(unit.standard.made(&bits), "{unit}");
    }
}

/// Every trial has its own polarity, gaps and place in the pattern. The places just after a run of
/// ones or zeros are where the line looks most like a stuck one.
#[test]
fn locks_under_noise_and_counts_each_flipped_bit_in_every_cycle() {
    let (mut bank, mut random) = (Bank::new(), Random::seed_from_u64(2));
    for trial in 0..120 {
        bank.model.reset();
        let (ber, inverted) = ([1e-3, 1e-2][trial % 2], random.random());
        let state = [random.random(), 0, u32::MAX][trial % 3];
        let busy = [1.0, 0.6][trial / 2 % 2];
        let mut sources = bank.each(|unit| unit.standard.after(state));
        let mut totals =
            bank.each(|unit| VecDeque::from(vec![(0, 0); Checker::latency(unit.width) + 3]));
        for word in 0..1000 {
            let valid = random.random_bool(busy);
            bank.step(valid, |unit, model| {
                let counts = (model.get(unit.bit_count), model.get(unit.error_count));
                let totals = &mut totals[unit.index];
                assert_eq!(
                    Some(counts),
                    totals.pop_front(),
                    "{unit}, trial {trial}, cycle {word}"
                );
                let (mut bits, mut errors) = *totals.back().unwrap();
                let flips = noise(unit.width, ber, &mut random);
                if valid && model.is_high(unit.locked) {
                    bits += unit.width as u128;
                    errors += u128::from(flips.count_ones());
                }
                totals.push_back((bits, errors));
                match valid {
                    true => sources[unit.index].word(unit.width) ^ level(inverted) ^ flips,
                    false => random.random(),
                }
            });
        }
        for unit in &bank.units {
            let shown =
                [unit.locked, unit.inverted, unit.lock_losses].map(|pin| bank.model.get(pin));
            assert_eq!(shown, [1, inverted.into(), 0], "{unit}, trial {trial}");
        }
    }
}

#[test]
fn never_locks_to_a_stuck_line_or_to_noise() {
    let mut random = Random::seed_from_u64(3);
    for (high, ber) in [
        (false, 0.0),
        (true, 0.0),
        (false, 0.003),
        (true, 0.003),
        (true, 0.03),
        (false, 0.5),
    ] {
        let mut bank = Bank::new();
        for _ in 0..8000 {
            bank.step(true, |unit, model| {
                assert!(!model.is_high(unit.locked), "{unit}, {high}, {ber}");
                level(high) ^ noise(unit.width, ber, &mut random)
            });
        }
    }
}

#[test]
fn never_locks_to_another_pattern() {
    for other in STANDARDS {
        let mut bank = Bank::new();
        let mut sources = bank.each(|_| other.after(u32::MAX));
        for _ in 0..2000 {
            bank.step(true, |unit, _| sources[unit.index].word(unit.width));
        }
        for unit in &bank.units {
            let counted = bank.model.is_high(unit.bit_count);
            assert_eq!(
                counted,
                unit.standard.degree == other.degree,
                "{unit}, {other:?}"
            );
        }
    }
}

#[test]
fn a_slip_or_a_stuck_line_loses_lock_once_and_it_returns() {
    let (mut bank, mut random) = (Bank::new(), Random::seed_from_u64(4));
    let mut sources = bank.each(|unit| unit.standard.after(random.random()));
    let mut run = |words: usize, slip: usize, stuck: Option<bool>| {
        sources.iter_mut().for_each(|source| _ = source.word(slip));
        for _ in 0..words {
            bank.step(true, |unit, _| {
                let word = sources[unit.index].word(unit.width);
                stuck.map_or(word, level)
            });
        }
        let mut states =
            bank.each(|unit| [unit.locked, unit.lock_losses].map(|pin| bank.model.get(pin)));
        states.dedup();
        states
    };
    assert_eq!(run(80, 0, None), [[1, 0]]);
    assert_eq!(run(400, 1, None), [[1, 1]]);
    assert_eq!(run(400, 16, None), [[1, 2]]);
    assert_eq!(run(140, 0, Some(false)), [[0, 3]]);
    assert_eq!(run(300, 0, None), [[1, 3]]);
    assert_eq!(run(140, 0, Some(true)), [[0, 4]]);
    assert_eq!(run(300, 0, None), [[1, 4]]);
}

#[test]
fn a_burst_just_short_of_the_limit_is_counted_whole() {
    let mut bank = Bank::new();
    let burst = |width| Lock::errors_to_lose(width) - 1;
    let mut left = bank.each(|unit| burst(unit.width));
    for word in 0..300 {
        bank.step(true, |unit, model| {
            let flipped = if word < 140 {
                0
            } else {
                left[unit.index].min(unit.width)
            };
            left[unit.index] -= flipped;
            model.get(unit.tx_data) ^ u128::MAX.unbounded_shr(128 - flipped as u32)
        });
    }
    for unit in &bank.units {
        let counts = [unit.error_count, unit.lock_losses].map(|pin| bank.model.get(pin));
        assert_eq!(counts, [burst(unit.width) as u128, 0], "{unit}");
    }
}

//! The logic of a board's top level, in Verilator.

use linkloom_boards::glue::{Lights, Sequence, Step, WordClock};
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_verilog::{Options, translate};
use rand::Rng;

/// `controls` has a bit for each step.
fn sequence() -> Sequence {
    let steps = [
        Step::new("reset", &[0]),
        Step::new("lock", &[1]).until(&[0], 5, 0),
        Step::new("settle", &[2]).until(&[1], 2, 2),
        Step::new("ready", &[3]),
    ];
    Sequence::new("sequence", 2, &steps)
}

#[test]
fn a_sequence_waits_falls_back_and_loses_patience() {
    let options = Options {
        name: "dut",
        origin: "a test",
    };
    let library = Library::build(
        &translate(&sequence(), &options).unwrap(),
        BuildOptions::default(),
    )
    .unwrap();
    let [tick, tock, conditions, content, controls] =
        ["tick", "tock", "conditions", "is_content", "controls"]
            .map(|name| library.pin(name).unwrap());
    let mut model = library.instantiate();
    // The steps that are seen, over some ticks or tocks.
    let mut run = |held: u8, is_content: bool, pulse, count: usize| {
        model.set(conditions, held);
        model.set(content, is_content);
        let mut steps = Vec::new();
        for cycle in 0..8 * count {
            model.set(pulse, cycle % 8 == 4);
            model.settle();
            model.rise();
            steps.push(model.get(controls).ilog2());
        }
        steps.dedup();
        steps
    };
    assert_eq!(run(0b00, true, tick, 50), [0, 1]);
    assert_eq!(run(0b01, true, tick, 5), [1], "5 ticks can be under 5 us");
    assert_eq!(run(0b00, true, tick, 1), [1]);
    assert_eq!(
        run(0b01, true, tick, 5),
        [1],
        "a glitch starts the time again"
    );
    assert_eq!(run(0b11, true, tick, 5), [1, 2, 3]);
    assert_eq!(run(0b11, true, tock, 20), [3]);
    assert_eq!(run(0b01, true, tick, 9), [3, 2]);
    assert_eq!(run(0b11, true, tick, 4), [2, 3]);
    assert_eq!(
        run(0b00, true, tick, 1),
        [3, 0],
        "the earlier condition wins"
    );
    assert_eq!(run(0b11, true, tick, 12), [0, 1, 2, 3]);
    assert_eq!(run(0b11, false, tock, 3), [3]);
    assert_eq!(run(0b11, false, tock, 1), [3, 0]);
}

#[test]
fn the_verilog_does_what_the_rust_does() {
    compare(sequence(), 3000, |it, random| {
        it.rst.next = random.random_ratio(1, 300);
        it.tick.next = random.random();
        it.tock.next = random.random_ratio(1, 40);
        it.conditions.next = 3.into();
        if random.random_ratio(1, 30) {
            scramble(&mut it.conditions, random);
        }
        scramble(&mut it.is_content, random);
        Some(&mut it.clock)
    })
    .unwrap();
    compare(WordClock::new(), 5000, |it, random| {
        it.rst.next = random.random_ratio(1, 500);
        it.tick.next = random.random_ratio(1, 20);
        it.is_steady.next = !random.random_ratio(1, 500);
        (it.clock.next, it.word_clk.next) = (false.into(), false.into());
        Some(if random.random() {
            &mut it.clock
        } else {
            &mut it.word_clk
        })
    })
    .unwrap();
    compare(Lights::new(2, 3), 1000, |it, random| {
        (it.tock.next, it.is_released.next) = random.random();
        [&mut it.ok, &mut it.error, &mut it.link_up]
            .into_iter()
            .for_each(|wire| scramble(wire, random));
        Some(&mut it.clock)
    })
    .unwrap();
}

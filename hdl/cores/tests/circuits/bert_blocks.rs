//! Each block of the tester matches rust-hdl's simulator, and its Verilog is portable.

use linkloom_cores::bert::{AuroraReceiver, Bert, Carrier, RawReceiver, TestChannel};
use linkloom_cores::prbs::Pattern;
use linkloom_plan::{Core, Design, Source};
use linkloom_sim::Observer;
use linkloom_sim::ber::bert::simulate;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_verilog::Rtl;
use rand::Rng;

use crate::patterns::STANDARDS;
use crate::support::{assert_portable, either, library, sabotaged, verilog};

const PATTERNS: [Pattern; 3] = [Pattern::PRBS7, Pattern::PRBS31, Pattern::PRBS20];

fn prbs7_words(width: usize) -> Vec<u128> {
    let mut source = STANDARDS[0].after(1);
    (0..127).map(|_| source.word(width)).collect()
}

/// The sender, the counts and the stopwatch.
#[test]
fn test_channel() {
    let channel = TestChannel::new(&PATTERNS, 16, AuroraReceiver::shape(2));
    compare(channel, 1500, |channel, random| {
        channel.rst.next = random.random_bool(0.005);
        channel.clear.next = random.random_bool(0.01);
        channel.snapshot.next = random.random_bool(0.2);
        channel.tx_ready.next = random.random();
        channel.user.inject.next = random.random_bool(0.03);
        scramble(&mut channel.pattern, random);
        let findings = &mut channel.findings;
        findings.bits.next = 16.into();
        findings.errors.next = (u8::from(random.random_bool(0.02)) * 5).into();
        findings.code_errors.next = u8::from(random.random_bool(0.02)).into();
        findings.locked.next = random.random_bool(0.99);
        findings.inverted.next = random.random();
        findings.echo.next = random.random_bool(0.1);
        Some(&mut channel.clock)
    })
    .unwrap();
}

#[test]
fn aurora_receiver() {
    let (words, mut half_cycles, mut locked) = (prbs7_words(32), 0, false);
    compare(
        AuroraReceiver::new(&PATTERNS, 4),
        1000,
        |receiver, random| {
            receiver.rst.next = random.random_bool(0.002);
            receiver.channel_up.next = random.random_bool(0.998);
            receiver.valid.next = true;
            receiver.data.next =
                (words[half_cycles / 2 % 127] ^ u128::from(random.random_bool(0.1))).into();
            scramble(&mut receiver.bad_symbols, random);
            half_cycles += 1;
            locked |= receiver.findings.locked.val();
            Some(&mut receiver.clock)
        },
    )
    .unwrap();
    assert!(locked);
}

/// The two clocks rise in a random order, and the recovered one stops for a while.
#[test]
fn raw_receiver() {
    let (words, mut half_cycles, mut rx_half_cycles, mut locked) = (prbs7_words(20), 0, 0, false);
    compare(RawReceiver::new(&PATTERNS, 20), 2000, |receiver, random| {
        receiver.rst.next = half_cycles % 3000 < 160;
        receiver.rx_lost.next = random.random_bool(0.001);
        receiver.rx_data.next =
            (words[rx_half_cycles / 2 % 127] ^ u128::from(random.random_bool(0.1))).into();
        (receiver.clock.next, receiver.rx_clk.next) = (false.into(), false.into());
        let recovered = random.random() && !(1500..1700).contains(&half_cycles);
        half_cycles += 1;
        rx_half_cycles += usize::from(recovered);
        locked |= receiver.findings.locked.val();
        Some(if recovered {
            &mut receiver.rx_clk
        } else {
            &mut receiver.clock
        })
    })
    .unwrap();
    assert!(locked);
}

/// One tester of each kind, cabled to itself.
#[test]
fn whole_testers_in_loopback() {
    for carrier in [
        Carrier::Aurora { bytes: 2, delay: 4 },
        Carrier::Raw { bytes: 2 },
    ] {
        let (mut calls, mut locked) = (0, false);
        compare(
            Bert::new(1, &PATTERNS[..2], carrier),
            1800,
            |bert, random| {
                let (cycle, is_new) = (calls / 2, calls % 2 == 0);
                calls += 1;
                bert.rst.next = cycle < 4;
                bert.pattern.next = u8::from(cycle > 1500).into();
                bert.clear.next = random.random_bool(0.01);
                bert.snapshot.next = random.random_bool(0.2);
                bert.ch[0].inject.next = random.random_bool(0.01);
                locked |= bert.locked.val().all();
                bert.clock.next = false.into();
                for phy in &mut bert.phy {
                    (phy.rx_data.next, phy.rx_k.next) = (phy.tx_data.val(), phy.tx_k.val());
                }
                let Some(line) = bert.line.first_mut() else {
                    return Some(&mut bert.clock);
                };
                if is_new {
                    line.rx_raw.next = line.tx_raw.val();
                }
                Some(either([&mut bert.clock, &mut line.rx_clk], cycle))
            },
        )
        .unwrap();
        assert!(locked, "{carrier:?}");
    }
}

#[test]
fn the_verilog_is_portable() {
    let aurora = Carrier::Aurora {
        bytes: 2,
        delay: 97,
    };
    assert_portable(&verilog(&Bert::new(
        2,
        &[Pattern::WINDOW, Pattern::PRBS9],
        aurora,
    )));
    assert_portable(&verilog(&Bert::new(
        2,
        &PATTERNS,
        Carrier::Raw { bytes: 4 },
    )));
    assert_portable(&verilog(&Bert::new(
        1,
        &[Pattern::PRBS31],
        Carrier::Raw { bytes: 2 },
    )));
}

fn failures(rtl: &Rtl, mode: &str) -> Vec<String> {
    let text = format!(
        "name = 'a'\ncore = 'bert'\ncable.ber = 1e-5\nbert = {{ channels = 1, patterns = 'prbs31', mode = '{mode}' }}"
    );
    let design = Design::read(&Source::new("a.toml", &text), &[], &|_| unreachable!());
    let Core::Bert { bert, test } = design.unwrap().core else {
        panic!("not a tester");
    };
    let report = simulate(&library(rtl), &bert, &test, Observer::default()).unwrap();
    assert_eq!(report.passed, report.failures.is_empty());
    report.failures
}

#[test]
fn a_simulation_fails_when_the_verilog_miscounts() {
    let raw = verilog(&Bert::new(1, &[Pattern::PRBS31], Carrier::Raw { bytes: 2 }));
    // Each batch forgets its last word.
    let forgetful = sabotaged(
        raw,
        "dut__batcher.v",
        "batch_bits <= bit_sum",
        "batch_bits <= bits_so_far",
    );
    assert!(failures(&forgetful, "raw")[0].contains("arrived"));

    let aurora = verilog(&Bert::new(
        1,
        &[Pattern::PRBS31],
        Carrier::Aurora {
            bytes: 2,
            delay: 97,
        },
    ));
    let deaf = sabotaged(
        aurora,
        "dut__aurora_receiver.v",
        "(bad_symbols)",
        "(bad_symbols & 2'd1)",
    );
    assert!(failures(&deaf, "aurora")[0].contains("symbols were bad"));
}

//! The transceiver and cable model.

use linkloom_sim::Random;
use linkloom_sim::line::*;
use rand::{Rng, SeedableRng};

/// K28.5, then D10.2s.
fn sync(bytes: usize) -> Symbols {
    word(bytes, 0x4a4a_4abc, 1)
}

fn filler(bytes: usize) -> Symbols {
    word(bytes, 0xf7f7_f7f7, 0xf)
}

fn word(bytes: usize, data: u32, k: u8) -> Symbols {
    Symbols {
        data: data & u32::MAX >> (32 - 8 * bytes),
        k: k & ((1 << bytes) - 1),
    }
}

/// Random data with commas, and 12 symbols of /CC/ in every `period` if that is given.
fn traffic(bytes: usize, period: Option<usize>) -> impl Iterator<Item = Symbols> {
    let mut random = Random::seed_from_u64(7);
    (0..).map(move |n| match period {
        Some(period) if n * bytes % period >= period - 12 => filler(bytes),
        _ if n % 50 < 2 => sync(bytes),
        _ => word(bytes, random.random(), 0),
    })
}

fn instant() -> LineSettings {
    LineSettings {
        latency: 0,
        length_m: 0.0,
        ..LineSettings::default()
    }
}

fn pass(line: &mut Line, symbols: Symbols) -> Received {
    line.send(symbols);
    line.receive(false)
}

/// The last of enough sync words to fill the line.
fn settle(line: &mut Line, bytes: usize) -> Received {
    (0..100).map(|_| pass(line, sync(bytes))).last().unwrap()
}

/// What arrives of `count` words, with each end on its own clock.
fn carry(settings: &LineSettings, period: Option<usize>, count: usize) -> Vec<Received> {
    let mut line = Line::new(settings);
    let mut clocks = ClockPair::new([settings.sender_ppm, settings.receiver_ppm]);
    let (mut sent, mut received) = (traffic(settings.bytes, period), Vec::new());
    while received.len() < count {
        let [sends, receives] = clocks.step();
        if sends {
            line.send(sent.next().unwrap());
        }
        if receives {
            received.push(line.receive(false));
        }
    }
    received
}

#[test]
fn words_arrive_after_the_stated_delay() {
    for (bytes, latency, length_m, skew_symbols, delay) in [
        (2, 0, 0.0, 0, 0),
        (2, 30, 1.0, 0, 31),
        (2, 30, 100.0, 0, 107),
        (4, 30, 100.0, 0, 69),
        (2, 0, 0.0, 3, 2),
        (4, 5, 0.0, 8, 7),
    ] {
        let settings = LineSettings {
            bytes,
            latency,
            length_m,
            skew_symbols,
            ..instant()
        };
        assert_eq!(Line::new(&settings).delay_cycles(), delay);
        let sent: Vec<Received> = traffic(bytes, None).take(900).map(Into::into).collect();
        assert_eq!(carry(&settings, None, 900 + delay)[delay + 1..], sent[1..]);
    }
}

#[test]
fn commas_land_in_the_chosen_byte_or_in_any_after_replugging() {
    let with = |comma_byte| {
        Line::new(&LineSettings {
            bytes: 4,
            comma_byte,
            ..instant()
        })
    };
    for byte in 0..4 {
        assert_eq!(settle(&mut with(CommaByte::Fixed(byte)), 4).k, 1 << byte);
    }
    let (mut line, mut seen) = (with(CommaByte::Random), 0);
    for _ in 0..40 {
        line.unplug();
        pass(&mut line, sync(4));
        line.plug();
        seen |= settle(&mut line, 4).k;
    }
    assert_eq!(seen, 0b1111);
}

#[test]
fn swapped_wires_show_until_the_receiver_inverts() {
    let mut line = Line::new(&LineSettings {
        swapped: true,
        ..LineSettings::default()
    });
    assert_eq!(settle(&mut line, 2), word(2, 0xb5bc, 1).into());
    let wait = (0..100).position(|_| {
        line.send(sync(2));
        line.receive(true).data == 0x4abc
    });
    assert_eq!(wait, Some(15));
}

#[test]
fn a_flipped_bit_is_flagged_at_once_or_later_and_may_move_the_boundary() {
    for (commas_to_realign, can_move) in [(1, true), (2, false)] {
        let (mut late, mut moved) = (0, 0);
        for (n, symbols) in traffic(2, None).take(2000).enumerate() {
            let mut line = Line::new(&LineSettings {
                commas_to_realign,
                ..instant()
            });
            settle(&mut line, 2);
            line.flip_next(1 << (n % 20));
            let [hit, next] = [symbols, sync(2)].map(|symbols| pass(&mut line, symbols));
            assert!(hit.error | next.error != 0 || hit.fault || next.fault);
            late += usize::from(hit.error == 0 && hit.data != symbols.data);
            moved += usize::from(hit.fault || next.fault);
            assert_eq!(settle(&mut line, 2), sync(2).into());
        }
        assert!(late > 100, "{late}");
        assert_eq!(moved > 0, can_move);
    }
}

#[test]
fn a_control_symbol_that_does_not_exist_arrives_as_an_error() {
    let mut line = Line::new(&instant());
    settle(&mut line, 2);
    assert_eq!(pass(&mut line, word(2, 0x004a, 0b10)).error, 0b10);
}

#[test]
fn an_open_cable_gives_errors_and_a_fault_if_the_transceiver_can_tell() {
    for open_cable in [OpenCable::Silence, OpenCable::Noise] {
        for reports_loss in [false, true] {
            let mut line = Line::new(&LineSettings {
                open_cable,
                reports_loss,
                ..instant()
            });
            settle(&mut line, 2);
            line.unplug();
            let heard: Vec<_> = (0..1000).map(|_| pass(&mut line, sync(2))).collect();
            assert!(heard.iter().all(|word| word.fault == reports_loss));
            let valid = heard[2..].iter().filter(|word| word.error == 0).count();
            assert_eq!(valid > 0, open_cable == OpenCable::Noise);
            assert!(valid < 200);
            line.plug();
            assert_eq!(settle(&mut line, 2), sync(2).into());
            assert_eq!(line.bits_carried(), 200 * 20);
        }
    }
}

#[test]
fn the_elastic_buffer_changes_only_fillers_and_faults_without_them() {
    for (bytes, byte, latency) in [(2, 0, 30), (2, 1, 0), (4, 0, 0), (4, 3, 30)] {
        for ppm in [-100.0, 100.0] {
            let settings = LineSettings {
                bytes,
                latency,
                comma_byte: CommaByte::Fixed(byte),
                sender_ppm: ppm,
                receiver_ppm: -ppm,
                ..instant()
            };
            let received = carry(&settings, Some(10_000), 100_000);
            assert!(!received[50..].iter().any(|w| w.fault || w.error != 0));
            let data: Vec<u8> = received
                .iter()
                .skip_while(|word| word.k >> byte & 1 == 0)
                .flat_map(|word| (0..bytes).map(|i| (word.data >> (8 * i), word.k >> i & 1)))
                .skip(byte)
                .filter_map(|(data, k)| (k == 0).then_some(data as u8))
                .collect();
            let sent = traffic(bytes, Some(10_000)).flat_map(|word| {
                (word.k.count_ones() as usize..bytes).map(move |i| (word.data >> (8 * i)) as u8)
            });
            assert!(sent.take(data.len()).eq(data));

            let starved = carry(&settings, None, 60_000);
            let fault = 50 + starved[50..].iter().position(|w| w.fault).unwrap();
            assert!(fault.abs_diff((16 / bytes) * 5000 + 2500) < 20, "{fault}");
            assert!(!starved[fault + 10..][..1000].iter().any(|w| w.fault));
        }
    }
}

#[test]
fn batching_changes_nothing() {
    for (sender_ppm, period) in [(-900.0, None), (0.0, None), (900.0, Some(2000))] {
        let settings = LineSettings {
            ber: 1e-4,
            burst_rate: 1e-5,
            sender_ppm,
            comma_byte: CommaByte::Random,
            ..LineSettings::default()
        };
        let mut line = Line::new(&settings);
        let mut clocks = ClockPair::new([sender_ppm, 0.0]);
        let (mut sent, mut received) = (traffic(2, period), Vec::new());
        while received.len() < 50_000 {
            let batch: Vec<_> = (0..line.lookahead_cycles())
                .map(|_| clocks.step())
                .collect();
            for _ in batch.iter().filter(|runs| runs[1]) {
                received.push(line.receive(false));
            }
            for _ in batch.iter().filter(|runs| runs[0]) {
                line.send(sent.next().unwrap());
            }
        }
        assert!(received == carry(&settings, period, received.len()));
    }
}

#[test]
fn flips_are_counted_exactly_and_come_at_the_chosen_rate() {
    for (ber, burst_rate, expected) in [(1e-3, 0.0, 4000.0), (0.0, 1e-4, 20_200.0), (1.0, 0.0, 4e6)]
    {
        let settings = LineSettings {
            ber,
            burst_rate,
            burst_bits: 100,
            ..instant()
        };
        let mut line = RawLine::new(&settings, 0);
        let mut flips = 0;
        for _ in 0..200_000 {
            line.send(0);
            flips += u64::from(line.receive().bits.count_ones());
        }
        assert_eq!(line.bits_carried(), 4_000_000);
        assert_eq!(line.bits_flipped(), flips);
        assert!((flips as f64 / expected - 1.0).abs() < 0.15, "{flips}");
    }
}

#[test]
fn raw_bits_arrive_at_any_offset() {
    for offset in 0..40 {
        let settings = LineSettings {
            bytes: 4,
            ..instant()
        };
        let mut line = RawLine::new(&settings, offset);
        line.flip_next(1 << 41);
        let [first, second] = [0xf1_2345_6789, 0].map(|bits| {
            line.send(bits);
            u128::from(line.receive().bits)
        });
        let expected = (0xf1_2345_6789 | 1 << 41) << offset;
        assert_eq!(first | second << 40, expected & ((1 << 80) - 1));
    }
}

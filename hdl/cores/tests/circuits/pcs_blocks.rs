//! Each block of the soft PCS matches rust-hdl's simulator, and its Verilog is portable. The
//! encoder and the decoder are checked against the whole code.

use std::collections::{HashSet, VecDeque};

use linkloom_code8b10b::{Disparity, Symbol, disparity_after};
use linkloom_cores::lane::{ChannelShape, SoftLanes};
use linkloom_cores::pcs::{Aligner, Decoder, ElasticBuffer, Encoder, Lock, Pcs};
use linkloom_cores::primitives::{GrayPointer, Lookup};
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_verilog::dialect::{About, Block, Word};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{assert_portable, either, library, turns, verilog};

#[test]
fn blocks_match_rust_hdl() {
    compare(Encoder::new(4), 500, |encoder, random| {
        encoder.rst.next = random.random_bool(0.05);
        scramble(&mut encoder.data, random);
        scramble(&mut encoder.k, random);
        Some(&mut encoder.clock)
    })
    .unwrap();
    compare(Decoder::new(4), 500, |decoder, random| {
        scramble(&mut decoder.raw, random);
        Some(&mut decoder.clock)
    })
    .unwrap();
    compare(Aligner::new(2), 1000, |aligner, random| {
        (aligner.hunt.next, aligner.invert.next) = random.random();
        scramble(&mut aligner.raw, random);
        Some(&mut aligner.clock)
    })
    .unwrap();
    compare(Lock::new(2), 2000, |lock, random| {
        lock.lost.next = random.random_bool(0.01);
        lock.data.next = Word::new(16, *[0xbc00, 0x00bc, 0xbc3c].choose(random).unwrap());
        lock.error.next = Word::new(2, u8::from(random.random_bool(0.2)));
        scramble(&mut lock.k, random);
        Some(&mut lock.clock)
    })
    .unwrap();
}

#[test]
fn blocks_with_two_clocks_match_rust_hdl() {
    compare(GrayPointer::new(5), 1000, |pointer, random| {
        pointer.advance.next = random.random();
        let clocks = [&mut pointer.clock, &mut pointer.source_clk];
        Some(either(clocks, random.random_range(0..2)))
    })
    .unwrap();

    let mut turn = turns();
    compare(ElasticBuffer::new(7), 4000, |buffer, random| {
        buffer.rst.next = random.random_bool(0.002);
        buffer.spare.next = random.random_bool(0.02);
        scramble(&mut buffer.write_word, random);
        Some(either([&mut buffer.clock, &mut buffer.write_clk], turn()))
    })
    .unwrap();

    // K28.5 at both disparities, and K23.7 twice.
    let (commas, fillers) = (0x283 << 10 | 0x17c, 0x057 << 10 | 0x057);
    let mut turn = turns();
    compare(Pcs::new(2), 1500, |pcs, random| {
        pcs.rst.next = random.random_bool(0.002);
        pcs.rx_lost.next = random.random_bool(0.005);
        pcs.rx_invert.next = random.random_bool(0.02);
        scramble(&mut pcs.tx_data, random);
        scramble(&mut pcs.tx_k, random);
        pcs.rx_raw.next = Word::new(20, *[commas, fillers].choose(random).unwrap());
        if random.random_bool(0.02) {
            scramble(&mut pcs.rx_raw, random);
        }
        Some(either([&mut pcs.clock, &mut pcs.rx_clk], turn()))
    })
    .unwrap();
}

#[test]
fn soft_lanes_in_loopback_match_rust_hdl() {
    let shape = ChannelShape {
        bytes: 2,
        lanes: 2,
        delay: 4,
    };
    let (mut calls, mut commas) = (0, 0);
    compare(SoftLanes::new(shape), 1200, |soft, random| {
        let (turn, is_new) = (calls / 2 % 3, calls % 2 == 0);
        calls += 1;
        soft.rst.next = random.random_bool(0.002);
        (soft.lanes.tx_data.next, soft.lanes.tx_k.next) =
            (Word::new(32, 0x4abc_b5bc_u32), Word::new(4, 0b0101_u8));
        for (n, phy) in soft.phy.iter_mut().enumerate() {
            phy.rx_clk.next = false.into();
            phy.rx_lost.next = random.random_bool(0.001);
            if is_new && turn == n {
                phy.rx_raw.next = phy.tx_raw.val();
            }
        }
        commas += usize::from(soft.lanes.rx_data.val() == 0x4abc_b5bc);
        soft.clock.next = false.into();
        Some(
            soft.phy
                .get_mut(turn)
                .map_or(&mut soft.clock, |phy| &mut phy.rx_clk),
        )
    })
    .unwrap();
    assert!(commas > 0);
}

#[test]
fn verilog_is_portable() {
    let blocks: [&dyn Block; 8] = [
        &GrayPointer::new(5),
        &Encoder::new(2),
        &Decoder::new(2),
        &Aligner::new(4),
        &Lock::new(4),
        &ElasticBuffer::new(7),
        &Pcs::new(2),
        &Pcs::new(4),
    ];
    for block in blocks {
        assert_portable(&verilog(block));
    }
}

#[test]
#[should_panic(expected = "two rows for 0x1")]
fn a_table_refuses_rows_that_disagree() {
    let rows = [false, true].map(|value| (Word::new(2, 1), value.into()));
    Lookup::new(About::new("table", ""), rows);
}

#[test]
fn the_encoder_sends_every_symbol_at_both_disparities_in_every_byte() {
    let library = library(&verilog(&Encoder::new(4)));
    let [data, k, raw] = ["data", "k", "raw"].map(|name| library.pin(name).unwrap());
    let (mut model, mut random) = (library.instantiate(), Random::seed_from_u64(1));
    let symbols: Vec<_> = Symbol::all().collect();
    let (mut disparity, mut covered) = (Disparity::Negative, HashSet::new());
    for _ in 0..100 {
        model.reset();
        let mut previous = None;
        for _ in 0..200 {
            let (mut bytes, mut flags, mut groups) = (0_u32, 0_u8, 0_u128);
            for n in 0..4 {
                let symbol = *symbols.choose(&mut random).unwrap();
                let group = symbol.encode(disparity).unwrap();
                covered.insert((n, symbol, disparity));
                disparity = disparity_after(group, disparity);
                bytes |= u32::from(symbol.byte) << (8 * n);
                flags |= u8::from(symbol.k) << n;
                groups |= u128::from(group) << (10 * n);
            }
            model.set(data, bytes);
            model.set(k, flags);
            model.settle();
            model.rise();
            if let Some(expected) = previous.replace(groups) {
                assert_eq!(model.get(raw), expected);
            }
        }
        disparity = Disparity::Negative;
    }
    assert_eq!(covered.len(), 4 * 268 * 2);
}

#[test]
fn the_decoder_judges_every_code_group_at_both_disparities_in_every_byte() {
    let library = library(&verilog(&Decoder::new(4)));
    let [raw, data, k, error] =
        ["raw", "data", "k", "error"].map(|name| library.pin(name).unwrap());
    let (mut model, mut random) = (library.instantiate(), Random::seed_from_u64(1));
    let meanings: Vec<_> = (0..1024).map(Symbol::decode_either).collect();
    let (mut disparity, mut covered) = (Disparity::Negative, HashSet::new());
    let mut in_flight = VecDeque::new();
    for _ in 0..100_000 {
        let groups: [u16; 4] = std::array::from_fn(|_| random.random_range(0..1024));
        let bits = groups
            .iter()
            .rev()
            .fold(0, |bits, &g| bits << 10 | u64::from(g));
        model.set(raw, bits);
        model.settle();
        model.rise();
        in_flight.push_back(groups);
        if in_flight.len() < 2 {
            continue;
        }
        for (n, group) in in_flight.pop_front().unwrap().into_iter().enumerate() {
            let meaning = meanings[usize::from(group)];
            let valid = meaning.and_then(|symbol| symbol.encode(disparity)) == Some(group);
            assert_eq!(
                model.get(error) >> n & 1 == 0,
                valid,
                "{group:#x} {disparity:?}"
            );
            if let Some(symbol) = meaning {
                assert_eq!((model.get(data) >> (8 * n)) as u8, symbol.byte);
                assert_eq!(model.get(k) >> n & 1 == 1, symbol.k);
            }
            covered.insert((n, group, disparity));
            disparity = disparity_after(group, disparity);
        }
    }
    assert_eq!(covered.len(), 4 * 1024 * 2);
}

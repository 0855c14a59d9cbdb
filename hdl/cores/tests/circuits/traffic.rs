//! The traffic generator and checker.

use std::collections::VecDeque;

use linkloom_registers::descriptor::{ASKS_ECHO, DESTINATION, DISPATCH, FRAME, IS_LAST};
use linkloom_registers::traffic as map;
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_verilog::dialect::Word;
use rand::{Rng, SeedableRng};

use crate::support::{assert_portable, verilog};
use crate::traffic_bench::{ASKS, Bench, ECHO, HERE, NODE, SHARED, WIDE, frame, lent};

fn summary(latencies: &[u32]) -> [u64; 4] {
    let all = || latencies.iter().map(|&it| u64::from(it));
    [
        all().count() as u64,
        all().min().unwrap(),
        all().max().unwrap(),
        all().sum(),
    ]
}

#[test]
fn descriptors_become_frames_at_their_times() {
    for shape in [NODE, WIDE] {
        let mut bench = Bench::taken(shape, 0);
        let plan = [
            (8, 2, 20),
            (9, 7, 50),
            (3, 2, 100),
            (61, 0, 200),
            (24, 2, 300),
        ];
        bench.play(
            &plan.map(|(length, to, time)| (length | DESTINATION.put(to), time)),
            3,
            0,
        );
        assert_eq!(bench.access(FRAME.address(0), None), None, "locked");
        bench.finish();
        // A request that comes twice does not play them again.
        bench.control(map::RUN.mask() | map::PASSES.put(3));
        bench.run(100);
        assert_eq!((bench.sent.len(), bench.count(map::SENT)), (15, 15));
        let mut sequences = [None; 8];
        for (index, sent) in bench.sent.iter().enumerate() {
            let (length, to, time) = plan[index % 5];
            assert_eq!(sent.to, to as usize % (1 << shape.node_bits));
            assert_eq!(
                sent.bytes,
                frame(length.max(8) as usize, sent.tag(), sent.stamp())
            );
            assert_eq!(
                sent.offered.wrapping_sub(bench.sent[0].offered),
                index as u32 / 5 * 300 + time - 20
            );
            let before = sequences[sent.to].replace(sent.tag());
            assert!(before.is_none_or(|before| before + 1 == sent.tag()));
        }
        bench.control(0);
        assert_eq!(
            bench.access(FRAME.address(2), None).map(|it| it & 0xffff),
            Some(8)
        );
        assert_eq!(bench.access(DISPATCH.address(3), None), Some(200));
    }
}

#[test]
fn late_frames_go_whole_through_stalls_until_stopped() {
    for shape in [NODE, WIDE] {
        let mut bench = Bench::taken(shape, 0);
        bench.stall = 0.4;
        let lengths: Vec<u32> = (8..40).chain([1000]).collect();
        bench.play(&lengths.iter().map(|&it| (it, 0)).collect::<Vec<_>>(), 0, 0);
        bench.run(5000);
        bench.control(0);
        bench.finish();
        assert!(bench.sent.len() > 70 && bench.sending.is_none());
        for (sent, &length) in bench.sent.iter().zip(lengths.iter().cycle()) {
            assert_eq!(sent.bytes, frame(length as usize, sent.tag(), sent.stamp()));
        }
    }
}

#[test]
fn interleaved_pieces_are_checked_by_sender() {
    let mut bench = Bench::taken(NODE, 0);
    let mut random = Random::seed_from_u64(2);
    let mut flows = vec![VecDeque::new(); 8];
    for (from, flow) in flows.iter_mut().enumerate() {
        for sequence in 0..40 {
            let tag = (8170 + from as u16 + sequence) % 8192;
            let mut bytes = frame(
                random.random_range(8..90) + 40 * usize::from(sequence == 9),
                tag,
                random.random(),
            );
            if sequence == 9 {
                bytes[9] ^= 1;
            }
            let pieces = bytes.len().div_ceil(16);
            let piece = |(index, piece): (usize, &[u8])| (piece.to_vec(), index + 1 == pieces);
            flow.extend(bytes.chunks(16).enumerate().map(piece));
        }
    }
    while flows.iter().any(|flow| !flow.is_empty()) {
        let from = random.random_range(0..8);
        if let Some((piece, ends)) = flows[from].pop_front() {
            bench.deliver(from, &piece, ends.then_some(false));
        }
    }
    bench.run(20);
    assert_eq!(bench.counts, [0, 8 * 39, 0, 0, 8, 0, 0, 0]);
}

#[test]
fn each_fault_has_its_own_counter() {
    for shape in [NODE, WIDE] {
        let mut bench = Bench::taken(shape, 0);
        let lights = |bench: &Bench| (bench.get("lights_ok"), bench.get("lights_error"));
        assert_eq!(lights(&bench), (0, 0));
        assert_eq!(bench.verdict(&frame(21, 70, 1), false), ["RECEIVED"]);
        assert_eq!(lights(&bench), (1, 0));
        assert_eq!(bench.verdict(&frame(21, 72, 1), false), ["WRONG_ORDER"]);
        assert_eq!(bench.verdict(&frame(21, 72, 1), false), ["WRONG_ORDER"]);
        assert_eq!(bench.verdict(&frame(21, 73, 1), false), ["RECEIVED"]);
        assert_eq!(lights(&bench), (0, 1));
        for bit in 32..8 * 27 {
            let mut bytes = frame(27, bit as u16, 0x1234_5678);
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(bench.verdict(&bytes, false), ["WRONG_PAYLOAD"], "bit {bit}");
        }
        for length in (1..50).filter(|&it| it != 25) {
            let mut bytes = frame(25, 0, 0);
            bytes.resize(length, 0);
            assert_eq!(bench.verdict(&bytes, false), ["WRONG_LENGTH"], "{length}");
        }
        assert_eq!(bench.verdict(&frame(4, 0, 0), false), ["WRONG_LENGTH"]);
        bench.deliver(1, &frame(90, 0, 0)[..24], None);
        assert_eq!(bench.verdict(&[], true), ["MARKED"]);
        assert_eq!(bench.verdict(&frame(8, 500, 0), false), ["RECEIVED"]);

        bench.access(map::CONTROL.address(0), Some(0));
        bench.run(10);
        assert_eq!(lights(&bench), (0, 1));
        bench.control(0);
        bench.run(30);
        assert_eq!(bench.verdict(&frame(8, 9, 0), false), ["RECEIVED"]);
        assert_eq!(lights(&bench), (1, 0));
    }
}

#[test]
fn latency_is_taken_only_where_the_stamp_means_something() {
    let mut bench = Bench::taken(NODE, 0);
    bench.play(&[(40, 100)], 6, map::MEASURE.put(map::ONE_WAY));
    bench.finish();
    let (sent, mut expected) = (std::mem::take(&mut bench.sent), Vec::new());
    for sent in &sent {
        bench.deliver(2, &sent.bytes, Some(false));
        // Long enough for the sum to carry.
        bench.now = bench.now.wrapping_add(0x2800_0000);
        bench.deliver(HERE, &sent.bytes[..16], None);
        bench.deliver(3, &sent.bytes, Some(false));
        expected.push(
            bench
                .deliver(HERE, &sent.bytes[16..], Some(false))
                .wrapping_sub(sent.offered),
        );
        bench.run(10);
    }
    assert_eq!(bench.latencies(), summary(&expected));
    assert_eq!(bench.count(map::RECEIVED), 18);

    bench.set("is_shared", 1);
    let lead = sent[0].offered.wrapping_sub(sent[0].stamp());
    bench.deliver(6, &frame(8, 0, bench.now), Some(false));
    let stamp = bench.now;
    expected.push(
        bench
            .deliver(6, &frame(8, 1 | SHARED, stamp), Some(false))
            .wrapping_sub(stamp)
            - lead,
    );
    assert_eq!(bench.latencies(), summary(&expected));
}

#[test]
fn echoes_time_the_round_trip() {
    for shape in [NODE, WIDE] {
        let [mut near, mut far] = [0; 2].map(|_| Bench::taken(shape, 0));
        far.now = 77;
        near.play(
            &[(30 | ASKS_ECHO.mask(), 40), (30, 80)],
            4,
            map::MEASURE.put(map::ROUND_TRIP),
        );
        near.finish();
        let sent = std::mem::take(&mut near.sent);
        sent.iter()
            .for_each(|it| _ = far.deliver(3, &it.bytes, Some(false)));
        far.run(30);
        assert_eq!(far.sent.len(), 4);
        let mut expected = Vec::new();
        for (echo, asked) in far.sent.iter().zip(sent.iter().step_by(2)) {
            assert_eq!((echo.bytes.len(), echo.tag() & (ASKS | ECHO)), (8, ECHO));
            assert_eq!(echo.to, 3 % (1 << shape.node_bits));
            expected.push(
                near.deliver(0, &echo.bytes, Some(false))
                    .wrapping_sub(asked.offered),
            );
        }
        assert_eq!(near.latencies(), summary(&expected));
        assert_eq!(far.latencies()[0], 0);
        assert_eq!((far.count(map::SENT), near.count(map::RECEIVED)), (0, 0));

        far.stall = 1.0;
        (0..30).for_each(|sequence| {
            _ = far.deliver(
                3,
                &frame(8, (sent[7].tag() + 1 + sequence) | ASKS, 0),
                Some(false),
            )
        });
        far.run(20);
        far.stall = 0.0;
        far.run(300);
        assert!(far.count(map::ECHOES_SKIPPED) > 0);
        assert_eq!(far.count(map::ECHOES_SKIPPED) + far.sent.len() as u32, 34);
    }
}

#[test]
fn the_stream_changes_hands_only_between_frames() {
    for shape in [NODE, WIDE] {
        let mut bench = Bench::new(shape);
        let user_word = |bench: &mut Bench, last: u128| {
            bench.set("s_axis_tkeep", u128::MAX);
            bench.set("s_axis_tlast", last);
            bench.set("s_axis_tvalid", 1);
            bench.run(1);
            bench.set("s_axis_tvalid", 0);
        };
        user_word(&mut bench, 0);
        bench.deliver(1, &[0; 24], None);
        if shape.node_bits > 0 {
            bench.deliver(2, &[0; 24], Some(false));
        }
        bench.play(&[(2000, 0)], 0, 0);
        bench.run(50);
        assert_eq!(bench.read(map::STATUS), 0);
        user_word(&mut bench, 1);
        assert_eq!(bench.read(map::STATUS), 5);
        bench.deliver(1, &[0; 24], Some(false));
        let words_to_user = bench.words_to_user;
        assert_eq!(words_to_user, (48 + 8 * shape.node_bits) / shape.bytes);

        let long = frame(48, 0, 0);
        bench.deliver(1, &long[..24], None);
        bench.access(map::CONTROL.address(0), Some(0));
        assert_eq!(bench.read(map::STATUS), 7);
        bench.deliver(1, &long[24..], Some(false));
        bench.finish();
        assert_eq!(bench.read(map::STATUS), map::IS_OK.mask());
        let lengths: Vec<_> = bench.sent.iter().map(|it| it.bytes.len()).collect();
        assert_eq!(lengths, [2 * shape.bytes, 2000]);
        assert_eq!(bench.words_to_user, words_to_user);
    }
}

#[test]
fn the_generator_translates() {
    assert_portable(&verilog(&lent(NODE)));
    let (mut calls, mut sent) = (0, 0);
    compare(lent(NODE), 1500, |block, random| {
        let (cycle, step) = (calls / 2, calls / 16 % 12);
        calls += 1;
        let (address, value) = match step {
            0 => (
                FRAME.address(0),
                random.random_range(0..20) | IS_LAST.mask(),
            ),
            1 => (map::CONTROL.address(0), 0x13),
            10 => (map::CONTROL.address(0), 0x11),
            _ => (map::STATUS.address(0) + 4 * (step % 6), 0),
        };
        block.rst.next = cycle == 0;
        (block.bus.start.next, block.bus.write.next) = (cycle % 8 == 1, value != 0);
        block.bus.address.next = Word::new(14, address / 4);
        block.bus.write_data.next = Word::new(32, value);
        block.sent.tready.next = random.random();
        block.received.tvalid.next = cycle % 16 < 4;
        block.received.tlast.next = cycle % 16 == 3;
        block.received.tid.next = Word::new(3, cycle / 16);
        block.received.tkeep.next = Word::ones(2);
        scramble(&mut block.now, random);
        let pairs = [8, cycle / 128, random.random_range(0..65536), 0];
        block.received.tdata.next = Word::new(16, pairs[cycle as usize % 4]);
        sent += usize::from(block.sent.tvalid.val());
        Some(&mut block.clock)
    })
    .unwrap();
    assert!(sent > 100);
}

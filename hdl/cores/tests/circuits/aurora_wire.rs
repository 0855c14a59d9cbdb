//! What the core sends and accepts, against the specification rather than against itself.

use std::collections::BTreeSet;

use linkloom_cores::aurora::{AuroraShape, NativeFlowMode};
use linkloom_sim::Random;
use rand::{Rng, SeedableRng};

use crate::aurora_partner::*;
use crate::aurora_support::*;

fn shapes_where(is_wanted: impl Fn(&AuroraShape) -> bool) -> Vec<AuroraShape> {
    let wanted = shapes().into_iter().filter(is_wanted);
    let wanted: Vec<_> = wanted.filter(|shape| !shape.soft_pcs).collect();
    assert!(!wanted.is_empty());
    wanted
}

fn random_bytes(random: &mut Random, count: usize) -> Vec<u8> {
    (0..count).map(|_| random.random()).collect()
}

#[derive(Debug, Default, PartialEq)]
struct Decoded {
    frames: Vec<Vec<u8>>,
    open_frame: Option<Vec<u8>>,
    messages: Vec<Vec<u8>>,
    pause_codes: Vec<u16>,
}

/// Reads all that follows verification, and panics at anything that SP002 does not allow.
fn decode(partner: &Partner) -> Decoded {
    let verified = partner.heard.iter().rposition(|&pair| pair == V[0]);
    let mut pairs = partner.heard[verified.unwrap() + partner.lanes + 1..].iter();
    let (mut decoded, mut is_padded) = (Decoded::default(), false);
    while let Some(&pair) = pairs.next() {
        match pair {
            SCP => {
                let open = decoded.open_frame.replace(Vec::new());
                assert_eq!(open, None, "/SCP/ in a frame");
                is_padded = false;
            }
            ECP => {
                let frame = decoded.open_frame.take();
                decoded.frames.push(frame.expect("/ECP/ outside a frame"));
            }
            [SNF, code @ 0..=0xff] if code & 0x0f == 0 => decoded.pause_codes.push(code >> 4),
            [SUF, size @ 0..=0xff] if size & 0x1f == 0 => {
                let symbols = pairs.by_ref().take(usize::from(size >> 5) + 1).flatten();
                let bytes = symbols.map(|&symbol| symbol.try_into().expect("a broken message"));
                decoded.messages.push(bytes.collect());
            }
            [first @ 0..=0xff, second @ (0..=0xff | P)] => {
                let frame = decoded.open_frame.as_mut().expect("data outside a frame");
                assert!(!is_padded, "data after /P/");
                is_padded = second == P;
                frame.push(first as u8);
                frame.extend(u8::try_from(second));
            }
            _ => assert!(pair == CC || is_idle(pair), "{pair:03x?} means nothing"),
        }
    }
    decoded
}

fn lane_0(partner: &Partner) -> Vec<Pair> {
    partner
        .heard
        .chunks(partner.lanes)
        .map(|all| all[0])
        .collect()
}

fn places<T: PartialEq>(list: &[T], wanted: T) -> Vec<usize> {
    (0..list.len()).filter(|&at| list[at] == wanted).collect()
}

fn assert_lanes_keep_step(partner: &Partner) {
    for all in partner.heard.chunks(partner.lanes) {
        let idles: BTreeSet<_> = all.iter().filter(|&&pair| is_idle(pair)).collect();
        let is_for_all = |&pair: &Pair| [CC, SP[0], SPA[0], V[0]].contains(&pair);
        let is_same = all.iter().all(|&pair| pair == all[0]);
        assert!(idles.len() <= 1, "idles differ: {all:03x?}");
        assert!(is_same || !all.iter().any(is_for_all), "{all:03x?}");
    }
}

fn assert_clock_compensation(partner: &Partner) {
    let (lane, mut previous) = (lane_0(partner), 0);
    let compensation = places(&lane, CC);
    for run in compensation.chunk_by(|a, b| a + 1 == *b) {
        assert!(run.len() == 6 || run.last() == Some(&(lane.len() - 1)));
        assert!(previous == 0 || 2 * (run[0] - previous) <= 10_000);
        previous = run[0];
    }
    assert!(compensation.len() >= 12 && 2 * (lane.len() - previous) <= 10_000);
}

#[test]
fn bring_up_sends_each_ordered_set_as_often_as_it_must() {
    for shape in shapes_where(|_| true) {
        // Every set arrives early, so only the core's own counts hold it back.
        let mut partner = Partner::new(shape);
        partner.until(|p| p.just_heard(SPA[0]), |p| p.say_on_all_lanes(&SPA));
        partner.say_on_all_lanes(&SPA.repeat(8));
        partner.until(|p| p.get("channel_up") == 1, Partner::say_verification);
        partner.idle_cycles(4);
        assert_lanes_keep_step(&partner);

        let lane = lane_0(&partner);
        // The core's pipeline starts out empty.
        let mut rest = &lane[places(&lane, SP[0])[0]..];
        assert!(lane.len() - rest.len() <= 2 * shape.channel.bytes);
        for (set, fewest) in [(SP, 16), (SPA, 8)] {
            let count = rest.chunks(2).take_while(|&sent| sent == set).count();
            assert!(count >= fewest, "{shape:?}: {count} of {set:03x?}");
            rest = &rest[2 * count..];
        }
        let sets = places(rest, V[0]);
        assert!(sets.len() >= 8, "{shape:?}: {sets:?}");
        assert!(rest[..sets[0]].iter().all(|&pair| is_idle(pair)));
        for gap in sets.windows(2) {
            let (set, idles) = rest[gap[0]..gap[1]].split_at(2);
            assert!(set == V && 2 * idles.len() == 60, "{shape:?}: {sets:?}");
            assert!(idles.iter().all(|&pair| is_idle(pair)));
        }
    }
}

#[test]
fn a_silent_partner_hears_only_sp_and_clock_compensation() {
    for shape in [plain(2, 1), plain(4, 1)] {
        let mut partner = Partner::new(shape);
        partner.say(&[[0, 0]; 11_000]);
        assert_clock_compensation(&partner);
        let mut lane = lane_0(&partner);
        lane.retain(|&pair| pair != CC);
        let mut sets = lane[places(&lane, SP[0])[0]..].chunks_exact(2);
        assert!(sets.all(|set| set == SP));
    }
}

#[test]
fn idles_are_a_mix_of_k_and_r_with_a_at_random_gaps() {
    for shape in [plain(2, 1), plain(4, 1), plain(2, 3), plain(4, 4)] {
        let mut partner = Partner::linked(shape);
        let start = partner.heard.len() / partner.lanes + 8;
        partner.idle(11_000 * partner.lanes);
        assert_eq!(decode(&partner), Decoded::default());
        assert_lanes_keep_step(&partner);
        assert_clock_compensation(&partner);

        let symbols = lane_0(&partner)[start..].concat();
        let stretches = symbols.split(|&symbol| symbol == CC[0]);
        let gaps: BTreeSet<_> = stretches
            .flat_map(|idles| {
                let marks = places(idles, A);
                (1..marks.len()).map(move |next| marks[next] - marks[next - 1] - 1)
            })
            .collect();
        assert!(
            gaps.len() >= 3 && gaps.iter().all(|gap| (16..=32).contains(gap)),
            "{shape:?}: {gaps:?}"
        );
        for idle in [K, R] {
            let share = places(&symbols, idle).len() as f64 / symbols.len() as f64;
            assert!((0.4..0.6).contains(&share), "{shape:?}: {share}");
        }
    }
}

#[test]
fn frames_and_messages_decode_to_what_the_user_sent() {
    for shape in shapes_where(|_| true) {
        let (mut partner, mut random) = (Partner::linked(shape), Random::seed_from_u64(1));
        let (mut frames, mut messages) = (Vec::new(), Vec::new());
        while partner.heard.len() < 16_000 * partner.lanes {
            if partner.frames_to_send.is_empty() && random.random_bool(0.7) {
                let count = 1 + frames.len() % 70;
                let unit = if shape.streaming { shape.bytes() } else { 1 };
                let frame = random_bytes(&mut random, count.next_multiple_of(unit));
                frames.push(with_checksum(shape, &frame));
                partner.frames_to_send.push_back(frame);
            }
            if shape.user_flow && partner.messages_to_send.is_empty() && random.random_bool(0.1) {
                let message = random_bytes(&mut random, 2 + 2 * (messages.len() % 8));
                messages.push(message.clone());
                partner.messages_to_send.push_back(message);
            }
            partner.idle_cycles(1);
        }
        partner.idle_cycles(200);

        assert_lanes_keep_step(&partner);
        assert_clock_compensation(&partner);
        let decoded = decode(&partner);
        assert!(
            frames.len() > 70 && decoded.messages == messages,
            "{shape:?}"
        );
        assert!(decoded.pause_codes.iter().all(|&code| code == 0));
        let expected = if shape.streaming {
            (Vec::new(), Some(frames.concat()))
        } else {
            (frames, None)
        };
        assert!(
            (decoded.frames, decoded.open_frame) == expected,
            "{shape:?}"
        );
    }
}

#[test]
fn the_crc_is_the_vendors() {
    let (narrow, wide) = (
        with_flow_control(with_crc(plain(2, 1))),
        completing(with_crc(plain(4, 1))),
    );
    for (shape, checksum) in [(narrow, &b"\x6e\x90"[..]), (wide, b"\x26\x39\xf4\xcb")] {
        let mut partner = Partner::linked(shape);
        partner.frames_to_send = vec![b"123456789".to_vec(); 2].into();
        partner.idle_cycles(600);
        let on_wire = [b"123456789", checksum].concat();
        assert_eq!(decode(&partner).frames, [&on_wire[..]; 2]);
        if shape == wide {
            // The vendor's checker is deaf for two cycles after a frame.
            let (end, start) = (
                places(&partner.heard, ECP)[0],
                places(&partner.heard, SCP)[1],
            );
            assert_eq!(start / 2 - end / 2, 3);
        }

        for wrong in 0..=on_wire.len() {
            let mut bytes = on_wire.clone();
            bytes
                .iter_mut()
                .skip(wrong)
                .take(1)
                .for_each(|byte| *byte ^= 4);
            partner.say(&[&[SCP], &padded(&bytes)[..], &[ECP]].concat());
        }
        partner.idle_cycles(20);
        assert_eq!(partner.frames, [b"123456789"]);
        assert_eq!(partner.marked_frames, on_wire.len());
    }
}

#[test]
fn a_filling_buffer_sends_xoff_and_an_emptying_one_xon() {
    for shape in shapes_where(|shape| shape.native_flow.is_some()) {
        let mut partner = Partner::linked(shape);
        partner.user_is_ready = false;
        partner.idle_to_multiple_of(partner.pairs_per_cycle);
        partner.say(&[SCP]);
        partner.idle_to_multiple_of(partner.pairs_per_cycle);
        let word = vec![[1, 2]; partner.pairs_per_cycle];
        partner.until(|p| p.just_heard([SNF, 0xf0]), |p| p.say(&word));
        partner.idle_cycles(300);
        assert_eq!(decode(&partner).pause_codes.last(), Some(&0xf));
        partner.user_is_ready = true;
        partner.idle_cycles(300);
        assert_eq!(decode(&partner).pause_codes.last(), Some(&0));
    }
}

/// Says each code in turn, `cycles` apart, in the middle of a frame. Returns the core's longest
/// silence without its clock compensation, and whether that began before the frame's end.
fn pause_after(shape: AuroraShape, codes: &[u16], cycles: usize) -> (usize, bool) {
    let mut partner = Partner::linked(shape);
    partner.frames_to_send = vec![vec![7; 100 * shape.bytes()]; 20].into();
    partner.until(|p| p.just_heard([7, 7]), |p| p.idle_cycles(1));
    partner.idle(usize::from(codes[0]));
    let start = partner.cycle();
    for code in codes {
        partner.say(&[[SNF, code << 4]]);
        partner.idle_cycles(cycles);
    }
    partner.idle_cycles(500);

    let words = partner.heard.chunks(partner.pairs_per_cycle).skip(start);
    let is_frame = |&pair: &Pair| is_data(pair) || pair == SCP || pair == ECP;
    let is_busy: Vec<_> = words
        .filter(|word| word[0] != CC)
        .map(|word| word.iter().any(is_frame))
        .collect();
    let busy = places(&is_busy, true);
    assert!(is_busy.len() - busy.last().unwrap() < 5, "never resumed");
    let gaps = busy
        .windows(2)
        .rev()
        .map(|two| (two[1] - two[0] - 1, two[0]));
    let (silence, began) = gaps.max_by_key(|&(silence, _)| silence).unwrap();
    // The specification allows 256 symbol times, and the frame lasts for longer than this.
    (silence, began < 50)
}

#[test]
fn pause_codes_are_obeyed_for_as_long_as_they_say() {
    for shape in shapes_where(|shape| shape.native_flow.is_some()) {
        let at_once = shape.native_flow == Some(NativeFlowMode::Immediate);
        for code in 2..=8 {
            let (silence, is_early) = pause_after(shape, &[code], 0);
            let asked = 1 << code;
            let context = format!("{shape:?}, code {code}: {silence} cycles");
            assert!((asked..=asked + 2).contains(&silence), "{context}");
            assert_eq!(is_early, at_once, "{context}");
        }
        if at_once {
            assert_eq!(pause_after(shape, &[1], 0), (2, true));
            for (codes, cycles) in [([0xf, 0], 700), ([8, 0], 20), ([0xf, 9], 20)] {
                let (silence, _) = pause_after(shape, &codes, cycles);
                assert!(silence.abs_diff(cycles) <= 6, "{codes:?}: {silence}");
            }
        } else {
            assert!(pause_after(shape, &[0xf, 0], 700).0 > 590);
        }
    }
}

/// Sends frames as untidily as SP002 allows, and checks that all arrive.
fn assert_takes_untidy_frames(mut partner: Partner, shape: AuroraShape) {
    let mut random = Random::seed_from_u64(3);
    let (mut frames, mut messages) = (Vec::new(), Vec::new());
    let (mut frame_cycle, mut message_cycle) = (0, 0);
    for number in 0..600 {
        let count = random.random_range(1..=3 * shape.bytes());
        frames.push(random_bytes(&mut random, count));
        let data = padded(&with_checksum(shape, &frames[number]));
        let untidiness = [0.0, 0.1, 0.6][number / 10 % 3];
        for (index, pair) in [&[SCP], &data[..], &[ECP]].concat().into_iter().enumerate() {
            while random.random_bool(untidiness) {
                match random.random_range(0..5) {
                    0 => partner.say_on_all_lanes(&vec![CC; random.random_range(1..=9)]),
                    1 if shape.native_flow.is_some() => partner.say(&[[SNF, 0]]),
                    2 if shape.user_flow => {
                        // A cycle can hold only one message's data.
                        partner.until(|p| p.cycle() > message_cycle, |p| p.idle(1));
                        let size = random.random_range(0..8);
                        let message = random_bytes(&mut random, 2 * usize::from(size) + 2);
                        partner.say(&[&[[SUF, size << 5]], &padded(&message)[..]].concat());
                        message_cycle = partner.cycle();
                        messages.push(message);
                    }
                    _ => partner.idle(random.random_range(1..=3)),
                }
            }
            // Likewise one frame's data, which takes care of itself in words of under 8 bytes.
            if index == 1 && shape.bytes() >= 8 {
                partner.until(|p| p.cycle() > frame_cycle, |p| p.idle(1));
            }
            if is_data(pair) {
                frame_cycle = partner.cycle();
            }
            partner.say(&[pair]);
        }
    }
    partner.idle_cycles(40);
    let errors = [
        partner.marked_frames,
        partner.marked_messages,
        partner.frame_errors,
    ];
    assert_eq!(errors, [0; 3], "{shape:?}");
    assert!(
        partner.frames == frames && partner.messages == messages,
        "{shape:?}"
    );
}

#[test]
fn a_foreign_sender_may_put_anything_in_any_pair() {
    for shape in shapes_where(|shape| !shape.streaming) {
        assert_takes_untidy_frames(Partner::linked(shape), shape);
    }
}

#[test]
fn a_partner_with_2_byte_lanes_may_verify_in_the_second_half_of_our_words() {
    for (shape, first_pair) in [(plain(4, 1), 1), (plain(4, 4), 0)] {
        let mut partner = Partner::new(shape);
        partner.say_on_all_lanes(&SP[first_pair..]);
        partner.bring_lanes_up();
        partner.say_on_all_lanes(&[CC; 7]);
        partner.verify();
        assert_takes_untidy_frames(partner, shape);
    }
}

#[test]
fn each_frame_error_is_reported_and_spares_the_frames_around_it() {
    const DATA: Pair = [1, 2];
    let faults: [(&str, &[Pair]); 6] = [
        ("/SCP/ in a frame", &[SCP, DATA]),
        ("/ECP/ outside a frame", &[ECP]),
        ("an empty frame", &[SCP, ECP]),
        ("no /SCP/", &[DATA, DATA, ECP]),
        ("data after /P/", &[SCP, [1, P], DATA, ECP]),
        ("half an idle", &[SCP, DATA, [R, 3], DATA, ECP]),
    ];
    for shape in shapes_where(|shape| !shape.streaming) {
        let mut partner = Partner::linked(shape);
        let (pairs, frame) = (partner.pairs_per_cycle, b"intact".to_vec());
        let data = padded(&with_checksum(shape, &frame));
        for (name, fault) in faults {
            for (offset, gap) in (0..pairs).flat_map(|at| (0..=pairs).map(move |gap| (at, gap))) {
                partner.idle_to_multiple_of(pairs);
                partner.idle(offset);
                partner.say(&[&[SCP], &data[..], &[ECP]].concat());
                partner.idle(gap);
                partner.say(fault);
                partner.idle_cycles(2);
                partner.say(&[&[SCP], &data[..], &[ECP]].concat());
                partner.idle_cycles(24);

                let context = format!("{shape:?}: {name} at {offset}, {gap}");
                let frames = std::mem::take(&mut partner.frames);
                assert_eq!(frames, [&frame[..]; 2], "{context}");
                assert!(std::mem::take(&mut partner.frame_errors) > 0, "{context}");
                let marked = std::mem::take(&mut partner.marked_frames);
                assert!(marked > 0 || gap + 1 < pairs, "{context}");
            }
        }
        assert_eq!(partner.get("channel_up"), 1);
    }
}

#[test]
fn frames_that_share_a_wide_word_are_reported_and_never_mixed() {
    let mut partner = Partner::linked(plain(4, 4));
    for count in 1..40 {
        partner.idle_to_multiple_of(8);
        partner.say(&[SCP, [1, 2], ECP, SCP]);
        partner.say(&[&vec![[3, 4]; count][..], &[ECP]].concat());
        partner.idle_cycles(24);
        assert_eq!(std::mem::take(&mut partner.frames), [[1, 2]]);
        assert!(std::mem::take(&mut partner.frame_errors) > 0, "{count}");
    }
}

#[test]
fn a_message_that_claims_too_much_spares_the_next_frame() {
    for shape in shapes_where(|shape| shape.user_flow && !shape.streaming) {
        let mut partner = Partner::linked(shape);
        let data = padded(&with_checksum(shape, b"a frame after a message"));
        partner.say(&[&[[SUF, 0xe0], [1, 2], SCP], &data[..], &[ECP]].concat());
        partner.idle_cycles(24);
        assert_eq!(partner.frames, [b"a frame after a message"]);
        assert_eq!((partner.messages.len(), partner.marked_messages), (0, 1));
    }
}

#[test]
fn a_partner_that_restarts_cuts_its_frame_and_takes_the_channel_down() {
    for shape in shapes_where(|shape| !shape.streaming) {
        let mut partner = Partner::linked(shape);
        partner.say(&[&[SCP][..], &[[1, 2]; 40]].concat());
        partner.say_on_all_lanes(&SP.repeat(16));
        partner.idle_cycles(24);
        let outcome = (partner.frames.len(), partner.marked_frames);
        assert_eq!(
            (outcome, partner.get("channel_up")),
            ((0, 1), 0),
            "{shape:?}"
        );
    }
}

//! Two Aurora cores over modelled cables.

use linkloom_cores::aurora::{Aurora, AuroraShape};
use linkloom_plan::Traffic;
use linkloom_sim::aurora::{AuroraReport, Link, UP_WITHIN_CYCLES};
use linkloom_sim::line::{CommaByte, LineSettings, OpenCable, Received};
use linkloom_sim::symbol_port::SymbolPins;
use linkloom_sim::verilator::Library;
use linkloom_sim::{Observer, Random};
use rand::{Rng, SeedableRng};

use crate::aurora_support::*;
use crate::support::{library, sabotaged, verilog};

fn passing(
    library: &Library,
    shape: AuroraShape,
    traffic: &Traffic,
    line: impl Fn(usize) -> LineSettings,
) -> AuroraReport {
    let report = link(library, shape, traffic, line).run(traffic, 3.125, Observer::default());
    assert!(
        report.passed && report.details.frames.counts.delivered > 0,
        "{shape:?}\n{traffic:?}\n{report:?}"
    );
    assert!(
        report.details.up_cycles.unwrap() < UP_WITHIN_CYCLES,
        "{shape:?}\n{report:?}"
    );
    report.details
}

/// Lanes that differ in polarity, skew and where the comma lands.
fn untidy_lanes(seed: u64) -> impl Fn(usize) -> LineSettings {
    move |lane| {
        let mut random = Random::seed_from_u64(4 * seed + lane as u64);
        LineSettings {
            swapped: random.random(),
            comma_byte: CommaByte::Random,
            skew_symbols: random.random_range(0..=8),
            seed: random.random(),
            ..drifting()
        }
    }
}

#[test]
fn nothing_is_lost_at_saturation_with_the_ends_200_ppm_apart() {
    for shape in shapes() {
        let library = build(shape);
        let sink_stall = if shape.native_flow.is_some() {
            0.6
        } else {
            0.0
        };
        for (seed, (bytes, source_stall, sink_stall)) in (1..).zip([
            (1..=600, 0.0, 0.0),
            (1..=20, 0.0, sink_stall),
            (1..=600, 0.2, sink_stall),
            (1..=50, 0.7, 0.0),
        ]) {
            let traffic = Traffic {
                source_stall,
                sink_stall,
                seed,
                cycles: 60_000,
                ..saturating(bytes)
            };
            passing(&library, shape, &traffic, untidy_lanes(seed));
        }
    }
}

#[test]
fn logic_alone_takes_four_cycles_or_three_when_streaming() {
    for (shape, cycles) in [(plain(2, 1), 4), (stream(2, 1), 3)] {
        let wire = |_| LineSettings {
            latency: 0,
            length_m: 0.0,
            ..LineSettings::default()
        };
        let traffic = Traffic {
            load: 0.1,
            cycles: 4000,
            ..saturating(2..=64)
        };
        let latency = passing(&build(shape), shape, &traffic, wire).frames.latency;
        assert_eq!((latency.min, latency.p50), (cycles, cycles));
    }
}

#[test]
fn efficiency_is_at_the_formats_limit() {
    let library = build(plain(2, 1));
    for (bytes, floor) in [(8, 0.6658), (64, 0.9399), (8192, 0.9982)] {
        let traffic = Traffic {
            cycles: 200_000,
            ..saturating(bytes..=bytes)
        };
        let throughput = passing(&library, plain(2, 1), &traffic, |_| drifting())
            .frames
            .throughput;
        assert!(throughput > floor, "{bytes} bytes: {throughput}");
    }
    let gbps = passing(
        &build(stream(2, 1)),
        stream(2, 1),
        &saturating(64..=64),
        |_| drifting(),
    )
    .payload_gbps;
    assert!((gbps - 2.497).abs() < 0.0001, "{gbps}");
}

/// One flipped bit at a time, far enough apart that none hides another.
#[test]
fn every_frame_that_a_flipped_bit_touches_arrives_marked() {
    for shape in shapes() {
        let traffic = Traffic {
            load: 0.7,
            cycles: 120_000,
            ..saturating(1..=100)
        };
        let mut link = link(&build(shape), shape, &traffic, untidy_lanes(1));
        link.run_until(UP_WITHIN_CYCLES, Link::is_up).unwrap();
        link.has_traffic = true;
        let mut random = Random::seed_from_u64(2);
        for _ in 0..600 {
            link.run_until(random.random_range(150..250), |_| false);
            let lane = random.random_range(0..shape.channel.lanes);
            link.wiring.cables(0)[lane]
                .flip_next(1 << random.random_range(0..10 * shape.channel.bytes));
        }
        link.run_until(15_000, |_| false);
        let ((counts, marked), errors) = (link.totals(), link.errors());
        let context = format!("{shape:?}\n{counts:?}, {marked} marked, {errors:?}");

        assert_eq!(
            [counts.corrupted, counts.duplicated, counts.reordered],
            [0; 3],
            "{context}"
        );
        assert!(marked > 100 && errors.soft_errors > 300, "{context}");
        assert!(
            link.is_up() && (errors.hard_errors > 0 || counts.lost == 0),
            "{context}"
        );
    }
}

#[test]
fn the_crc_catches_what_the_line_code_misses() {
    let noisy = |_| LineSettings {
        ber: 2e-3,
        ..drifting()
    };
    let corrupted = |shape| {
        let traffic = Traffic {
            cycles: 1_500_000,
            ..saturating(20..=20)
        };
        let report =
            link(&build(shape), shape, &traffic, noisy).run(&traffic, 3.125, Observer::default());
        assert!(
            report.details.frames.counts.delivered > 10_000,
            "{report:?}"
        );
        assert_eq!(report.passed, report.details.frames.counts.corrupted == 0);
        report.details.frames.counts.corrupted
    };
    assert!(corrupted(plain(4, 1)) > 0);
    assert_eq!(corrupted(completing(with_crc(plain(4, 1)))), 0);
}

#[test]
fn the_receive_buffer_is_deep_enough_for_its_cable() {
    let shape = with_flow_control(plain(2, 2));
    let traffic = Traffic {
        sink_stall: 0.99,
        cycles: 30_000,
        ..saturating(500..=600)
    };
    let with_delay = |latency| {
        link(&build(shape), shape, &traffic, |_| LineSettings {
            latency,
            ..drifting()
        })
        .run(&traffic, 3.125, Observer::default())
    };
    let (as_sized, far_longer) = (with_delay(96), with_delay(230));
    assert!(as_sized.passed, "{as_sized:?}");
    let details = &far_longer.details;
    assert!(
        !far_longer.passed && details.errors.overflows > 0 && details.damaged > 0,
        "{far_longer:?}"
    );
    assert_eq!(details.frames.counts.corrupted, 0);
}

/// Disturbs a link at a random moment, during bring-up or after it.
fn recovery_trial(library: &Library, shape: AuroraShape, seed: u64) {
    let mut random = Random::seed_from_u64(seed);
    let open_cable = if random.random() {
        OpenCable::Noise
    } else {
        OpenCable::Silence
    };
    let (reports_loss, latency) = (random.random(), random.random_range(0..=96));
    let line = |lane| LineSettings {
        obeys_align: seed.is_multiple_of(2),
        open_cable,
        reports_loss,
        latency,
        ..untidy_lanes(seed)(lane)
    };
    let traffic = Traffic {
        load: 0.8,
        seed,
        ..saturating(1..=200)
    };
    let mut link = link(library, shape, &traffic, line);
    link.has_traffic = true;
    link.run_until(random.random_range(0..4000), |_| false);

    let (kind, end, cycles) = (
        random.random_range(0..3),
        random.random_range(0..2),
        1 << random.random_range(0..12),
    );
    let directions = [vec![], vec![end], vec![0, 1]][kind].clone();
    let lasts = if kind == 0 { cycles } else { cycles + 20 };
    link.ends[end].reset_cycles = if kind == 0 { lasts } else { 0 };
    directions.iter().for_each(|&from| {
        link.wiring
            .cables(from)
            .iter_mut()
            .for_each(|line| line.unplug())
    });
    let mut fell = [false; 2];
    let mut watch = |link: &Link| {
        (0..2).for_each(|end| fell[end] |= !link.ends[end].is_up());
        fell == [true; 2]
    };
    for _ in 0..lasts {
        link.step();
        watch(&link);
    }
    let context = format!("{shape:?}, seed {seed}: kind {kind} at end {end} for {lasts} cycles");
    assert!(
        lasts < 500 || link.ends.iter().all(|end| !end.is_up()),
        "stayed up: {context}"
    );
    directions.iter().for_each(|&from| {
        link.wiring
            .cables(from)
            .iter_mut()
            .for_each(|line| line.plug())
    });

    let falling = link
        .run_until(500, &mut watch)
        .unwrap_or_else(|| panic!("never fell: {context}"));
    // An end can still be up from before, with the news on its way.
    link.run_until(300, |_| false);
    assert!(
        link.run_until(UP_WITHIN_CYCLES - 300 - falling, Link::is_up)
            .is_some(),
        "never returned: {context}"
    );
    let before = link.totals().0;
    assert!(
        link.run_until(1500, |link| !link.is_up()).is_none(),
        "fell again: {context}"
    );
    let after = link.totals().0;
    assert!(
        after.delivered > before.delivered,
        "carried nothing: {context}"
    );
    assert!(
        shape.streaming || [after.corrupted, after.duplicated, after.reordered] == [0; 3],
        "{after:?}: {context}"
    );
}

#[test]
fn a_link_falls_and_returns_after_any_unplugging_or_reset() {
    for (shape, trials) in shapes()
        .into_iter()
        .zip(std::iter::once(1000).chain(std::iter::repeat(40)))
    {
        let library = build(shape);
        (0..trials).for_each(|seed| recovery_trial(&library, shape, seed));
    }
}

#[test]
fn status_names_the_step_that_a_link_is_stuck_in() {
    let (shape, traffic) = (plain(2, 1), Traffic::default());
    let mut link = link(&build(shape), shape, &traffic, |_| drifting());
    link.wiring.cables(0)[0].unplug();
    link.run_until(2000, |_| false);
    let moved = link.run_until(30_000, |link| {
        [link.ends[0].status(), link.ends[1].status()] != [2, 1]
    });
    assert_eq!(
        moved, None,
        "the deaf end aligns, and the other waits to be acknowledged"
    );
}

#[test]
fn noise_on_an_open_cable_never_brings_a_link_up() {
    for shape in [plain(2, 1), stream(2, 1), plain(4, 1)] {
        let (library, traffic) = (build(shape), Traffic::default());
        let noise = |_| LineSettings {
            open_cable: OpenCable::Noise,
            reports_loss: false,
            ..drifting()
        };
        let mut link = link(&library, shape, &traffic, noise);
        (0..2).for_each(|end| link.wiring.cables(end)[0].unplug());
        assert_eq!(
            link.run_until(1_000_000, |link| link
                .ends
                .iter()
                .any(|end| end.status() > 2)),
            None
        );

        // Harder than real noise: no symbol is invalid, and commas abound.
        let (pins, mut model) = (
            SymbolPins::find(&library, "phy").unwrap(),
            library.instantiate(),
        );
        let (channel_up, mut random) =
            (library.pin("channel_up").unwrap(), Random::seed_from_u64(1));
        for _ in 0..1_000_000 {
            let k = random.random::<u8>() & random.random::<u8>() & ((1 << pins.bytes) - 1);
            let bytes = [0, 1, 2, 3].map(|byte| {
                if k >> byte & 1 == 1 {
                    0xbc
                } else {
                    random.random()
                }
            });
            let data = u32::from_le_bytes(bytes) & (u32::MAX >> (32 - 8 * pins.bytes));
            pins.receive(&mut model, |_, _| Received {
                data,
                k,
                ..Received::default()
            });
            model.settle();
            assert!(!model.is_high(channel_up), "{shape:?}");
            model.rise();
        }
    }
}

#[test]
fn a_broken_link_is_caught() {
    let shape = plain(2, 1);
    let traffic = Traffic {
        cycles: 400_000,
        ..saturating(1..=200)
    };
    for (file, from, to, ber, complaint) in [
        (
            "dut__pacer.v",
            "assign compensate = compensating;",
            "assign compensate = 1'b0;",
            0.0,
            "no bit flipped",
        ),
        (
            "dut__packer.v",
            "assign m_axis_tuser = out_damaged;",
            "assign m_axis_tuser = 1'b0;",
            1e-5,
            "corrupted",
        ),
    ] {
        let library = library(&sabotaged(verilog(&Aurora::new(shape)), file, from, to));
        let report = link(&library, shape, &traffic, |_| LineSettings {
            ber,
            ..drifting()
        })
        .run(&traffic, 3.125, Observer::default());
        assert!(report.failures.concat().contains(complaint), "{report:?}");
    }
}

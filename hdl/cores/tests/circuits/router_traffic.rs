//! The router's Verilog under traffic.

use linkloom_cores::router::{Router, RouterShape};
use linkloom_plan::{Pattern, TraceFrame, Traffic};
use linkloom_sim::router::{RouterReport, simulate};
use linkloom_sim::verilator::Library;
use linkloom_sim::{Observer, Report};

use crate::support::{library, sabotaged, verilog};

const REFERENCE: RouterShape = RouterShape {
    ports: 8,
    width: 16,
    vcs: 1,
    buffer: 16,
    keep: false,
};

fn build(shape: RouterShape) -> Library {
    library(&verilog(&Router::new(shape)))
}

fn run(library: &Library, traffic: Traffic) -> Report<RouterReport> {
    simulate(library, &traffic, Observer::default()).unwrap()
}

fn passing(library: &Library, traffic: Traffic) -> RouterReport {
    let report = run(library, traffic);
    assert!(report.passed, "{report:?}");
    assert!(report.details.frames.counts.delivered > 0);
    report.details
}

fn saturating(bytes: usize) -> Traffic {
    Traffic {
        load: 1.0,
        bytes: bytes..=bytes,
        ..Traffic::default()
    }
}

#[test]
fn every_frame_arrives_intact_and_in_order() {
    for (ports, width, vcs, buffer, keep) in [
        (2, 8, 1, 2, true),
        (2, 128, 16, 4096, true),
        (5, 32, 3, 3, true),
        (8, 16, 2, 16, false),
        (13, 64, 4, 100, true),
        (56, 16, 1, 16, true),
    ] {
        let library = build(RouterShape {
            ports,
            width,
            vcs,
            buffer,
            keep,
        });
        let misaddressed = if ports.is_power_of_two() { 0.0 } else { 0.1 };
        for (seed, pattern) in (1..).zip(Pattern::NAMED) {
            for (bytes, source_stall, sink_stall) in
                [(1..=4, 0.0, 0.0), (1..=300, 0.3, 0.1), (1..=60, 0.05, 0.7)]
            {
                let cycles = 40_000 / ports as u64;
                let traffic = Traffic {
                    pattern: pattern.clone(),
                    load: 1.0,
                    bytes,
                    cycles,
                    source_stall,
                    sink_stall,
                    misaddressed,
                    seed,
                };
                let report = passing(&library, traffic);
                assert_eq!(report.dropped > 0, misaddressed > 0.0);
            }
        }
    }
}

#[test]
fn a_frame_may_be_far_longer_than_the_buffers() {
    passing(
        &build(REFERENCE),
        Traffic {
            cycles: 1,
            ..saturating(200_000)
        },
    );
}

#[test]
fn idle_latency_is_two_cycles_or_three_through_block_ram() {
    let frames = (0..64).map(|n| TraceFrame {
        cycle: 50 * n as u64,
        source: n / 8,
        destination: n % 8,
        bytes: 8,
    });
    let traffic = Traffic {
        pattern: Pattern::Trace(frames.collect()),
        ..Traffic::default()
    };
    for (shape, cycles) in [
        (REFERENCE, 2),
        (
            RouterShape {
                vcs: 2,
                ..REFERENCE
            },
            2,
        ),
        (
            RouterShape {
                buffer: 512,
                ..REFERENCE
            },
            3,
        ),
    ] {
        let latency = passing(&build(shape), traffic.clone()).frames.latency;
        assert_eq!((latency.min, latency.max), (cycles, cycles), "{shape:?}");
    }
}

#[test]
fn saturation_is_reported_as_such_and_does_not_regress() {
    for (vcs, floor) in [(1, 0.605), (2, 0.69)] {
        let library = build(RouterShape { vcs, ..REFERENCE });
        let frames = passing(&library, saturating(32)).frames;
        assert!(
            frames.saturated && !frames.deadlocked && frames.throughput > floor,
            "{frames:?}"
        );
        let light = passing(
            &library,
            Traffic {
                load: 0.3,
                ..saturating(32)
            },
        )
        .frames;
        assert!(
            !light.saturated && (light.throughput - 0.3).abs() < 0.01,
            "{light:?}"
        );
    }
}

#[test]
fn one_word_frames_flow_at_full_rate() {
    let traffic = Traffic {
        pattern: Pattern::Neighbour,
        cycles: 10_000,
        ..saturating(2)
    };
    assert!(passing(&build(REFERENCE), traffic).frames.throughput > 0.999);
}

#[test]
fn an_output_serves_its_inputs_in_turn() {
    let library = build(REFERENCE);
    let pin = |name: &str| library.pin(name).unwrap();
    let mut model = library.instantiate();
    model.reset();
    model.set(pin("m0_axis_tready"), true);
    for input in [1, 2, 6] {
        model.set(pin(&format!("s{input}_axis_tvalid")), true);
        model.set(pin(&format!("s{input}_axis_tlast")), true);
    }
    let mut served = Vec::new();
    for _ in 0..32 {
        model.settle();
        served.extend(
            model
                .is_high(pin("m0_axis_tvalid"))
                .then(|| model.get(pin("m0_axis_tid"))),
        );
        model.rise();
    }
    assert_eq!(served, [1, 2, 6].repeat(10));
}

#[test]
fn one_cycle_of_reset_drops_everything_inside() {
    for shape in [
        REFERENCE,
        RouterShape {
            buffer: 512,
            ..REFERENCE
        },
    ] {
        let library = build(shape);
        let pin = |name: &str| library.pin(name).unwrap();
        let mut model = library.instantiate();
        let mut offers_after = |cycles, offering: bool, reset: bool| {
            model.set(pin("s3_axis_tvalid"), offering);
            if reset {
                model.reset();
            }
            (0..cycles).fold(false, |seen, _| {
                model.settle();
                let valid = model.is_high(pin("m0_axis_tvalid"));
                model.rise();
                seen || valid
            })
        };
        assert!(offers_after(600, true, false));
        assert!(!offers_after(50, false, true));
    }
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let library = build(REFERENCE);
    let with_seed = |seed| {
        passing(
            &library,
            Traffic {
                seed,
                cycles: 5000,
                sink_stall: 0.2,
                ..Traffic::default()
            },
        )
    };
    assert_eq!(with_seed(7), with_seed(7));
    assert_ne!(with_seed(7), with_seed(8));
}

fn failures_with(file: &str, from: &str, to: &str) -> String {
    let shape = RouterShape {
        ports: 3,
        ..REFERENCE
    };
    let library = library(&sabotaged(verilog(&Router::new(shape)), file, from, to));
    let report = run(
        &library,
        Traffic {
            cycles: 5000,
            sink_stall: 0.2,
            misaddressed: 0.1,
            ..saturating(8)
        },
    );
    assert!(!report.passed);
    report.failures.join("\n")
}

#[test]
fn a_broken_router_is_caught() {
    for (file, from, to, complaint) in [
        (
            "dut__queue.v",
            "assign word = head_word;",
            "assign word = head_word & 16'hfffe;",
            "corrupted",
        ),
        (
            "dut__output.v",
            "chosen <= arbiter0_successor",
            "chosen <= chosen",
            "deadlock: no word has moved",
        ),
        (
            "dut__output.v",
            "departure_last && departure_ready",
            "departure_last",
            "before it was taken",
        ),
        (
            "dut__ingress.v",
            "assign dropped = just_dropped;",
            "assign dropped = 1'b0;",
            "`dropped` showed 0",
        ),
    ] {
        let failures = failures_with(file, from, to);
        assert!(failures.contains(complaint), "{failures}");
    }
}

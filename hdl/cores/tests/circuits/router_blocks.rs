//! Each block of the router matches rust-hdl's simulator, and its Verilog is portable.

use linkloom_cores::primitives::{Fifo, Ram, RamStyle, RoundRobin};
use linkloom_cores::router::{
    Channels, Ingress, Output, Pace, Queue, QueueShape, Router, RouterShape, Switch,
};
use linkloom_cores::stream::{AxisIn, WordsIn};
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use rand::Rng;

use crate::support::{assert_portable, library, run_in_icarus, sabotaged, verilog};

const CHANNELLED: Pace = Pace::Channelled(Channels {
    vcs: 3,
    vc_offset: 2,
    detouring: None,
    classes: None,
});

fn fifo_to(outputs: &[usize]) -> QueueShape {
    QueueShape {
        depth: 4,
        outputs: outputs.iter().copied().map(Some).collect(),
        behind_credits: false,
        channels: 0..3,
        detours: 0,
    }
}

fn scramble_words(words: &mut WordsIn, random: &mut Random) {
    words.valid.next = random.random_bool(0.6);
    words.last.next = random.random_bool(0.3);
    scramble(&mut words.word, random);
    scramble(&mut words.tag, random);
}

fn scramble_axis(axis: &mut AxisIn, random: &mut Random) {
    axis.tvalid.next = random.random_bool(0.6);
    axis.tlast.next = random.random_bool(0.3);
    for wire in [&mut axis.tdata, &mut axis.tkeep, &mut axis.tdest] {
        scramble(wire, random);
    }
}

#[test]
fn ram() {
    for style in [RamStyle::Distributed, RamStyle::Block] {
        compare(Ram::new(8, 9, style), 1000, |ram, random| {
            ram.write.next = random.random();
            for wire in [
                &mut ram.write_address,
                &mut ram.write_data,
                &mut ram.read,
                &mut ram.read_address,
            ] {
                scramble(wire, random);
            }
            Some(&mut ram.clock)
        })
        .unwrap();
    }
}

#[test]
fn fifo() {
    for depth in [2, 5, 70] {
        compare(Fifo::new(depth, 7), 4000, |fifo, random| {
            fifo.rst.next = random.random_bool(0.002);
            fifo.in_valid.next = random.random_bool(0.6);
            fifo.out_ready.next = random.random_bool(0.4);
            scramble(&mut fifo.in_data, random);
            Some(&mut fifo.clock)
        })
        .unwrap();
    }
}

#[test]
fn round_robin() {
    compare(RoundRobin::new(7), 2000, |arbiter, random| {
        scramble(&mut arbiter.request, random);
        scramble(&mut arbiter.current, random);
        None
    })
    .unwrap();
}

#[test]
fn round_robin_picks_the_first_request_after_the_current_one() {
    const COUNT: usize = 21;
    let library = library(&verilog(&RoundRobin::new(COUNT)));
    let [request, current, successor] =
        ["request", "current", "successor"].map(|name| library.pin(name).unwrap());
    let mut model = library.instantiate();
    for (first, second, at) in
        (0..COUNT.pow(3)).map(|n| (n % COUNT, n / COUNT % COUNT, n / COUNT.pow(2)))
    {
        model.set(request, 1_u32 << first | 1 << second);
        model.set(current, at as u8);
        model.settle();
        let expected = (1..=COUNT)
            .map(|step| (at + step) % COUNT)
            .find(|n| [first, second].contains(n));
        assert_eq!(
            Some(model.get(successor) as usize),
            expected,
            "{first} and {second} after {at}"
        );
    }
}

#[test]
fn queue() {
    compare(
        Queue::new(&fifo_to(&[0, 1, 2]), 8, Pace::Registered),
        4000,
        |queue, random| {
            queue.rst.next = random.random_bool(0.03);
            scramble_words(&mut queue.arrival, random);
            scramble(&mut queue.grant, random);
            Some(&mut queue.clock)
        },
    )
    .unwrap();
}

#[test]
fn output() {
    compare(
        Output::new(
            5,
            8,
            CHANNELLED,
            &[vec![0, 1, 4], vec![2], vec![0, 1, 2, 3, 4]],
        ),
        2000,
        |output, random| {
            output.rst.next = random.random_bool(0.01);
            output.departure.ready.next = random.random();
            for wire in [
                &mut output.request,
                &mut output.valid,
                &mut output.blocked,
                &mut output.last,
            ]
            .into_iter()
            .chain(&mut output.word)
            .chain(&mut output.asking)
            {
                scramble(wire, random);
            }
            Some(&mut output.clock)
        },
    )
    .unwrap();
}

#[test]
fn switch_with_missing_crosspoints() {
    compare(
        Switch::new(
            &[&[2, 0][..], &[1], &[0, 1]].map(fifo_to),
            &[3, 1, 3],
            8,
            CHANNELLED,
        ),
        2000,
        |switch, random| {
            switch.rst.next = random.random_bool(0.05);
            switch
                .blocked
                .iter_mut()
                .for_each(|wire| scramble(wire, random));
            switch
                .arrival
                .iter_mut()
                .for_each(|words| scramble_words(words, random));
            switch
                .departure
                .iter_mut()
                .for_each(|words| words.ready.next = random.random());
            Some(&mut switch.clock)
        },
    )
    .unwrap();
}

const ODD: RouterShape = RouterShape {
    ports: 5,
    width: 32,
    vcs: 3,
    buffer: 3,
    keep: true,
};

#[test]
fn ingress() {
    compare(Ingress::new(ODD), 2000, |ingress, random| {
        ingress.rst.next = random.random_bool(0.01);
        scramble_axis(&mut ingress.s_axis, random);
        ingress
            .channel
            .iter_mut()
            .for_each(|words| words.ready.next = random.random());
        Some(&mut ingress.clock)
    })
    .unwrap();
}

#[test]
fn router() {
    for shape in [
        ODD,
        RouterShape {
            ports: 8,
            width: 16,
            vcs: 1,
            buffer: 16,
            keep: false,
        },
    ] {
        compare(Router::new(shape), 1000, |router, random| {
            router.rst.next = random.random_bool(0.005);
            router
                .s_axis
                .iter_mut()
                .for_each(|axis| scramble_axis(axis, random));
            router
                .m_axis
                .iter_mut()
                .for_each(|axis| axis.tready.next = random.random());
            Some(&mut router.clock)
        })
        .unwrap();
    }
}

#[test]
fn the_verilog_is_portable_at_the_edges_of_every_range() {
    for (ports, width, vcs, buffer, keep) in [
        (2, 8, 1, 2, false),
        (2, 8, 16, 4096, true),
        (3, 128, 2, 65, true),
        (8, 16, 2, 16, false),
        (13, 64, 5, 33, true),
        (17, 8, 16, 2, true),
        (64, 16, 1, 64, true),
    ] {
        assert_portable(&verilog(&Router::new(RouterShape {
            ports,
            width,
            vcs,
            buffer,
            keep,
        })));
    }
}

#[test]
fn the_check_for_x_can_fail() {
    let rtl = sabotaged(
        verilog(&Router::new(ODD)),
        "dut__lut_ram.v",
        "word_index < 3",
        "word_index < 0",
    );
    assert!(run_in_icarus(&rtl).starts_with("X at"));
}

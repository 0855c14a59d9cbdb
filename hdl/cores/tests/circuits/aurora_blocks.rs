//! Every block of the Aurora core matches rust-hdl's simulator, and its Verilog is portable.

use linkloom_cores::aurora::{Aurora, Deframer, FlowFilter, NativeFlow, ReceiveBuffer};
use linkloom_cores::lane::Pacer;
use linkloom_sim::lockstep::{compare, scramble};
use rand::Rng;

use crate::aurora_support::{plain, shapes, stream, with_crc, with_flow_control};
use crate::support::{assert_portable, verilog};

#[test]
fn the_verilog_is_portable() {
    for shape in shapes() {
        assert_portable(&verilog(&Aurora::new(shape)));
    }
}

/// Random symbols would never bring a link up, so the core talks to itself over a noisy line.
#[test]
fn whole_cores_in_loopback() {
    for shape in [
        with_flow_control(with_crc(plain(4, 1))),
        plain(2, 3),
        stream(2, 1),
    ] {
        let mut words_received = 0;
        compare(Aurora::new(shape), 2500, |core, random| {
            let phy = &mut core.phy;
            phy.rx_data.next = phy.tx_data.val();
            phy.rx_k.next = phy.tx_k.val();
            phy.rx_error.next = 0.into();
            if random.random_bool(0.004) && core.channel_up.val() {
                for wire in [&mut phy.rx_data, &mut phy.rx_k, &mut phy.rx_error] {
                    scramble(wire, random);
                }
            }
            core.s_axis.tvalid.next = random.random_bool(0.8);
            core.s_axis.tlast.next = random.random_bool(0.2);
            core.s_ufc.valid.next = random.random_bool(0.05).into();
            for wire in [
                &mut core.s_axis.tdata,
                &mut core.s_axis.tkeep,
                &mut core.m_axis_tready,
                &mut core.s_ufc.data,
                &mut core.s_ufc.size,
            ] {
                scramble(wire, random);
            }
            words_received += usize::from(core.m_axis.tvalid.val());
            Some(&mut core.clock)
        })
        .unwrap();
        assert!(words_received > 200, "{shape:?}");
    }
}

#[test]
fn pacer_over_a_whole_period() {
    compare(Pacer::new(4, true), 5100, |pacer, _| Some(&mut pacer.clock)).unwrap();
}

#[test]
fn deframer() {
    compare(Deframer::new(5), 2000, |deframer, random| {
        let sorted = &mut deframer.sorted;
        for wire in [
            &mut sorted.bytes,
            &mut sorted.data,
            &mut sorted.padded,
            &mut sorted.start,
            &mut sorted.end,
        ] {
            scramble(wire, random);
        }
        sorted.bad.next =
            (random.random::<u8>() & random.random::<u8>() & random.random::<u8>()).into();
        deframer.rst.next = random.random_bool(0.01);
        Some(&mut deframer.clock)
    })
    .unwrap();
}

#[test]
fn flow_filter() {
    compare(FlowFilter::new(3, true, true), 2000, |filter, random| {
        for pair in &mut filter.pair {
            scramble(pair, random);
        }
        filter.open.next = random.random_bool(0.99);
        Some(&mut filter.clock)
    })
    .unwrap();
}

#[test]
fn native_flow() {
    compare(NativeFlow::new(20), 4000, |flow, random| {
        flow.open.next = random.random_bool(0.99);
        for input in [&mut flow.tick, &mut flow.period_ends, &mut flow.has_pause] {
            input.next = random.random_bool(0.05);
        }
        for input in [&mut flow.is_waiting, &mut flow.congested, &mut flow.go] {
            input.next = random.random_bool(0.9);
        }
        scramble(&mut flow.pause_code, random);
        Some(&mut flow.clock)
    })
    .unwrap();
}

#[test]
fn receive_buffer_to_overflow() {
    compare(
        ReceiveBuffer::new(2, 32, 4, false),
        4000,
        |buffer, random| {
            buffer.rst.next = random.random_bool(0.002);
            buffer.s_axis.tvalid.next = random.random_bool(0.7);
            buffer.s_axis.tlast.next = random.random_bool(0.2);
            buffer.m_axis_tready.next = random.random_bool(0.5);
            scramble(&mut buffer.s_axis.tdata, random);
            Some(&mut buffer.clock)
        },
    )
    .unwrap();
}

//! The bus slaves and the frames' FIFOs, as blocks. `tests/cli/processor` has them in whole cores.

use linkloom_cores::control::{BusKind, ControlShape, CoreKind};
use linkloom_cores::frames::Frames;
use linkloom_cores::processor::{PATIENCE_BITS, Processor};
use linkloom_cores::takeover::StreamShape;
use linkloom_registers::frames as map;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::verilator::{Library, Model};
use linkloom_verilog::dialect::Word;
use rand::Rng;

use crate::support::{assert_portable, library, verilog};

fn processor(bus: BusKind, has_bus_clock: bool) -> Processor {
    let shape = ControlShape {
        core: CoreKind::Aurora,
        links: 1,
        node_bits: 0,
        design_hash: 0,
        clock_khz: 0,
        uart_divisor: None,
        bus: Some(bus),
        has_bus_clock,
        longest_frame: Some(64),
        tester: false,
        traffic: false,
        tuning: false,
        awaits_number: false,
        trees: 0,
        global_counter: false,
        is_adaptive: false,
        classes: 0,
        memory: None,
    };
    Processor::new(&shape).unwrap()
}

/// An AXI4-Lite master that writes, and a hub that answers at once.
struct Writer {
    library: Library,
    model: Model,
    written: Vec<u128>,
}

impl Writer {
    fn set(&mut self, name: &str, value: u128) {
        self.model.set(self.library.pin(name).unwrap(), value);
    }

    fn get(&self, name: &str) -> u128 {
        self.model.get(self.library.pin(name).unwrap())
    }

    fn pulse(&mut self, clock: &str) {
        for level in [0, 1] {
            self.set(clock, level);
            self.model.evaluate();
        }
    }

    /// The response, with that many cycles of the core's clock in every 8 of the bus's.
    fn write(&mut self, value: u128, core_cycles: usize) -> u128 {
        self.set("s_axi_wdata", value);
        self.set("s_axi_awvalid", 1);
        for cycle in 0..2 << PATIENCE_BITS {
            for _ in cycle * core_cycles / 8..(cycle + 1) * core_cycles / 8 {
                let request = self.get("hub_request");
                self.written
                    .extend((request == 1).then_some(self.get("hub_write_data")));
                self.set("hub_done", request);
                self.pulse("clk");
            }
            self.pulse("s_axi_aclk");
            if self.get("s_axi_bvalid") == 1 {
                self.set("s_axi_awvalid", 0);
                return self.get("s_axi_bresp");
            }
        }
        panic!("no response");
    }
}

#[test]
fn a_write_is_made_once_at_any_ratio_of_clocks_and_fails_for_good_without_one() {
    let library = library(&verilog(&processor(BusKind::Axi4Lite, true)));
    let mut writer = Writer {
        model: library.instantiate(),
        library,
        written: Vec::new(),
    };
    for name in [
        "s_axi_aresetn",
        "s_axi_wvalid",
        "s_axi_wstrb",
        "s_axi_bready",
    ] {
        writer.set(name, u128::MAX);
    }
    for speed in [1, 7, 8, 13, 120] {
        writer.written.clear();
        assert!((1..20).all(|value| writer.write(value, speed) == 0));
        assert_eq!([writer.write(20, 0), writer.write(21, 0)], [2, 2]);
        assert_eq!(writer.write(22, speed), 0);
        assert_eq!(writer.written, (1..20).chain([22]).collect::<Vec<_>>());
    }
}

#[test]
fn the_slaves_translate() {
    for (bus, has_clock) in [(BusKind::Axi4Lite, false), (BusKind::Plb34, true)] {
        let (mut calls, mut requests) = (0, 0);
        compare(processor(bus, has_clock), 3000, |block, random| {
            let (axi, plb) = (&mut block.s_axi, &mut block.plb);
            for wire in [
                &mut axi.awaddr,
                &mut axi.awvalid,
                &mut axi.wdata,
                &mut axi.wvalid,
                &mut axi.bready,
                &mut axi.araddr,
                &mut axi.arvalid,
                &mut axi.rready,
                &mut plb.rnw,
                &mut plb.masterid,
                &mut plb.wrdbus,
                &mut plb.point_to_point,
                &mut block.wants_attention,
                &mut block.hub.read_data,
            ] {
                scramble(wire, random);
            }
            let mut rarely = || Word::from(random.random_ratio(1, 40));
            (axi.aresetn.next, axi.wstrb.next) = (!rarely(), Word::ones(4) ^ rarely());
            (plb.rst.next, plb.abort.next, plb.size.next) = (rarely(), rarely(), rarely());
            plb.pavalid.next = !rarely();
            plb.abus.next = Word::new(32, random.random_range(0..70_000));
            plb.be.next = Word::new(8, [0x0f, 0xf0, 0xff][random.random_range(0..3)]);
            block.rst.next = random.random_ratio(1, 300);
            (block.hub.done.next, block.hub.failed.next) = random.random();
            requests += usize::from(block.hub.request.val());

            // The clocks take turns, and the bus's is a plain wire.
            let is_bus_turn = has_clock && calls / 2 % 2 == 0;
            plb.clk.next = (is_bus_turn && calls % 2 == 1).into();
            calls += 1;
            block.clock.next = false.into();
            (!is_bus_turn).then_some(&mut block.clock)
        })
        .unwrap();
        assert!(requests > 50, "{requests}");
    }
}

#[test]
fn the_fifos_translate_and_drop_what_is_too_long() {
    let frames = || {
        Frames::new(
            StreamShape {
                bytes: 6,
                node_bits: 0,
            },
            20,
            false,
        )
    };
    assert_portable(&verilog(&frames()));
    let (mut calls, mut sent, mut lengths) = (0, 0, Vec::new());
    compare(frames(), 4000, |block, random| {
        let cycle = calls / 2;
        calls += 1;
        let script = [
            map::CONTROL,
            map::SEND,
            map::SEND_DATA,
            map::STATUS,
            map::RECEIVE_DATA,
            map::RELEASE,
            map::DROPPED,
        ];
        let register = script[cycle / 8 % script.len()];
        block.rst.next = cycle < 2;
        block.bus.start.next = cycle % 8 == 2;
        block.bus.write.next = register.access.is_writable();
        block.bus.address.next = Word::new(14, register.address(0) / 4);
        block.bus.write_data.next = Word::new(32, (cycle / 8 % 11) | 1);
        block.loan.may_send.next = true;
        block.loan.sent.tready.next = random.random();
        block.loan.received.tvalid.next = random.random_ratio(1, 4);
        block.loan.received.tlast.next = random.random_ratio(1, 4);
        block.loan.received.tkeep.next = Word::ones(6);
        scramble(&mut block.loan.received.tdata, random);
        sent += usize::from(block.loan.sent.tvalid.val());
        let status = block.bus.read_data.val().to_u128() as u32;
        if register == map::STATUS && map::HAS_FRAME.get(status) == 1 {
            lengths.push(map::RECEIVED_LENGTH.get(status));
        }
        Some(&mut block.clock)
    })
    .unwrap();
    lengths.sort();
    lengths.dedup();
    assert!(sent > 20);
    assert_eq!(lengths, [6, 12, 18]);
}

//! The register blocks, each against rust-hdl's simulator.

use linkloom_cores::control::bus::AccessIn;
use linkloom_cores::control::{Bank, Hub};
use linkloom_registers::{link, node};
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_verilog::dialect::Word;
use rand::Rng;

/// Accesses that mostly fall among the first few blocks.
fn scramble_access(bus: &mut AccessIn, random: &mut Random) {
    bus.start.next = random.random();
    bus.write.next = random.random();
    bus.by_mail.next = random.random();
    let address = random.random_range(0..5_u32) * 32 + random.random_range(0..9_u32);
    bus.address.next = Word::new(bus.address.width(), address);
    scramble(&mut bus.write_data, random);
}

#[test]
fn a_bank_translates() {
    for placed in [node::BLOCK.times(1), link::BLOCK.times(3)] {
        compare(Bank::new(placed), 2000, |bank, random| {
            bank.rst.next = random.random_ratio(1, 200);
            scramble_access(&mut bank.bus, random);
            (bank.shown.iter_mut().flatten()).for_each(|wire| scramble(wire, random));
            Some(&mut bank.clock)
        })
        .unwrap();
    }
}

#[test]
fn the_hub_translates() {
    compare(Hub::new(true), 5000, |hub, random| {
        hub.rst.next = random.random_ratio(1, 3000);
        for master in &mut hub.master {
            master.request.next = random.random();
            master.write.next = random.random();
            scramble(&mut master.address, random);
            scramble(&mut master.write_data, random);
        }
        hub.slaves.done.next = random.random_ratio(1, 1000);
        scramble(&mut hub.slaves.read_data, random);
        Some(&mut hub.clock)
    })
    .unwrap();
}

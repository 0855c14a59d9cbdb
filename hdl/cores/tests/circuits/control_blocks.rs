//! The register blocks, each against rust-hdl's simulator.

use linkloom_cores::control::bus::AccessIn;
use linkloom_cores::control::{Bank, Counters, Hub, Rate};
use linkloom_registers::{link, node};
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::verilator::Model;
use linkloom_verilog::dialect::Word;
use rand::{Rng, SeedableRng};

use crate::support::{library, verilog};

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

#[test]
fn the_counters_translate() {
    let rates = [1, 0, 3, 16, 1, 1, 200, 1].map(Rate::each_cycle);
    let counters = Counters::new(&rates, &rates, 2, true, true);
    let mut answers = 0;
    compare(counters, 3000, |counters, random| {
        counters.rst.next = random.random_ratio(1, 300);
        scramble_access(&mut counters.bus, random);
        let address = random.random_range(0..128_u32);
        counters.bus.address.next = Word::new(counters.bus.address.width(), address);
        (counters.step.iter_mut().flatten()).for_each(|wire| scramble(wire, random));
        answers += usize::from(counters.bus.done.val());
        Some(&mut counters.clock)
    })
    .unwrap();
    assert!(answers > 100, "{answers}");
}

/// One counter passes 2^32 every 512 cycles, and the other master reads between the two halves.
#[test]
fn counts_are_exact_and_never_torn() {
    const MOST: [u64; 8] = [1, 1, 2, 1 << 23, 1, 16, 16, 1];
    let rates = MOST.map(|most| Rate::each_cycle(most as usize));
    let library = library(&verilog(&Counters::new(&rates, &rates, 3, true, false)));
    let pin = |name: &str| library.pin(name).unwrap();
    let mut model = library.instantiate();
    let mut random = Random::seed_from_u64(2);
    let mut set_steps = |model: &mut Model, is_on: bool| {
        let steps: [[u64; 8]; 4] = std::array::from_fn(|_| {
            MOST.map(|most| u64::from(is_on) * (most - u64::from(random.random_ratio(1, 4))))
        });
        for (group, counter) in (0..4).flat_map(|group| (0..8).map(move |it| (group, it))) {
            let step = steps[group][counter];
            model.set(pin(&format!("step{group}_{counter}")), step);
        }
        steps
    };
    let cycles = std::cell::Cell::new(0);
    let tick = |model: &mut Model| {
        model.settle();
        model.rise();
        cycles.set(cycles.get() + 1);
    };
    let read = |model: &mut Model, address: u32, by_mail: bool| {
        model.set(pin("bus_address"), address / 4);
        model.set(pin("bus_by_mail"), by_mail);
        tick(model);
        model.set(pin("bus_start"), true);
        (0..100).find_map(|_| {
            tick(model);
            model.set(pin("bus_start"), false);
            let data = model.get(pin("bus_read_data")) as u64;
            model
                .is_high(pin("bus_done"))
                .then(|| (data, tick(model)).0)
        })
    };

    for _ in 0..2 {
        model.reset();
        cycles.set(0);
        tick(&mut model);
        let steps = set_steps(&mut model, true);
        let address = link::WORDS_SENT.address(1);
        for by_mail in [true, false].repeat(40) {
            let low = read(&mut model, address, by_mail).unwrap();
            let when = cycles.get();
            (0..5).for_each(|_| _ = read(&mut model, address, !by_mail).unwrap());
            let count = read(&mut model, address + 4, by_mail).unwrap() << 32 | low;
            assert_eq!(count % steps[2][3], 0);
            assert!((1..12).contains(&(when - count / steps[2][3])));
        }

        let elapsed = cycles.get() - 1;
        set_steps(&mut model, false);
        (0..8).for_each(|_| tick(&mut model));
        for (group, counter) in (0..4).flat_map(|group| (0..8).map(move |it| (group, it))) {
            let address = node::FRAMES_SENT.address(group) + 8 * counter as u32;
            let halves = [0, 4].map(|half| read(&mut model, address + half, true));
            let count = halves[0].zip(halves[1]).map(|(low, high)| high << 32 | low);
            let exists = group > 0 || counter < 6;
            assert_eq!(count, exists.then_some(elapsed * steps[group][counter]));
        }
        assert_eq!(read(&mut model, link::RESTARTS.address(3), true), None);
        set_steps(&mut model, true);
    }
}

//! Checks a block's Verilog against rust-hdl's own simulator, an independent reading of its source.

use anyhow::{Result, bail, ensure};
use linkloom_verilog::dialect::{Block, Clock, In, Signal, Wire, Word};
use linkloom_verilog::{Direction, Options, Rtl, port_values, translate};
use rand::{Rng, SeedableRng};

use crate::Random;
use crate::verilator::{BuildOptions, Library, Model, Pin, lint};

/// More passes than any block here needs to settle in rust-hdl's simulator.
const SETTLING_PASSES: usize = 200;

/// Puts random bits on a wire.
pub fn scramble(wire: &mut Wire<In>, random: &mut Random) {
    wire.next = Word::new(wire.width(), random.random::<u128>());
}

/// Lints `block`'s Verilog, then runs it beside `block` and compares every output before and after
/// each clock edge. `stimulate` sets the inputs for a cycle and returns the clock, if there is one.
/// With several clocks, it lowers them all and returns the one that is to rise.
pub fn compare<B: Block>(
    mut block: B,
    cycles: usize,
    mut stimulate: impl for<'a> FnMut(&'a mut B, &mut Random) -> Option<&'a mut Signal<In, Clock>>,
) -> Result<()> {
    let rtl: Rtl = translate(
        &block,
        &Options {
            name: "dut",
            origin: "a test",
        },
    )?;
    lint(&rtl)?;
    let library: Library = Library::build(&rtl, BuildOptions::default())?;
    let pins: Vec<Pin> = rtl
        .ports
        .iter()
        .map(|port| library.pin(&port.name))
        .collect::<Result<_>>()?;
    let mut model: Model = library.instantiate();
    let mut random: Random = Random::seed_from_u64(1);
    for cycle in 0..cycles {
        // The same draws on both half cycles hold the inputs steady across the edge.
        for (level, mut draws) in [(false, random.clone()), (true, random.clone())] {
            if let Some(clock) = stimulate(&mut block, &mut draws) {
                clock.next = level.into();
            }
            random = draws;
            ensure!(
                rust_hdl::prelude::simulate(&mut block, SETTLING_PASSES),
                "rust-hdl does not settle in cycle {cycle}"
            );
            let ports = port_values(&block);
            let facing = |way: Direction| {
                ports
                    .iter()
                    .zip(&pins)
                    .filter(move |((port, _), _)| port.direction == way)
            };
            facing(Direction::Input).for_each(|((_, value), &pin)| model.set(pin, value.to_u128()));
            model.evaluate();
            for ((port, value), &pin) in facing(Direction::Output) {
                let verilog: u128 = model.get(pin);
                if *value != verilog {
                    bail!(
                        "in cycle {cycle}, `{}` is {value:#x} in Rust and {verilog:#x} in Verilog",
                        port.name
                    );
                }
            }
        }
    }
    Ok(())
}

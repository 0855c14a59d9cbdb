//! The `linkloom` command: arguments, files and reports. A library, so that tests and benchmarks
//! can build and measure a design the way the command does.

mod board;
mod cabling;
mod check;
mod check_aurora;
mod check_node;
mod check_tester;
pub mod circuit;
mod ctl;
pub mod drawing;
mod generate;
pub mod htoe;
mod init;
mod interrupt;
pub mod load;
pub mod measure;
mod output;
mod page;
mod plot;
mod report;
mod sim;
mod software;
mod sweep;
mod synth;

use std::process::ExitCode;

use clap::Parser;

/// An FPGA cluster network from one TOML file: clean Verilog, simulated in Verilator.
#[derive(Parser)]
#[command(
    name = "linkloom",
    version,
    after_help = "Exit status: 0 success, 1 the design failed its run, 2 bad input or a missing tool."
)]
enum Command {
    /// Write a commented design to start from
    Init(init::Args),
    /// Validate a design and print its derived sizes
    Check(check::Args),
    /// Write a design's Verilog and its manifest
    Generate(generate::Args),
    /// Simulate a design's Verilog in Verilator, and check everything that comes out
    Sim(sim::Args),
    /// Simulate a design many times, over loads, patterns, seeds or any key
    Sweep(sweep::Args),
    /// Measure area with Yosys and, on the ECP5, the clock with nextpnr
    Synth(synth::Args),
    /// Talk to loaded boards, or to a running simulation, over a serial port
    Ctl(ctl::Args),
}

/// Runs the command line that the process was started with.
pub fn main() -> ExitCode {
    report::exit_status(match Command::parse() {
        Command::Init(args) => init::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Sim(args) => sim::run(args),
        Command::Sweep(args) => sweep::run(&args),
        Command::Synth(args) => synth::run(&args),
        Command::Ctl(args) => ctl::run(&args),
    })
}

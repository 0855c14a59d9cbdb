//! What the tests of every core share.

use std::fmt::Write;

use linkloom_sim::verilator::{BuildOptions, Library, lint};
use linkloom_tools::{Tool, run};
use linkloom_verilog::dialect::{Block, Clock, In, Signal};
use linkloom_verilog::{Direction, Options, Rtl, translate};

pub fn verilog(block: &dyn Block) -> Rtl {
    translate(
        block,
        &Options {
            name: "dut",
            origin: "a test",
        },
    )
    .unwrap()
}

pub fn library(rtl: &Rtl) -> Library {
    Library::build(rtl, BuildOptions::default()).unwrap()
}

/// Lowers both clocks, and gives the one whose turn it is.
pub fn either(clocks: [&mut Signal<In, Clock>; 2], turn: usize) -> &mut Signal<In, Clock> {
    let [first, second] = clocks;
    (first.next, second.next) = (false.into(), false.into());
    if turn.is_multiple_of(2) {
        first
    } else {
        second
    }
}

/// Turns that alternate but for an occasional slip. The stimulus is called twice in each.
pub fn turns() -> impl FnMut() -> usize {
    let mut calls = 0;
    move || {
        let cycle = calls / 2;
        calls += 1;
        cycle + cycle / if cycle % 2000 < 1000 { 50 } else { 75 }
    }
}

/// `rtl` with a fault put in, to show that a check can fail.
pub fn sabotaged(mut rtl: Rtl, file: &str, from: &str, to: &str) -> Rtl {
    let file = rtl
        .files
        .iter_mut()
        .find(|candidate| candidate.name == file)
        .unwrap();
    assert!(file.text.contains(from), "no `{from}` in\n{}", file.text);
    file.text = file.text.replace(from, to);
    rtl
}

/// Holds `rtl` to Verilator's lint, to what ISE's parser accepts, and to Verilog-2001 in Icarus,
/// where no output may be X after reset under random inputs.
pub fn assert_portable(rtl: &Rtl) {
    lint(rtl).unwrap();
    for file in &rtl.files {
        let code: Vec<_> = file
            .text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        assert!(
            !file.text.contains("lint_off"),
            "{} has a waiver",
            file.name
        );
        for construct in ["$", "+:", "-:", "function", "]["] {
            assert!(
                !code.iter().any(|line| line.contains(construct)),
                "`{construct}` in {}",
                file.name
            );
        }
    }
    assert_eq!(run_in_icarus(rtl).trim(), "no X");
}

pub fn run_in_icarus(rtl: &Rtl) -> String {
    let (mut declarations, mut stimulus, mut outputs) = (String::new(), String::new(), Vec::new());
    for port in &rtl.ports {
        let (name, top) = (&port.name, port.width - 1);
        if port.direction == Direction::Output {
            writeln!(declarations, "wire [{top}:0] {name};").unwrap();
            outputs.push(name.as_str());
        } else {
            writeln!(declarations, "reg [{top}:0] {name} = 0;").unwrap();
            if name != "clk" && name != "rst" {
                writeln!(stimulus, "{name} = {{$random, $random, $random, $random}};").unwrap();
            }
        }
    }
    if !rtl.ports.iter().any(|port| port.name == "rst") {
        declarations += "reg rst;";
    }
    let connections: Vec<_> = rtl
        .ports
        .iter()
        .map(|port| format!(".{0}({0})", port.name))
        .collect();
    let bench = format!(
        "`timescale 1ns / 1ps
        module bench;
        {declarations}
        {} under_test ({});
        initial begin
            rst = 1; #1 clk = 1; #1 clk = 0; rst = 0;
            repeat (100) begin
                #1 if (^{{{}}} === 1'bx) $display(\"X at %0t\", $time);
                {stimulus}
                #1 clk = 1; #1 clk = 0;
            end
            $display(\"no X\");
        end
        endmodule",
        rtl.top,
        connections.join(", "),
        outputs.join(", "),
    );
    let folder = tempfile::tempdir().unwrap();
    let mut compile = Tool::Iverilog.find().unwrap().command();
    compile
        .current_dir(&folder)
        .args(["-g2001", "-Wall", "-o", "bench.vvp"]);
    for (name, text) in rtl
        .files
        .iter()
        .map(|file| (file.name.as_str(), &file.text))
        .chain([("bench.v", &bench)])
    {
        std::fs::write(folder.path().join(name), text).unwrap();
        compile.arg(name);
    }
    let warnings = run(&mut compile).unwrap();
    warnings
        + &run(Tool::Vvp
            .find()
            .unwrap()
            .command()
            .current_dir(&folder)
            .arg("bench.vvp"))
        .unwrap()
}

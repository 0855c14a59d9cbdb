//! The usual way to simulate a cluster, as a peer: one Verilog top with every node in it.
//!
//! Its cables are plain delays on one clock, and its traffic is counted and not checked. Both are
//! cheaper than linkloom's.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail};
use linkloom::circuit::build_rtl;
use linkloom::load::DesignArgs;
use linkloom_plan::{Core, Design, Network};
use linkloom_sim::verilator::{MAKE_FLAGS, SPEED_FLAGS};
use linkloom_tools::{Tool, run};
use linkloom_verilog::{Direction, Port, Rtl};

use crate::node::saturated_torus;
use crate::table::{Cost, Example, Peer, median_of_five, row};

const CYCLES: u64 = 10_000;

pub fn compare() -> Result<()> {
    let cache = tempfile::tempdir()?;
    let ours: Example = saturated_torus().with_cache(cache.path());
    let start: Cost = ours.with("sim.cycles=1").cost(&["sim"])?;
    let ours: Example = ours.with(&format!("sim.cycles={CYCLES}"));
    let speed: f64 = median_of_five(|| ours.sim()?.at("/cycles_per_second"))?;
    for (threads, name) in [(1, "flat, 1 thread"), (2, "flat, 2 threads")] {
        let (flat_start, flat_speed) = build_and_run(threads)?;
        row(
            "from TOML to the first cycle, s",
            start.seconds,
            Peer::Least(flat_start.seconds, name),
        );
        row(
            "the same in processor time, s",
            start.processor_seconds,
            Peer::Least(flat_start.processor_seconds, name),
        );
        row("saturated, cycles/s", speed, Peer::Most(flat_speed, name));
    }
    Ok(())
}

/// The cost of building with linkloom's own optimisation levels, and cycles a second.
fn build_and_run(threads: usize) -> Result<(Cost, f64)> {
    let file: DesignArgs = DesignArgs {
        file: "examples/rcc.toml".into(),
        overrides: Vec::new(),
    };
    let design: Design = file.load()?;
    let Core::Node { network, .. } = &design.core else {
        bail!("the example is no cluster");
    };
    let rtl: Rtl = build_rtl(&design)?;
    let (folder, verilator) = (tempfile::tempdir()?, Tool::Verilator.find()?);
    let mut build: Command = verilator.command_beside(&verilator);
    build.current_dir(&folder).args(SPEED_FLAGS);
    // Short functions spare the C++ compiler most of its time.
    build.args(["--output-split-cfuncs", "500", "-Wno-lint"]);
    build.args([
        "--cc",
        "--exe",
        "--build",
        "-j",
        "0",
        "--top-module",
        "flat",
    ]);
    build.args([
        "--threads",
        &threads.to_string(),
        "-MAKEFLAGS",
        &MAKE_FLAGS.join(" "),
    ]);
    let top: String = top(&rtl, network)?;
    let harness = [
        ("flat.v", top.as_str()),
        ("flat.cpp", include_str!("flat.cpp")),
    ];
    let sources = rtl
        .files
        .iter()
        .map(|file| (file.name.as_str(), file.text.as_str()));
    for (name, text) in sources.chain(harness) {
        fs::write(folder.path().join(name), text)?;
        build.arg(name);
    }
    let cost: Cost = Cost::of(&mut build)?;
    let speed: String =
        run(Command::new(folder.path().join("obj_dir/Vflat")).arg(CYCLES.to_string()))?;
    Ok((
        cost,
        speed
            .trim()
            .parse()
            .context("the flat model printed no speed")?,
    ))
}

/// Gives port `p` of node `n` the wire `n{n}_{p}`, and drives those that are inputs.
fn top(rtl: &Rtl, network: &Network) -> Result<String> {
    let mut text: String = include_str!("flat.v").to_owned();
    let (mut up, mut valid) = (Vec::new(), Vec::new());
    text += "module flat(input clk, input rst, output up, output [31:0] words);\n";
    for node in 0..network.nodes {
        let far_end = |link: usize| {
            let mut ends = network
                .cables
                .iter()
                .flat_map(|cable| [(cable.a, cable.b), (cable.b, cable.a)]);
            ends.find(|&(near, _)| near == (node, link))
                .map(|(_, far)| far)
        };
        let mut connections: Vec<String> = Vec::new();
        for Port {
            name,
            width,
            direction,
            ..
        } in &rtl.ports
        {
            let link: Option<usize> = name
                .strip_prefix("phy")
                .and_then(|rest| rest.split('_').next()?.parse().ok());
            let is_spare: bool = link.is_some_and(|link| far_end(link).is_none());
            let signal: String = match name.as_str() {
                "clk" | "rst" => name.clone(),
                "node_id" => node.to_string(),
                "m_axis_tready" | "s_axis_tkeep" => "'1".to_owned(),
                _ if is_spare && (name.ends_with("fault") || name.ends_with("error")) => {
                    "'1".to_owned()
                }
                _ if *direction == Direction::Output
                    || name.starts_with("s_axis")
                    || (!is_spare && (name.ends_with("rx_data") || name.ends_with("rx_k"))) =>
                {
                    writeln!(text, "wire [{}:0] n{node}_{name};", width - 1)?;
                    format!("n{node}_{name}")
                }
                _ => "'0".to_owned(),
            };
            connections.push(format!(".{name}({signal})"));
        }
        writeln!(text, "{} n{node}({});", rtl.top, connections.join(", "))?;
        let stream = ["tready", "tvalid", "tdata", "tlast", "tdest"]
            .map(|signal| format!("n{node}_s_axis_{signal}"));
        writeln!(
            text,
            "flat_source source{node}(clk, rst, {node}, {});",
            stream.join(", ")
        )?;
        valid.push(format!("32'(n{node}_m_axis_tvalid)"));
    }
    for (from, to) in network
        .cables
        .iter()
        .flat_map(|cable| [(cable.a, cable.b), (cable.b, cable.a)])
    {
        let [sent, heard] = [(from, "tx"), (to, "rx")].map(|((node, link), side)| {
            format!("{{n{node}_phy{link}_{side}_k, n{node}_phy{link}_{side}_data}}")
        });
        writeln!(
            text,
            "flat_line line{}_{}(clk, {sent}, {heard});",
            from.0, from.1
        )?;
        up.push(format!("n{}_link_up[{}]", to.0, to.1));
    }
    writeln!(
        text,
        "assign up = {};\nassign words = {};",
        up.join(" & "),
        valid.join(" + ")
    )?;
    Ok(text + "endmodule\n")
}

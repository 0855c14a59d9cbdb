//! The ECPIX-5 example, through its own build script.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use linkloom_tools::Tool;
use serde_json::Value;

use crate::Group;
use crate::table::{Cost, Example, Peer, row};

pub const GROUPS: &[Group] = &[("boards, ECPIX-5", ecpix5)];

fn ecpix5() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let output: String = format!("--output={}", folder.path().display());
    Example::new("ecpix5.toml").run(&["generate", &output])?;
    let tools = Tool::Nextpnr.find()?.path().with_file_name("");
    let mut build: Command = Command::new(folder.path().join("build.sh"));
    let cost: Cost = Cost::of(build.env("LINKLOOM_TOOLS", tools))?;

    let report: Value = serde_json::from_slice(&fs::read(
        folder.path().join("work/ecpix5_node0/timing.json"),
    )?)?;
    let number = |value: &Value| value.as_f64().context("nextpnr's report lacks a figure");
    for (clock, rates) in report["fmax"].as_object().into_iter().flatten() {
        row(
            &format!("MHz, {clock}"),
            number(&rates["achieved"])?,
            Peer::None,
        );
    }
    for (figure, cell) in [("LUT4s", "TRELLIS_COMB"), ("block RAMs", "DP16KD")] {
        row(
            figure,
            number(&report["utilization"][cell]["used"])?,
            Peer::None,
        );
    }
    row(
        "processor seconds to a bitstream",
        cost.processor_seconds,
        Peer::None,
    );
    Ok(())
}

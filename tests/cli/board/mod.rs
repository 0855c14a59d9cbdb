//! Designs with a board.

mod flows;
mod keys;
mod link;
mod netlist;
mod primitives;

use std::process::Command;

use linkloom_tools::{Tool, run};
use serde_json::Value;

use crate::sandbox::Sandbox;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BOARDS: [&str; 4] = ["ml310", "ml410", "kc705", "ecpix5"];

/// A design for one board, at 2.5 Gb/s. `top` goes above the first section.
fn design(board: &str, top: &str) -> String {
    let transceiver = match board {
        "ml310" => "lanes = ['mgt19', 'mgt6']\nreference = ['top_brefclk', 'bottom_brefclk2']",
        "ml410" => "lanes = ['mgt103a', 'mgt105b']\nreference = 'mgtclk105'",
        _ => "",
    };
    let mhz = if board == "ecpix5" { 100 } else { 125 };
    format!(
        "name = '{board}'\nboard = '{board}'\nlink.line_rate_gbps = 2.5\n{top}\n\
         [transceiver]\n{transceiver}\nreference_mhz = {mhz}\n"
    )
}

/// Generates into the folder `name`, and returns the manifest.
fn generate(sandbox: &Sandbox, name: &str, design: &str) -> Value {
    sandbox.write(&format!("{name}.toml"), design);
    sandbox
        .run(&format!("generate {name}.toml -o {name}"))
        .succeeds();
    sandbox.manifest(name)
}

fn example(board: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/examples/{board}.toml")).unwrap()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it.as_str().unwrap())
}

/// The core's and the board's Verilog, relative to the sandbox.
fn sources(folder: &str, manifest: &Value) -> Vec<String> {
    let files = texts(&manifest["files"]).chain(texts(&manifest["board"]["files"]));
    files.map(|file| format!("{folder}/{file}")).collect()
}

fn tool(sandbox: &Sandbox, tool: Tool) -> Command {
    let mut command = tool.find().unwrap().command();
    command.current_dir(sandbox.path(""));
    command
}

/// The modules that Yosys holds after `script`.
fn yosys(sandbox: &Sandbox, script: &str) -> Value {
    let script = format!("{script}; write_json yosys.json");
    run(tool(sandbox, Tool::Yosys).args(["-q", "-p", &script])).unwrap();
    serde_json::from_str::<Value>(&sandbox.read("yosys.json")).unwrap()["modules"].take()
}

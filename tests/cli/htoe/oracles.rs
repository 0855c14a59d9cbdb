//! The adapter against software that shares no code with it.

use std::path::Path;

use linkloom_tools::{Tool, run};

use super::rig::example;
use crate::sandbox::Sandbox;

#[test]
fn cocotbext_eth_and_cocotbext_axi_work_through_two_adapters() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "net.toml",
        std::fs::read(example("virtual-dimm.toml")).unwrap(),
    );
    sandbox
        .run("generate net.toml -o out --set memory.frame_life_us=2")
        .succeeds();
    let (iverilog, python) = (Tool::Iverilog.find().unwrap(), Tool::Python.find().unwrap());
    let client = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cocotb/htoe_client.py");
    let mut command = iverilog.command_beside(&python);
    command
        .current_dir(sandbox.path(""))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let log = run(command.arg(client).arg("out")).unwrap();
    assert!(log.contains("PASS=1 FAIL=0"), "{log}");
}

#[test]
fn tshark_decodes_a_capture_with_the_dissector() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", std::fs::read(example("htoe.toml")).unwrap());
    sandbox.run("generate net.toml -o out").succeeds();
    let quiet = "--set switch.drop=0 --set switch.reorder=0 --set switch.corrupt=0";
    let settings = format!("{quiet} --set sim.pattern=reads --set sim.requests=40");
    let report = sandbox
        .run(&format!("sim net.toml --json --pcap net.pcap {settings}"))
        .json();
    assert_eq!(report["replays"], 0);

    let mut command = Tool::Tshark.find().unwrap().command();
    command.current_dir(sandbox.path(""));
    command.args("-r net.pcap -X lua_script:out/wireshark/htoe.lua -T fields".split(' '));
    for field in [
        "state",
        "packet",
        "count",
        "address",
        "malformed",
        "acknowledged",
    ] {
        command.args(["-e", &format!("htoe.{field}")]);
    }
    let output = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let column = |index: usize| -> Vec<&str> {
        let cells = output
            .lines()
            .map(|line| line.split('\t').nth(index).unwrap());
        cells
            .flat_map(|cell| cell.split(','))
            .filter(|it| !it.is_empty())
            .collect()
    };
    let count = |index, value: &str| column(index).iter().filter(|it| **it == value).count();
    assert!(
        ["1", "2", "3"].iter().all(|state| count(0, state) > 0),
        "{output}"
    );
    assert_eq!(
        (count(1, "Read"), count(1, "RdResponse"), count(2, "15")),
        (200, 200, 400)
    );
    let address = |text: &&str| u64::from_str_radix(&text[2..], 16).unwrap();
    assert!(
        column(3)
            .iter()
            .map(address)
            .all(|it| it % 64 == 0 && it < 1 << 20)
    );
    assert_eq!((column(3).len(), column(4).len()), (200, 0));
    assert_eq!(column(5).len(), output.lines().count());
}
